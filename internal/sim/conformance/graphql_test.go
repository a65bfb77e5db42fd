package conformance_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"colony.example/colony/internal/sim/conformance"
	"colony.example/colony/internal/sim/githubsim"
)

const (
	threadsQuery = `query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
		repository(owner: $owner, name: $name) { pullRequest(number: $number) { reviewThreads(first: 50, after: $after) {
			pageInfo { hasNextPage endCursor }
			nodes { isResolved resolvedBy { login } path line comments(first: 100) { nodes { fullDatabaseId body author { __typename login } } } } } } } }`
	branchRuleQuery = `query BranchRule($owner: String!, $name: String!, $ref: String!) {
		repository(owner: $owner, name: $name) { ref(qualifiedName: $ref) { refUpdateRule {
			requiresSignatures requiredApprovingReviewCount requiredStatusCheckContexts requiresConversationResolution } } } }`
	queuedQuery = `query Queued($owner: String!, $name: String!, $number: Int!) {
		repository(owner: $owner, name: $name) { pullRequest(number: $number) { isInMergeQueue isMergeQueueEnabled } } }`
	closingQuery = `query Closing($owner: String!, $name: String!, $number: Int!) {
		repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) {
			... on PullRequest { closed merged }
			... on Issue { closed timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) {
				nodes { ... on ClosedEvent { actor { __typename login } closer { __typename } } } } } } } }`
	editedQuery = `query Edited($owner: String!, $name: String!, $number: Int!) { repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) {
		... on Issue { lastEditedAt timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { createdAt } } } }
		... on PullRequest { lastEditedAt timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { createdAt } } } } } } }`
	readyMutation   = `mutation Ready($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }`
	enqueueMutation = `mutation Enqueue($id: ID!, $head: GitObjectID!) {
		enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId } }`
)

type variables struct {
	Owner  string `json:"owner,omitzero"`
	Name   string `json:"name,omitzero"`
	Number int    `json:"number,omitzero"`
	Ref    string `json:"ref,omitzero"`
	ID     string `json:"id,omitzero"`
	Head   string `json:"head,omitzero"`
}

type graphQLRequest struct {
	Query     string    `json:"query"`
	Variables variables `json:"variables"`
}

func (w world) graphQL(t *testing.T, document string, v variables) {
	t.Helper()
	req, err := w.api.NewRequest(http.MethodPost, "/api/graphql", graphQLRequest{document, v})
	check(t, err)
	var reply struct{ Errors json.RawMessage }
	_, err = w.api.Do(t.Context(), req, &reply)
	check(t, err)
	if reply.Errors != nil {
		t.Errorf("%s\ngot %s", document, reply.Errors)
	}
}

func TestGraphQLDeparturesAreCaught(t *testing.T) {
	checker := conformance.Load(t)
	valid, err := json.Marshal(graphQLRequest{queuedQuery, variables{Owner: owner, Name: name, Number: 2}})
	check(t, err)
	e := githubsim.Exchange{Request: githubsim.Request{Method: http.MethodPost, Operation: "graphql/Queued"}, RequestBody: valid}
	check(t, checker.Check(e))

	for _, c := range []struct{ from, to, want string }{
		{"isInMergeQueue", "isQueued", `Cannot query field "isQueued"`},
		{"$number: Int!", "$number: String!", `expecting type "Int!"`},
		{`"number":2`, `"number":true`, "cannot use bool as Int"},
		{`,"number":2`, "", "must be defined"},
		{`"number":2`, `"number":2,"page":1`, "$page is not declared"},
		{`"query":`, `"operationName":"Other","query":`, `no operation is named "Other"`},
	} {
		e.RequestBody = []byte(strings.Replace(string(valid), c.from, c.to, 1))
		if err := checker.Check(e); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
