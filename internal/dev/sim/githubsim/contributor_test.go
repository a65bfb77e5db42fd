package githubsim_test

import (
	"testing"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestForkIsReachedOnlyByItsPullRef(t *testing.T) {
	w := newWorld(t)
	w.contribute(githubsim.PullOptions{Head: "main", Fork: true, Files: githubsim.Files{"a.txt": "a\n"}})
	var sha string
	equal(t, w.eventsOf(func() {
		w.did(w.repo.PushToPull("contributor", 2, "More", githubsim.Files{"list.txt": githubsim.Deleted}))
		sha = w.commit("main", githubsim.Files{"b.txt": "b\n"})
	}), []string{"pull_request/synchronize", "push/"})

	equal(t, w.git("for-each-ref", "--format=%(refname)"), "refs/heads/main\nrefs/pull/2/head")
	equal(t, w.git("ls-tree", "--name-only", "refs/pull/2/head"), "a.txt")
	head := get[struct {
		Head struct {
			Label string
			Repo  struct{ ID int64 }
		}
	}](w, "pulls/2").Head
	equal(t, head.Label, "contributor:main")
	equal(t, head.Repo.ID == w.repo.ID, false)

	w.did(w.repo.ForcePushToPull("contributor", 2, "Again", githubsim.Files{"c.txt": "c\n"}))
	equal(t, w.git("rev-parse", w.repo.PullRequests()[0].HeadSHA+"^"), sha)
}

func TestForcePushToABranch(t *testing.T) {
	w := newWorld(t)
	pull := w.contribute(githubsim.PullOptions{Files: githubsim.Files{"a.txt": "a\n"}})
	sha, err := w.repo.ForcePushToPull("contributor", 2, "Again", githubsim.Files{"b.txt": "b\n"})
	check(t, err)
	equal(t, w.repo.Pushes()[1],
		githubsim.Push{Pusher: "contributor", Ref: "refs/heads/patch-2", Before: pull.HeadSHA, After: sha, Forced: true})

	_, err = w.repo.OpenPullRequest("contributor", githubsim.PullOptions{Title: "Twice", Head: pull.Head})
	wantError(t, err, "already exists")
}

func TestRevertIsPushedWithGitsMessage(t *testing.T) {
	w := newWorld(t)
	w.contribute(githubsim.PullOptions{Files: githubsim.Files{"a.txt": "a\n"}})
	w.did(w.repo.MergePullRequest("maintainer", 2))
	merge := w.repo.PullRequests()[0].MergeCommit
	plain := w.commit("main", githubsim.Files{"b.txt": "b\n"})
	w.commit("main", githubsim.Files{"c.txt": "c\n"})

	c := w.clone()
	for _, sha := range []string{merge, plain} {
		c.git("revert", "--no-edit", "--mainline=1", sha)
		w.did(w.repo.Revert("maintainer", sha))
		deliveries := w.Deliveries()
		commits := parse[*github.PushEvent](t, deliveries[len(deliveries)-1]).Commits
		equal(t, len(commits), 1)
		equal(t, commits[0].GetTreeID()+commits[0].GetMessage(), c.git("log", "-1", "--format=%T%B"))
	}
}
