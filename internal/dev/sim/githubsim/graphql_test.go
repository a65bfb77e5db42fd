package githubsim_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

const inShop = `"owner":"acme","name":"shop",`

var (
	threadsQuery    = githubsim.GraphQLDocument("Threads")
	branchRuleQuery = githubsim.GraphQLDocument("BranchRule")
	queuedQuery     = githubsim.GraphQLDocument("Queued")
	closingQuery    = githubsim.GraphQLDocument("Closing")
	enqueueMutation = githubsim.GraphQLDocument("Enqueue")
)

// graphQL takes the members of the variables object, and returns the reply as it came.
func (w *world) graphQL(document, variables string) string {
	w.t.Helper()
	body := json.RawMessage(fmt.Sprintf(`{"query":%q,"variables":{%s}}`, document, variables))
	req, err := w.api.NewRequest(http.MethodPost, "/api/graphql", body)
	check(w.t, err)
	var reply strings.Builder
	w.did(w.api.Do(w.t.Context(), req, &reply))
	return reply.String()
}

func contains(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("want %s in %s", part, got)
	}
}

func TestThreads(t *testing.T) {
	w := newWorld(t)
	w.openPull(githubsim.Files{"a.txt": "a\n"})
	note := githubsim.ReviewComment{Path: "a.txt", Line: 1, Body: "Why?"}
	events := w.eventsOf(func() {
		w.did(w.repo.Review("maintainer", 2, "COMMENT", "", slices.Repeat([]githubsim.ReviewComment{note}, 51)...))
	})
	equal(t, slices.Compact(events), []string{"pull_request_review/submitted", "pull_request_review_comment/created"})

	id := w.repo.Threads(2)[50].ID
	reply := func(to int64) error {
		return w.send(http.MethodPost, fmt.Sprintf("shop/pulls/2/comments/%d/replies", to),
			github.PullRequestComment{Body: new("Because")})
	}
	check(t, reply(id))
	check(t, w.send(http.MethodPost, fmt.Sprintf("shop/pulls/comments/%d/reactions", id),
		github.Reaction{Content: new("eyes")}))
	w.did(w.repo.ReplyInThread("maintainer", 2, id, "Fine"))
	w.did(w.repo.ResolveThread("maintainer", 2, id))
	comments := w.repo.Threads(2)[50].Comments
	equal(t, comments[0], githubsim.Comment{ID: id, Author: "maintainer", Body: "Why?", Reactions: []string{"eyes"}})
	wantRefusal(t, reply(comments[1].ID), http.StatusNotFound, "")
	equal(t, len(get[[]struct{}](w, "pulls/2/reviews")), 3)
	equal(t, len(w.repo.PullRequests()[0].Reviews), 1)

	first := w.graphQL(threadsQuery, inShop+`"number":2,"after":null`)
	equal(t, strings.Count(first, `"isResolved":false`), 50)
	cursor := regexp.MustCompile(`"hasNextPage":true,"endCursor":("[^"]+")`).FindStringSubmatch(first)[1]
	second := w.graphQL(threadsQuery, inShop+`"number":2,"after":`+cursor)
	contains(t, second, `"hasNextPage":false`)
	contains(t, second, `"nodes":[{"isResolved":true,"resolvedBy":{"login":"maintainer"},"isOutdated":false,`)
	contains(t, second, `"path":"a.txt","line":1,`)
	contains(t, second, fmt.Sprintf(`{"fullDatabaseId":"%d","body":"Because",`, comments[1].ID))
	contains(t, second, `"author":{"__typename":"Bot","login":"colony"}`)
}

func TestRulesShowInOnePlace(t *testing.T) {
	w := newWorld(t)
	w.commit("release/1", githubsim.Files{"a.txt": "a\n"})
	classic := func() string { return w.graphQL(branchRuleQuery, inShop+`"ref":"refs/heads/release/1"`) }
	type rule struct{ Type string }

	w.repo.SetRules("release/1", githubsim.Rules{RequiredChecks: []string{"test"}, Signatures: true})
	equal(t, get[[]rule](w, "rules/branches/release/1?per_page=2"), []rule{{"code_scanning"}, {"required_status_checks"}})
	equal(t, get[[]rule](w, "rules/branches/main"), []rule{})
	equal(t, classic(), `{"data":{"repository":{"ref":{"refUpdateRule":null}}}}`)

	w.repo.SetRules("release/1", githubsim.Rules{RequiredChecks: []string{"test"}, Signatures: true, Classic: true})
	equal(t, get[[]rule](w, "rules/branches/release/1"), []rule{})
	contains(t, classic(),
		`{"requiresSignatures":true,"requiredApprovingReviewCount":0,"requiredStatusCheckContexts":["test"],`)
	contains(t, w.graphQL(branchRuleQuery, inShop+`"ref":"missing"`), `{"ref":null}`)
}

func TestMergeQueue(t *testing.T) {
	w := newWorld(t)
	ours := w.contribute(githubsim.PullOptions{Files: githubsim.Files{"list.txt": "ours\n"}})
	theirs := w.contribute(githubsim.PullOptions{Files: githubsim.Files{"list.txt": "theirs\n"}})
	enqueue := func(number int, head string) string {
		node := get[struct {
			ID string `json:"node_id"`
		}](w, fmt.Sprintf("pulls/%d", number))
		return w.graphQL(enqueueMutation, fmt.Sprintf(`"id":%q,"head":%q`, node.ID, head))
	}
	contains(t, enqueue(2, ours.HeadSHA), "No merge queue")
	w.repo.SetRules("main", githubsim.Rules{MergeQueue: true})
	wantRefusal(t, w.merge(github.PullRequestOptions{}), http.StatusMethodNotAllowed, "through the merge queue")
	contains(t, enqueue(2, theirs.HeadSHA), "Head branch was modified")
	for _, pull := range []githubsim.PullRequest{ours, theirs} {
		equal(t, enqueue(pull.Number, pull.HeadSHA), `{"data":{"enqueuePullRequest":{"clientMutationId":null}}}`)
	}
	contains(t, w.graphQL(queuedQuery, inShop+`"number":3`), `"isInMergeQueue":true`)
	writes := slices.DeleteFunc(w.untimedRequests(), func(r githubsim.Request) bool { return !r.Wrote })
	equal(t, writes,
		slices.Repeat([]githubsim.Request{{
			Method: "POST", Path: "/api/graphql", Operation: "graphql/Enqueue", Status: 200, Wrote: true,
			Installation: w.repo.InstallationID,
		}}, 2))

	check(t, w.repo.RunMergeQueue())
	pulls := w.repo.PullRequests()
	equal(t, []bool{pulls[0].Merged, pulls[0].Queued, pulls[1].Merged, pulls[1].Queued}, []bool{true, false, false, false})
}

func TestGraphQLErrorsArriveWith200(t *testing.T) {
	w := newWorld(t)
	contains(t, w.graphQL(queuedQuery, inShop+`"number":9`), `"type":"NOT_FOUND"`)
	contains(t, w.graphQL(strings.Replace(queuedQuery, "isInMergeQueue", "title", 1), inShop+`"number":9`), "only as")
	contains(t, w.graphQL("{ viewer { login } }", ""), "no such operation")
	w.api = w.withToken(
		w.token(&github.InstallationTokenOptions{Permissions: &github.InstallationPermissions{Issues: new("read")}}))
	contains(t, w.graphQL(queuedQuery, inShop+`"number":9`), `"type":"FORBIDDEN"`)
}
