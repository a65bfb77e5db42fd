package github

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/workspace"
)

// Sign has GitHub write a commit, which it signs as long as no author is named.
// It moves no branch, so repeating it leaves only objects that nothing points
// to. A server that does not sign gives a fault.Refusal.
func (a *App) Sign(ctx context.Context, repo run.Repo, commit workspace.SignedCommit) (sha string, err error) {
	if len(commit.Files) > 0 {
		if err := a.createTree(ctx, repo, commit); err != nil {
			return "", err
		}
	}
	request := &gh.Commit{Message: &commit.Message, Tree: &gh.Tree{SHA: &commit.Tree}}
	for _, parent := range commit.Parents {
		request.Parents = append(request.Parents, &gh.Commit{SHA: &parent})
	}
	var created *gh.Commit
	err = a.call(ctx, repo.Installation, repeatable, func(c *gh.Client) (err error) {
		created, _, err = c.Git.CreateCommit(ctx, repo.Owner, repo.Name, request, nil)
		return err
	})
	if err == nil && !created.GetVerification().GetVerified() {
		return "", fault.Refusal(
			"The branch's rules require signed commits, and this GitHub does not sign the commits that an App makes.")
	}
	return created.GetSHA(), wrap(err, "writing a signed commit")
}

func (a *App) createTree(ctx context.Context, repo run.Repo, commit workspace.SignedCommit) error {
	entries := make([]*gh.TreeEntry, len(commit.Files))
	for i, file := range commit.Files {
		entries[i] = &gh.TreeEntry{Path: &file.Path, Mode: &file.Mode, Type: new("blob")}
		if file.Deleted {
			continue
		}
		upload := gh.Blob{Content: new(base64.StdEncoding.EncodeToString(file.Content)), Encoding: new("base64")}
		var blob gh.Blob
		_, err := a.in(repo, "/git/blobs").send(ctx, repeatable, http.MethodPost, upload, &blob)
		if err != nil {
			return wrap(err, "uploading "+file.Path)
		}
		entries[i].SHA = blob.SHA
	}
	var tree *gh.Tree
	err := a.call(ctx, repo.Installation, repeatable, func(c *gh.Client) (err error) {
		tree, _, err = c.Git.CreateTree(ctx, repo.Owner, repo.Name, commit.FromTree, entries)
		return err
	})
	if err == nil && tree.GetSHA() != commit.Tree {
		return fmt.Errorf("GitHub made the tree %s, and the one that was verified is %s", tree.GetSHA(), commit.Tree)
	}
	return refusedIfForbidden(wrap(err, "writing a tree"))
}

// MoveBranch creates a branch, or moves one forward, to a commit that GitHub has.
func (a *App) MoveBranch(ctx context.Context, repo run.Repo, branch, sha string, create bool) error {
	target, method, body := a.ref(repo, "refs", branch), http.MethodPatch, struct {
		Ref string `json:"ref,omitempty"`
		SHA string `json:"sha"`
	}{SHA: sha}
	if create {
		target, method, body.Ref = a.in(repo, "/git/refs"), http.MethodPost, "refs/heads/"+branch
	}
	return refusedIfForbidden(wrap(target.write(ctx, method, body), "moving "+branch))
}

// DeleteBranch deletes a branch, unless it is gone or has moved on from a commit, or that would close a pull request.
func (a *App) DeleteBranch(ctx context.Context, repo run.Repo, branch, sha string) error {
	if tip, err := a.BranchTip(ctx, repo, branch); err != nil || tip != sha {
		return err
	}
	if used, err := a.inUse(ctx, repo, branch); used {
		return err
	}
	return wrap(a.ref(repo, "refs", branch).write(ctx, http.MethodDelete, nil), "deleting "+branch)
}

// BranchTip is empty for a branch that does not exist.
func (a *App) BranchTip(ctx context.Context, repo run.Repo, branch string) (string, error) {
	ref, err := get[*gh.Reference](ctx, a.ref(repo, "ref", branch))
	return ref.GetObject().GetSHA(), wrap(unlessGone(err), "reading "+branch)
}

// branchesFrom gives the tip of each branch with a prefix. Unlike a 404, an empty answer costs nothing to repeat.
func (a *App) branchesFrom(ctx context.Context, repo run.Repo, prefix string) (map[string]string, error) {
	refs, err := get[[]*gh.Reference](ctx, a.ref(repo, "matching-refs", prefix))
	tips := map[string]string{}
	for _, ref := range refs {
		tips[strings.TrimPrefix(ref.GetRef(), "refs/heads/")] = ref.GetObject().GetSHA()
	}
	return tips, wrap(err, "listing branches")
}

func (a *App) ref(repo run.Repo, resource, branch string) endpoint {
	return a.in(repo, "/git/%s/heads/%s", resource, strings.ReplaceAll(url.PathEscape(branch), "%2F", "/"))
}
