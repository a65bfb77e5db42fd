package gates

import (
	"cmp"
	"context"
	"io/fs"
	"slices"

	"colony.example/colony/internal/check"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/workspace"
)

// Try runs a trial. All of a job's share the checkout in which the head's gates ran, so that a compiler's cache serves
// them. Their results are not stored.
func (r *Runner) Try(ctx context.Context, t check.Trial) (results evidence.Gates, err error) {
	head := r.Run.Work.Head
	if r.onHead == nil {
		c, _, err := r.setUp(ctx, head) // if setup fails, so will the trial
		if err == nil {
			r.onHead, err = c, r.noteSetup(ctx, c, head)
		}
		if err != nil {
			return nil, err
		}
	}
	own, other, err := r.codeEdits(ctx, t)
	if err != nil {
		return nil, err
	}
	setUpAgain := checkout.SetupReads(r.Job, own)
	if !setUpAgain && checkout.SetupReads(r.Job, other) {
		setUpAgain = true
		defer func() { r.onHead = nil }() // the next trial may not set up again, and must not get this one's build
	}
	r.Logf("# %s\n\n", t.Title)
	err = inBox(ctx, r.Job, r.onHead, head, func(b checkout.Box, command sandbox.Command) error {
		err := b.Try(ctx, t.Over, t.Files)
		if err == nil && setUpAgain {
			_, err = b.Gate(ctx, evidence.Gate{Name: "setup", Command: r.Run.Policy.Build.Setup}, sandbox.Command{})
		}
		var turn jobTurn
		for i := 0; i < len(t.Gates) && err == nil; i++ {
			results = append(results, evidence.GateResult{})
			results[i], err = turn.gate(ctx, b, t.Gates[i], command)
		}
		return err
	})
	return results, err
}

// codeEdits lists the files of code that the head has changed, and the others in which a trial differs from it.
func (r *Runner) codeEdits(ctx context.Context, t check.Trial) (own, other []workspace.FileChange, _ error) {
	changed, err := r.ChangedBy(ctx, r.Run.Work.Head)
	tried, failed := r.ChangedBy(ctx, t.Over)
	head, unlisted := r.Mirror.Tree(ctx, r.Run.Work.Head)
	if err = cmp.Or(err, failed, unlisted); err != nil {
		return nil, nil, err
	}
	for _, f := range t.Files {
		tried = append(tried, f.Path)
	}
	for _, name := range collect.Unique(slices.Concat(changed, tried)) {
		edit := workspace.FileChange{Path: name}
		switch {
		case !language.IsSource(name) || language.IsTestFile(name):
		case slices.Contains(changed, name):
			own = append(own, edit)
		default:
			if _, missing := fs.Stat(head, name); missing != nil {
				edit.New.Mode = workspace.Regular
			}
			other = append(other, edit)
		}
	}
	return own, other, nil
}
