package githubsim

import (
	"cmp"
	"fmt"
	"strings"
)

// Files maps paths to contents. One that starts with "#!" is executable.
type Files = map[string]string

// Deleted is the content in Files that deletes a path.
const Deleted = "\x00deleted"

const gitlinkPrefix = "\x00gitlink "

// Gitlink is the content in Files that makes a path a submodule at that commit.
func Gitlink(sha string) string { return gitlinkPrefix + sha }

// committer is the person who makes and pushes the commits of [Repo.Commit].
const committer = "maintainer"

// Commit pushes a commit that adds, replaces or deletes files. A new branch
// starts from the default one.
func (r *Repo) Commit(branch, message string, files Files) (sha string, err error) {
	_, err = r.server.tryAsPerson(func() error {
		if sha, err = r.writeCommit(committer, cmp.Or(r.tip(branch), r.tip(r.defaultBranch)), message, files); err != nil {
			return fmt.Errorf("committing to %s: %w", branch, err)
		}
		return r.pushAsPerson(committer, branch, sha)
	})
	return sha, err
}

// CreateBranch pushes a branch at the default one's tip, unless it exists.
func (r *Repo) CreateBranch(name string) error {
	_, err := r.server.tryAsPerson(func() error {
		return r.moveBranch(committer, name, cmp.Or(r.tip(name), r.tip(r.defaultBranch)))
	})
	return err
}

// Revert pushes to the default branch what git revert makes of a commit. A merge
// is reverted to its first parent.
func (r *Repo) Revert(login, sha string) (revert string, err error) {
	_, err = r.server.tryAsPerson(func() error {
		if revert, err = r.writeRevert(login, sha); err != nil {
			return fmt.Errorf("reverting %s: %w", sha, err)
		}
		return r.pushAsPerson(login, r.defaultBranch, revert)
	})
	return revert, err
}

// ForcePush moves a branch to any commit.
func (r *Repo) ForcePush(branch, sha string) error {
	_, err := r.server.tryAsPerson(func() error { return r.pushAsPerson(committer, branch, sha) })
	return err
}

// pushAsPerson is held to no rule, and signs where the branch asks for it.
func (r *Repo) pushAsPerson(login, branch, sha string) error {
	if r.rulesOf(branch).Signatures {
		r.signed[sha] = true
	}
	return r.moveBranch(login, branch, sha)
}

// writeCommit stores a person's commit, which has no parent if that is empty.
func (r *Repo) writeCommit(login, parent, message string, files Files) (sha string, err error) {
	var edits []treeEdit
	for path, content := range files {
		edit := treeEdit{Path: path, Mode: "100644", Content: &content}
		switch {
		case content == Deleted:
			edit.Content = nil
		case strings.HasPrefix(content, gitlinkPrefix):
			edit = treeEdit{Path: path, Mode: "160000", SHA: content[len(gitlinkPrefix):]}
		case strings.HasPrefix(content, "#!"):
			edit.Mode = "100755"
		}
		edits = append(edits, edit)
	}
	tree, err := r.editTree(parent, edits)
	if err != nil {
		return "", err
	}
	return r.store(r.commitBy(login, tree, message, strings.Fields(parent)...))
}

func (r *Repo) writeRevert(login, sha string) (string, error) {
	undone, err := r.commitAt(sha)
	if err != nil {
		return "", err
	}
	tip := r.tip(r.defaultBranch)
	tree, err := r.applyChange(tip, undone.sha, undone.sha+"^")
	if err != nil {
		return "", err
	}
	message := `Revert "` + undone.subject() + "\"\n\nThis reverts commit " + undone.sha
	if len(undone.parents) > 1 {
		message += ", reversing\nchanges made to " + undone.parents[0]
	}
	return r.store(r.commitBy(login, tree, message+".", tip))
}

func (r *Repo) commitBy(login, tree, message string, parents ...string) commit {
	by := r.server.stampOf(login)
	return commit{tree: tree, parents: parents, author: by, committer: by, message: message + "\n"}
}
