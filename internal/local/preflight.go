package local

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
)

// These find out at once what git would otherwise refuse in the middle of a run, or after all of its spending.

// checkCopyable refuses a repository that Colony cannot mirror.
func (c Checkout) checkCopyable(ctx context.Context) error {
	if format, _ := c.git(ctx, "rev-parse", "--show-object-format"); format == "sha256" {
		return errors.New("this repository uses SHA-256, and Colony works only on those that use SHA-1, as GitHub's do")
	}
	promisor, _ := c.git(ctx, "config", "--name-only", "--get-regexp", `^remote\..*\.promisor$`)
	if promisor == "" {
		return nil
	}
	missing, _ := c.git(ctx, "rev-list", "--objects", "--quiet", "--missing=print", "--branches", "--tags", "HEAD")
	if missing != "" {
		return errors.New("this is a partial clone, which lacks some of its history's files: " +
			"get them with `git fetch --refetch --no-filter`")
	}
	return nil
}

// CheckWritable refuses a branch that is checked out, or whose name passes through another branch's.
// A prefix will do for a name.
func (c Checkout) CheckWritable(ctx context.Context, branch string) error {
	for above := path.Dir(branch); strings.Trim(above, "./") != ""; above = path.Dir(above) {
		if c.hasBranch(ctx, above) {
			return fmt.Errorf("git cannot make branches under %s/ beside the branch %[1]s: rename that, "+
				"or set branch_prefix in %s", above, SettingsFile)
		}
	}
	trees, err := c.git(ctx, "worktree", "list", "--porcelain")
	if strings.Contains(trees+"\n", "\nbranch refs/heads/"+branch+"\n") {
		return fmt.Errorf("%s is checked out, and Colony would add to it: switch to another branch first", branch)
	}
	return err
}
