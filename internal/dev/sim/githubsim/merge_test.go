package githubsim_test

import (
	"net/http"
	"testing"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func (w *world) merge(opts github.PullRequestOptions) error {
	_, _, err := w.api.PullRequests.Merge(w.t.Context(), owner, w.repo.Name, 2, "", &opts)
	return err
}

type mergeability struct {
	Mergeable *bool
	State     string `json:"mergeable_state"`
}

// mergeableState polls, as a client must.
func (w *world) mergeableState() string {
	get[mergeability](w, "pulls/2")
	return get[mergeability](w, "pulls/2").State
}

func TestMergeableIsKnownOnTheSecondRead(t *testing.T) {
	w := newWorld(t)
	w.openPull(githubsim.Files{"list.txt": "ours\n"})
	equal(t, get[mergeability](w, "pulls/2"), mergeability{nil, "unknown"})
	equal(t, get[mergeability](w, "pulls/2"), mergeability{new(true), "clean"})
	w.commit("main", githubsim.Files{"list.txt": "theirs\n"})
	equal(t, get[mergeability](w, "pulls/2"), mergeability{nil, "unknown"})
	equal(t, get[mergeability](w, "pulls/2"), mergeability{new(false), "dirty"})
	wantRefusal(t, w.merge(github.PullRequestOptions{}), http.StatusMethodNotAllowed, "not mergeable")
}

func TestMergeMethods(t *testing.T) {
	for method, subjects := range map[string]string{
		"merge":  "Merge pull request #2 from acme/patch-2",
		"squash": "Extend (#2)",
		"rebase": "Second\nExtend",
	} {
		t.Run(method, func(t *testing.T) {
			w := newWorld(t)
			w.contribute(githubsim.PullOptions{Body: "Fixes #1", Files: githubsim.Files{"a.txt": "a\n"}})
			w.did(w.repo.PushToPull("contributor", 2, "Second", githubsim.Files{"b.txt": "b\n"}))
			base := w.commit("main", githubsim.Files{"c.txt": "c\n"})
			events := w.eventsOf(func() { check(t, w.merge(github.PullRequestOptions{MergeMethod: method})) })
			equal(t, events, []string{"pull_request/closed", "push/", "issues/closed"})

			pull := w.repo.PullRequests()[0]
			equal(t, []string{pull.State, pull.MergeMethod, pull.MergeCommit},
				[]string{"closed", method, w.git("rev-parse", "main")})
			equal(t, w.git("log", "--first-parent", "--format=%s", base+"..main"), subjects)
			equal(t, w.git("ls-tree", "--name-only", "main"), "a.txt\nb.txt\nc.txt\nlist.txt")
			equal(t, w.repo.Signed(pull.MergeCommit), method != "rebase")
			wantRefusal(t, w.merge(github.PullRequestOptions{}), http.StatusMethodNotAllowed, "not mergeable")
		})
	}
}

func TestDraftIsNotMerged(t *testing.T) {
	w := newWorld(t)
	w.contribute(githubsim.PullOptions{Draft: true, Files: githubsim.Files{"a.txt": "a\n"}})
	equal(t, w.mergeableState(), "draft")
	wantRefusal(t, w.merge(github.PullRequestOptions{}), http.StatusMethodNotAllowed, "draft")
}

func TestMergeIsHeldToItsHeadAndMethod(t *testing.T) {
	w := newWorld(t)
	w.repo = w.createRepo(githubsim.RepoOptions{
		Name: "linear", MergeMethods: []string{"squash", "rebase"}, Files: githubsim.Files{},
	})
	w.repo.OpenIssue("reporter", "Empty", "")
	pull := w.contribute(githubsim.PullOptions{Files: githubsim.Files{"a.txt": "a\n"}})
	w.repo.SetRules("main", githubsim.Rules{MergeMethods: []string{"merge", "rebase"}})
	wantRefusal(t, w.merge(github.PullRequestOptions{SHA: w.git("rev-parse", "main")}), http.StatusConflict,
		"Head branch was modified")
	wantRefusal(t, w.merge(github.PullRequestOptions{}), http.StatusMethodNotAllowed, "not allowed on this repository")
	wantRefusal(t, w.merge(github.PullRequestOptions{MergeMethod: "squash"}), http.StatusMethodNotAllowed,
		"not allowed on this branch")
	check(t, w.merge(github.PullRequestOptions{MergeMethod: "rebase", SHA: pull.HeadSHA}))
}

func TestRulesAreMetOneByOne(t *testing.T) {
	w := newWorld(t)
	w.repo.Grant("maintainer", "write")
	w.repo.Grant("lead", "admin")
	w.openPull(githubsim.Files{"a.txt": "a\n"})
	w.commit("main", githubsim.Files{"b.txt": "b\n"})
	w.repo.SetRules("main",
		githubsim.Rules{RequiredChecks: []string{"test"}, Strict: true, Approvals: 1, ResolveThreads: true})
	wantUnmet := func(state, message string) {
		t.Helper()
		equal(t, w.mergeableState(), state)
		wantRefusal(t, w.merge(github.PullRequestOptions{}), http.StatusMethodNotAllowed, message)
	}

	wantUnmet("behind", "not up to date")
	head, err := w.repo.ForcePushToPull("maintainer", 2, "Rebase", githubsim.Files{"a.txt": "a\n"})
	check(t, err)
	wantUnmet("blocked", `"test" is expected`)
	check(t, w.repo.ReportStatus(head, "test", "failure", ""))
	wantUnmet("blocked", `"test" is failing`)
	check(t, w.repo.ReportStatus(head, "test", "success", ""))
	w.did(w.repo.Review("outsider", 2, "APPROVE", ""))
	wantUnmet("blocked", "At least 1 approving review")
	w.did(w.repo.Review("lead", 2, "APPROVE", ""))
	w.did(w.repo.Review("maintainer", 2, "REQUEST_CHANGES", "No",
		githubsim.ReviewComment{Path: "a.txt", Line: 1, Body: "Why?"}))
	wantUnmet("blocked", "requesting changes")
	w.did(w.repo.Review("maintainer", 2, "APPROVE", ""))
	wantUnmet("blocked", "conversation must be resolved")
	w.did(w.repo.ResolveThread("lead", 2, w.repo.Threads(2)[0].ID))
	equal(t, w.mergeableState(), "clean")

	check(t, w.repo.ReportCheck(head, githubsim.CheckRun{Name: "optional", Conclusion: "failure"}))
	equal(t, w.mergeableState(), "unstable")
	check(t, w.merge(github.PullRequestOptions{}))
}
