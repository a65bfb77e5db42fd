package githubsim

import (
	"errors"
	"os/exec"
	"strings"
)

var errConflict = errors.New("the changes conflict")

// mergeTrees returns the tree of a merge of two commits, or errConflict.
func (r *Repo) mergeTrees(ours, theirs string) (tree string, err error) {
	tree, err = r.git("merge-tree", "--write-tree", "--no-messages", ours, theirs)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return "", errConflict
	}
	return strings.TrimSpace(tree), err
}

// applyChange returns the tree of onto, changed as from changes into to. Before
// git 2.40 a merge's base cannot be named, so both trees are made its children.
func (r *Repo) applyChange(onto, from, to string) (tree string, err error) {
	var children []string
	for _, side := range []string{onto, to} {
		tree, err := r.peel(side, "tree")
		if err != nil {
			return "", err
		}
		child, err := r.store(r.commitBy(committer, tree, side, from))
		if err != nil {
			return "", err
		}
		children = append(children, child)
	}
	return r.mergeTrees(children[0], children[1])
}

// rebase replays onto a commit what head has beyond it, merges apart.
func (r *Repo) rebase(onto, head string) (tip string, err error) {
	commits, err := r.log("--no-merges", onto+".."+head)
	if err != nil {
		return "", err
	}
	for _, c := range commits {
		if c.tree, err = r.applyChange(onto, c.parents[0], c.sha); err != nil {
			return "", err
		}
		c.parents, c.committer = []string{onto}, r.server.serverStamp()
		if onto, err = r.store(c); err != nil {
			return "", err
		}
	}
	return onto, nil
}
