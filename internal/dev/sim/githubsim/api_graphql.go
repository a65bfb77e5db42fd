package githubsim

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
)

var documents = []document{
	{`query Threads($owner: String!, $name: String!, $number: Int!, $after: String) {
		repository(owner: $owner, name: $name) { pullRequest(number: $number) {
			reviewThreads(first: 50, after: $after) {
				pageInfo { hasNextPage endCursor }
				nodes {
					isResolved resolvedBy { login } isOutdated path line startLine originalLine originalStartLine
					opening: comments(first: 1) {
						nodes { diffHunk isMinimized reactions(content: THUMBS_DOWN, first: 10) { nodes { user { login } } } }
					}
					comments(first: 100) { nodes { fullDatabaseId body createdAt lastEditedAt author { __typename login } } }
				}
			}
		} }
	}`, queryThreads},
	{`query BranchRule($owner: String!, $name: String!, $ref: String!) {
		repository(owner: $owner, name: $name) { ref(qualifiedName: $ref) {
			refUpdateRule {
				requiresSignatures requiredApprovingReviewCount requiredStatusCheckContexts requiresConversationResolution
			}
		} }
	}`, queryBranchRule},
	{`query Queued($owner: String!, $name: String!, $number: Int!) {
		repository(owner: $owner, name: $name) { pullRequest(number: $number) { id isInMergeQueue } }
	}`, queryQueued},
	{`query Progress($owner: String!, $name: String!, $number: Int!) {
		repository(owner: $owner, name: $name) { pullRequest(number: $number) {
			isMergeQueueEnabled reviewDecision
			timelineItems(last: 1, itemTypes: [READY_FOR_REVIEW_EVENT]) { nodes { ... on ReadyForReviewEvent { createdAt } } }
		} }
	}`, queryProgress},
	{`query CommentEdited($id: ID!) { node(id: $id) { ... on Comment { lastEditedAt } } }`, queryCommentEdited},
	{`query Closing($owner: String!, $name: String!, $number: Int!) {
		repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) {
			... on PullRequest { closed merged }
			... on Issue { closed timelineItems(last: 1, itemTypes: [CLOSED_EVENT]) {
				nodes { ... on ClosedEvent { actor { __typename login } closer { __typename } } }
			} }
		} }
	}`, queryIssue((*Issue).closingJSON)},
	{`query Edited($owner: String!, $name: String!, $number: Int!) {
		repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) {
			... on Issue {
				lastEditedAt
				timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { createdAt } } }
			}
			... on PullRequest {
				lastEditedAt
				timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) { nodes { ... on RenamedTitleEvent { createdAt } } }
			}
		} }
	}`, queryIssue((*Issue).editedJSON)},
	{`query Editors($owner: String!, $name: String!, $number: Int!) {
		repository(owner: $owner, name: $name) { issueOrPullRequest(number: $number) {
			... on Issue {
				title body lastEditedAt editor { __typename login }
				timelineItems(last: 1, itemTypes: [RENAMED_TITLE_EVENT]) {
					nodes { ... on RenamedTitleEvent { createdAt actor { __typename login } } }
				}
			}
		} }
	}`, queryIssue((*Issue).editorsJSON)},
	{`mutation Enqueue($id: ID!, $head: GitObjectID!) {
		enqueuePullRequest(input: {pullRequestId: $id, expectedHeadOid: $head}) { clientMutationId }
	}`, mutateEnqueue},
	{`mutation Dequeue($id: ID!) { dequeuePullRequest(input: {id: $id}) { clientMutationId } }`, mutateDequeue},
	{
		`mutation Ready($id: ID!) { markPullRequestReadyForReview(input: {pullRequestId: $id}) { clientMutationId } }`,
		mutateReady,
	},
}

// The page sizes that Threads asks for.
const threadsPerPage, commentsPerThread = 50, 100

// enter puts a GraphQL call through the guard of a repository's route.
func (c *call) enter(owner, name string, admit guard) error {
	c.params = map[string]string{"owner": owner, "repo": name}
	return admit(c)
}

func (c *call) queriedPull(v variables) (*pull, error) {
	if err := c.enter(v.Owner, v.Name, needs(read, "pull_requests")); err != nil {
		return nil, err
	}
	p, err := c.repo.pull(v.Number)
	if err != nil {
		return nil, refuse(http.StatusNotFound,
			fmt.Sprintf("Could not resolve to a PullRequest with the number of %d.", v.Number))
	}
	return p, nil
}

func queryThreads(c *call, v variables) (json.RawMessage, error) {
	p, err := c.queriedPull(v)
	if err != nil {
		return nil, err
	}
	start := slices.IndexFunc(p.threads, func(t *thread) bool { return t.cursor() == v.After }) + 1
	if start == 0 && v.After != "" {
		return nil, badInput("`" + v.After + "` does not appear to be a valid cursor.")
	}
	end := min(start+threadsPerPage, len(p.threads))
	page := threadPageJSON{Nodes: each(p.threads[start:end], (*thread).nodeJSON)}
	if end > start {
		page.PageInfo = pageInfoJSON{HasNextPage: end < len(p.threads), EndCursor: new(p.threads[end-1].cursor())}
	}
	return nest(page, "repository", "pullRequest", "reviewThreads"), nil
}

func (t *thread) cursor() string {
	return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "cursor:%d", t.id()))
}

func queryBranchRule(c *call, v variables) (json.RawMessage, error) {
	if err := c.enter(v.Owner, v.Name, needs(read, "contents")); err != nil {
		return nil, err
	}
	branch := strings.TrimPrefix(v.Ref, branchPrefix)
	if c.repo.tip(branch) == "" {
		return nest(null(nil), "repository", "ref"), nil
	}
	return nest(c.repo.rulesOf(branch).classicJSON(), "repository", "ref", "refUpdateRule"), nil
}

func queryQueued(c *call, v variables) (json.RawMessage, error) {
	p, err := c.queriedPull(v)
	if err != nil {
		return nil, err
	}
	return nest(queueJSON{ID: p.identity().NodeID, Queued: p.queued()}, "repository", "pullRequest"), nil
}

func queryProgress(c *call, v variables) (json.RawMessage, error) {
	p, err := c.queriedPull(v)
	if err != nil {
		return nil, err
	}
	return nest(p.progressJSON(), "repository", "pullRequest"), nil
}

// queryCommentEdited knows of no edit to a review or a comment on a line, since nobody can make one here.
func queryCommentEdited(c *call, v variables) (json.RawMessage, error) {
	for _, r := range c.server.repos {
		if edited, found := r.lastEditOf(v.ID); found {
			return nest(edited, "node", "lastEditedAt"), c.enter(r.Owner, r.Name, readIssues)
		}
	}
	return nil, noNode(v.ID)
}

func (r *Repo) lastEditOf(nodeID string) (edited *time.Time, found bool) {
	for _, c := range r.comments {
		if c.json().NodeID == nodeID {
			return c.edited, true
		}
	}
	return nil, slices.ContainsFunc(r.pulls(), func(p *pull) bool {
		return slices.ContainsFunc(p.reviews, func(r *review) bool { return r.json().NodeID == nodeID }) ||
			slices.ContainsFunc(p.threadComments(), func(c *threadComment) bool { return c.json().NodeID == nodeID })
	})
}

func queryIssue[T any](render func(*Issue) T) func(*call, variables) (json.RawMessage, error) {
	return func(c *call, v variables) (json.RawMessage, error) {
		if err := c.enter(v.Owner, v.Name, readIssues); err != nil {
			return nil, err
		}
		i, err := c.repo.issue(v.Number)
		if err != nil {
			return nil, refuse(http.StatusNotFound,
				fmt.Sprintf("Could not resolve to an issue or pull request with the number of %d.", v.Number))
		}
		return nest(render(i), "repository", "issueOrPullRequest"), nil
	}
}

func mutateEnqueue(c *call, v variables) (json.RawMessage, error) {
	p, err := c.server.pullByNodeID(v.ID)
	if err != nil {
		return nil, err
	}
	if err := c.enter(p.repo.Owner, p.repo.Name, needs(write, "contents")); err != nil {
		return nil, err
	}
	if err := p.enqueue(c.actor(), v.Head); err != nil {
		return nil, err
	}
	return nest(null(nil), "enqueuePullRequest", "clientMutationId"), nil
}

func mutateDequeue(c *call, v variables) (json.RawMessage, error) {
	p, err := c.server.pullByNodeID(v.ID)
	if err != nil {
		return nil, err
	}
	if err := c.enter(p.repo.Owner, p.repo.Name, needs(write, "contents")); err != nil {
		return nil, err
	}
	if !p.queued() {
		return nil, badInput("Pull request is not in the merge queue")
	}
	return nest(null(nil), "dequeuePullRequest", "clientMutationId"), p.dequeue(c.actor())
}

// mutateReady needs to write contents too, as GitHub is reported to.
func mutateReady(c *call, v variables) (json.RawMessage, error) {
	p, err := c.server.pullByNodeID(v.ID)
	if err != nil {
		return nil, err
	}
	for _, permission := range []string{"pull_requests", "contents"} {
		if err := c.enter(p.repo.Owner, p.repo.Name, needs(write, permission)); err != nil {
			return nil, err
		}
	}
	p.markReady(c.actor())
	return nest(null(nil), "markPullRequestReadyForReview", "clientMutationId"), nil
}

func (s *Server) pullByNodeID(id string) (*pull, error) {
	for _, r := range s.repos {
		for _, p := range r.pulls() {
			if !r.deleted && p.identity().NodeID == id {
				return p, nil
			}
		}
	}
	return nil, noNode(id)
}

func noNode(id string) error {
	return refuse(http.StatusNotFound, fmt.Sprintf("Could not resolve to a node with the global id of '%s'", id))
}
