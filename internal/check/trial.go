package check

import (
	"context"
	"time"

	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/workspace"
)

// A Trial runs gates on a commit with some files changed.
type Trial struct {
	Title string // for the log
	Over  vcs.Commit
	Files []workspace.File
	Gates []evidence.Gate
}

// since reads the change from a commit to the head, once.
func (c *Change) since(ctx context.Context, from vcs.Commit) (*proof.Diff, error) {
	if d := c.diffs[from]; d != nil {
		return d, nil
	}
	change, err := c.difference(ctx, from, c.Run.Work.Head)
	if err != nil {
		return nil, err
	}
	if c.diffs == nil {
		c.diffs = map[vcs.Commit]*proof.Diff{}
	}
	c.diffs[from] = proof.Read(change)
	return c.diffs[from], nil
}

// Diff reads the whole change.
func (c *Change) Diff(ctx context.Context) (*proof.Diff, error) {
	return c.since(ctx, c.Run.Work.MergeBase)
}

func (c *Change) difference(ctx context.Context, from, to vcs.Commit) (change proof.Change, err error) {
	// content is nil only where there is no file.
	content := func(entry workspace.Entry) (content []byte) {
		if err == nil {
			content, err = c.Mirror.Blob(ctx, entry)
		}
		if content == nil && entry.HasBlob() {
			return []byte{}
		}
		return content
	}
	if change.Gates, err = c.Runner.For(ctx, c.Run.Work.Head); err != nil {
		return change, err
	}
	if change.Base, err = c.Mirror.Tree(ctx, from); err != nil {
		return change, err
	}
	if change.Head, err = c.Mirror.Tree(ctx, to); err != nil {
		return change, err
	}
	files, err := c.Mirror.Changes(ctx, from, to)
	for _, f := range files {
		change.Edits = append(change.Edits, proof.Edit{Path: f.Path, Old: content(f.Old), New: content(f.New)})
	}
	return change, err
}

// try runs gates, if there are any, on a commit with some edits, after the builds that they may need.
func (c *Change) try(
	ctx context.Context, title string, over vcs.Commit, edits []proof.Edit, gates []evidence.Gate,
) (evidence.Gates, error) {
	if len(gates) == 0 {
		return nil, nil
	}
	modes := map[string]workspace.Mode{}
	for from := range c.diffs {
		changes, err := c.Mirror.Changes(ctx, from, c.Run.Work.Head)
		if err != nil {
			return nil, err
		}
		for _, f := range changes {
			if modes[f.Path] = f.New.Mode; !f.New.HasBlob() {
				modes[f.Path] = f.Old.Mode
			}
		}
	}
	trial := Trial{Title: title, Over: over, Gates: proof.WithBuilds(gates, c.diffs[c.Run.Work.MergeBase].Gates)}
	for _, e := range edits {
		if e.New == nil {
			trial.Files = append(trial.Files, workspace.File{Path: e.Path})
		} else {
			trial.Files = append(trial.Files, workspace.File{Path: e.Path, Mode: modes[e.Path], Content: e.New})
		}
	}
	started := time.Now()
	results, err := c.Runner.Try(ctx, trial)
	c.last = time.Since(started)
	c.spent += c.last
	return results, err
}
