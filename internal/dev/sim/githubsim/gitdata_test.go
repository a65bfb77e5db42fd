package githubsim_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-github/v62/github"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func blob(path, mode, content string) *github.TreeEntry {
	return &github.TreeEntry{Path: &path, Mode: &mode, Content: &content}
}

// apiCommit makes a commit through the API, and leaves it on no branch.
func (w *world) apiCommit(parent string, author *github.CommitAuthor, entries ...*github.TreeEntry) *github.Commit {
	w.t.Helper()
	parent = w.git("rev-parse", parent)
	tree, _, err := w.api.Git.CreateTree(w.t.Context(), owner, w.repo.Name, w.git("rev-parse", parent+"^{tree}"), entries)
	check(w.t, err)
	commit := &github.Commit{
		Message: new("Change files"), Tree: tree, Parents: []*github.Commit{{SHA: &parent}}, Author: author,
	}
	commit, _, err = w.api.Git.CreateCommit(w.t.Context(), owner, w.repo.Name, commit, nil)
	check(w.t, err)
	return commit
}

func (w *world) updateRef(branch string, to *github.Commit, force bool) error {
	ref := &github.Reference{Ref: new("heads/" + branch), Object: &github.GitObject{SHA: to.SHA}}
	_, _, err := w.api.Git.UpdateRef(w.t.Context(), owner, name, ref, force)
	return err
}

func TestTreesTakeAllModes(t *testing.T) {
	w := newWorld(t)
	binary, _, err := w.api.Git.CreateBlob(t.Context(), owner, name,
		&github.Blob{Content: new("AP8="), Encoding: new("base64")})
	check(t, err)
	commit := w.apiCommit("main", nil,
		blob("list.txt/run", "100755", "#!/bin/sh\n"),
		blob("link", "120000", "list.txt/run"),
		&github.TreeEntry{Path: new("list.txt"), Mode: new("100644")},
		&github.TreeEntry{Path: new("binary"), Mode: new("100644"), SHA: binary.SHA},
		&github.TreeEntry{Path: new("module"), Mode: new("160000"), SHA: new(strings.Repeat("1", 40))},
		&github.TreeEntry{Path: new("old"), Mode: new("040000"), SHA: new(w.git("rev-parse", "main^{tree}"))},
	)
	equal(t, w.git("ls-tree", "-r", "--format=%(objectmode) %(path)", commit.GetSHA()),
		"100644 binary\n120000 link\n100755 list.txt/run\n160000 module\n100644 old/list.txt")
	equal(t, w.git("show", commit.GetSHA()+":binary"), "\x00\xff")

	for message, entry := range map[string]*github.TreeEntry{
		"valid tree.mode":  blob("a", "644", "a"),
		"malformed path":   blob("../a", "100644", "a"),
		"BadObjectState":   {Path: new("missing"), Mode: new("100644")},
		"not a valid blob": {Path: new("a"), Mode: new("100644"), SHA: commit.SHA},
	} {
		_, _, err := w.api.Git.CreateTree(t.Context(), owner, name, commit.GetTree().GetSHA(), []*github.TreeEntry{entry})
		wantRefusal(t, err, http.StatusUnprocessableEntity, message)
	}
}

func TestRefsMoveLikePushes(t *testing.T) {
	w := newWorld(t)
	w.openPull(githubsim.Files{"a.txt": "a\n"})
	ahead := w.apiCommit("topic", nil, blob("b.txt", "100644", "b\n"))
	aside := w.apiCommit("main", nil, blob("c.txt", "100644", "c\n"))
	wantRefusal(t, w.updateRef("topic", aside, false), http.StatusUnprocessableEntity, "not a fast forward")
	wantRefusal(t, w.updateRef("missing", aside, false), http.StatusUnprocessableEntity, "does not exist")
	equal(t, w.eventsOf(func() { check(t, w.updateRef("topic", ahead, false)) }),
		[]string{"push/", "pull_request/synchronize"})
	check(t, w.updateRef("topic", aside, true))
	equal(t, w.repo.Pushes()[2],
		githubsim.Push{Pusher: w.Bot(), Ref: "refs/heads/topic", Before: *ahead.SHA, After: *aside.SHA, Forced: true})

	for ref, message := range map[string]string{
		"heads/topic": "already exists", "pull/9/head": "read-only", "heads/a..b": "not a valid ref",
	} {
		_, _, err := w.api.Git.CreateRef(t.Context(), owner, name,
			&github.Reference{Ref: &ref, Object: &github.GitObject{SHA: ahead.SHA}})
		wantRefusal(t, err, http.StatusUnprocessableEntity, message)
	}
	check(t, w.send(http.MethodDelete, "shop/git/refs/heads/topic", nil))
	wantRefusal(t, w.send(http.MethodGet, "shop/git/ref/heads/topic", nil), http.StatusNotFound, "")
	equal(t, w.repo.PullRequests()[0].State, "closed")
}

func TestRefsObeyTheWorkflowsPermission(t *testing.T) {
	w := newWorldWith(t, githubsim.Options{Permissions: githubsim.Permissions{"contents": "write", "workflows": "write"}})
	full := w.api
	w.api = w.withToken(
		w.token(&github.InstallationTokenOptions{Permissions: &github.InstallationPermissions{Contents: new("write")}}))
	commit := w.apiCommit("main", nil, blob(".github/workflows/ci.yml", "100644", "on: push\n"))
	wantRefusal(t, w.updateRef("main", commit, false), http.StatusForbidden, "without `workflows` permission")
	w.api = full
	check(t, w.updateRef("main", commit, false))
}

func TestSignatures(t *testing.T) {
	w := newWorld(t)
	w.openPull(githubsim.Files{"a.txt": "a\n"})
	w.repo.SetRules("**", githubsim.Rules{Signatures: true})
	wantRefusal(t, w.merge(github.PullRequestOptions{}), http.StatusMethodNotAllowed, "verified signatures")

	c := w.clone()
	c.commit("b.txt", "b\n")
	c.wantFailure("remote: Commits must have verified signatures.", "push", "origin", "HEAD:refs/heads/colony/new")
	w.repo.SetRules("main", githubsim.Rules{Signatures: true, Classic: true})
	c.wantFailure("protected branch hook declined", "push")

	file := blob("b.txt", "100644", "b\n")
	authored := w.apiCommit("main", &github.CommitAuthor{Name: new("App"), Email: new("app@example.com")}, file)
	wantRefusal(t, w.updateRef("topic", authored, true), http.StatusUnprocessableEntity, "verified signatures")
	signed := w.apiCommit("main", nil, file)
	equal(t, signed.GetVerification().GetVerified(), true)
	check(t, w.updateRef("topic", signed, true))
	check(t, w.merge(github.PullRequestOptions{}))

	w.repo = w.createRepo(githubsim.RepoOptions{Name: "keyless", NoSigning: true, Files: githubsim.Files{}})
	equal(t, w.apiCommit("main", nil, file).GetVerification().GetVerified(), false)
}
