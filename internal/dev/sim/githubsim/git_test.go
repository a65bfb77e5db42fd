package githubsim_test

import (
	"crypto/rand"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestPushesAreRecorded(t *testing.T) {
	w := newWorld(t)
	c := w.clone()
	large := make([]byte, 2<<20) // enough for git to send it in chunks
	rand.Read(large)
	first := c.commit("large.bin", string(large))
	c.git("push", "origin", "HEAD:refs/heads/topic")
	c.git("reset", "--hard", "HEAD~")
	second := c.commit("small.txt", "small\n")
	c.git("push", "--force", "origin", "HEAD:topic")
	c.git("push", "origin", ":topic")
	c.wantFailure("hidden ref", "push", "origin", "HEAD:refs/pull/1/head")

	none := strings.Repeat("0", 40)
	equal(t, w.repo.Pushes(), []githubsim.Push{
		{Pusher: "colony[bot]", Ref: "refs/heads/topic", Before: none, After: first},
		{Pusher: "colony[bot]", Ref: "refs/heads/topic", Before: first, After: second, Forced: true},
		{Pusher: "colony[bot]", Ref: "refs/heads/topic", Before: second, After: none},
	})
}

func TestPullRequestFollowsItsBranch(t *testing.T) {
	w := newWorld(t)
	w.openPull(githubsim.Files{"a.txt": "a\n"})
	c := w.clone()
	c.git("switch", "topic")
	sha := c.commit("b.txt", "b\n")
	c.git("push")
	equal(t, w.repo.PullRequests()[0].HeadSHA, sha)
	equal(t, c.git("ls-remote", "origin", "refs/pull/2/head"), sha+"\trefs/pull/2/head")

	c.git("push", "origin", ":topic")
	equal(t, w.repo.PullRequests()[0].State, "closed")
}

func TestPushMayNotTouchWorkflows(t *testing.T) {
	w := newWorld(t)
	w.commit("main", githubsim.Files{".github/workflows/ci.yml": "on: push\n"})
	c := w.clone()
	c.commit("a.txt", "a\n")
	c.git("push", "origin", "HEAD:refs/heads/topic")

	c.commit(".github/workflows/ci.yml", "on: pull_request\n")
	c.wantFailure("[remote rejected] HEAD -> topic (refusing to allow a GitHub App to create or update "+
		"workflow `.github/workflows/ci.yml` without `workflows` permission)", "push", "origin", "HEAD:topic")
	equal(t, len(w.repo.Pushes()), 2)
}

func TestGitChecksTheToken(t *testing.T) {
	w := newWorld(t)
	c := w.clone()
	other := w.createRepo(githubsim.RepoOptions{Name: "other"})
	elsewhere := w.token(&github.InstallationTokenOptions{RepositoryIDs: []int64{other.ID}})
	reader := w.token(&github.InstallationTokenOptions{
		Permissions: &github.InstallationPermissions{Contents: new("read")},
	})

	c.git("fetch", w.remote(reader))
	c.wantFailure("403", "push", w.remote(reader), "HEAD:refs/heads/topic")
	c.wantFailure("Repository not found", "fetch", w.remote(elsewhere))
	c.wantFailure("could not read Username", "fetch", w.repo.CloneURL)
	w.ExpireTokens()
	c.wantFailure("Authentication failed", "fetch", w.remote(reader))
}

func TestGitMeetsFaults(t *testing.T) {
	w := newWorld(t)
	c := w.clone()
	w.Inject(githubsim.Fault{Path: "git-upload-pack", Times: 1, Status: http.StatusBadGateway})
	c.wantFailure("502", "fetch")
	c.git("fetch")
}

func TestCommitsAndCheckouts(t *testing.T) {
	w := newWorld(t)
	const trunk = "release/größe#1"
	repo := w.createRepo(githubsim.RepoOptions{
		Name: "odd", DefaultBranch: trunk, Files: githubsim.Files{"run.sh": "#!/bin/sh\n"},
	})
	_, err := repo.Commit("topic", "Add notes", githubsim.Files{`docs/"notes" é.md`: "hello\n"})
	check(t, err)

	diff, err := repo.Diff(trunk, "topic")
	check(t, err)
	if !strings.HasSuffix(diff, "@@ -0,0 +1 @@\n+hello\n") {
		t.Errorf("diff:\n%s", diff)
	}

	dir := t.TempDir()
	check(t, repo.Checkout("topic", dir))
	notes, err := os.ReadFile(filepath.Join(dir, `docs/"notes" é.md`))
	check(t, err)
	equal(t, string(notes), "hello\n")
	script, err := os.Stat(filepath.Join(dir, "run.sh"))
	check(t, err)
	equal(t, script.Mode()&0o100, 0o100)

	check(t, repo.RenameDefaultBranch("trunk"))
	branches, err := repo.Branches()
	check(t, err)
	equal(t, branches, []string{"topic", "trunk"})
	equal(t, clone{t, repo.GitDir}.git("symbolic-ref", "HEAD"), "refs/heads/trunk")
}
