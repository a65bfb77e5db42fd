package workspace

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"colony.example/colony/internal/run/vcs"
)

// asStored turns off the conversions that would make git see a change in a file that nobody has touched.
const asStored = "* -text -eol -ident !working-tree-encoding\n"

// Combine commits the draft's merge, or else the carried work on top of the
// draft's parent. Conflicts are committed with their markers, and listed. It
// works in a checkout that no sandbox has seen, and that names no merge driver.
func (m *Mirror) Combine(
	ctx context.Context, draft Draft, carried *vcs.Carried,
) (saved Saved, conflicts []string, err error) {
	dir, err := os.MkdirTemp(m.all.Scratch, "combine-")
	if err != nil {
		return Saved{}, nil, err
	}
	defer os.RemoveAll(dir)
	g := m.git.in(filepath.Join(dir, "files"))
	if err := m.checkout(ctx, draft.Parent, g.dir, asStored); err != nil {
		return Saved{}, nil, err
	}

	args := []string{"merge", "--quiet", "--no-commit", "--no-ff", draft.Incoming.SHA}
	if !draft.Merge {
		// Picked, not merged: the person may have dropped commits that the work was built on.
		squashed := Draft{Parent: carried.From, Author: draft.Author, Message: "Colony's work"}
		whole, err := commitTree(ctx, g, carried.To.Tree, squashed)
		if err != nil {
			return Saved{}, nil, err
		}
		args = []string{"cherry-pick", "--no-commit", whole.SHA}
	}
	failure := g.run(ctx, args...)
	if conflicts, err = g.records(ctx, "diff", "--name-only", "-z", "--diff-filter=U"); err != nil {
		return Saved{}, nil, err
	}
	if failure != nil && len(conflicts) == 0 {
		return Saved{}, nil, failure
	}
	if !draft.Merge {
		if err := keepDeleted(ctx, g); err != nil {
			return Saved{}, nil, err
		}
	}
	if err := g.run(ctx, "add", "--update"); err != nil {
		return Saved{}, nil, err
	}
	tree, err := g.line(ctx, "write-tree")
	if err != nil {
		return Saved{}, nil, err
	}
	saved, err = commit(ctx, g, tree, draft)
	return saved, conflicts, err
}

// keepDeleted resolves a conflict over a file that a person has removed by removing it:
// they may have meant to purge it.
func keepDeleted(ctx context.Context, g git) error {
	entries, err := g.records(ctx, "status", "-z", "--no-renames", "--untracked-files=no")
	for _, entry := range entries {
		if name, deleted := strings.CutPrefix(entry, "DU "); deleted && err == nil {
			err = g.run(ctx, "rm", "--quiet", "--force", "--", name)
		}
	}
	return err
}
