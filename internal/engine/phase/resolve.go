package phase

import (
	"context"
	"fmt"
	"strings"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/run"
)

// resolve merges the base branch in, or puts the run's work on top of a
// person's new commits. It needs an agent only where git finds a conflict.
func (a *attempt) resolve(ctx context.Context) (run.Outcome, error) {
	work, draft := a.run.Work, a.draft()
	draft.Merge, draft.Withhold = work.Merging(), nil
	subject, theirs := fmt.Sprintf("Merge %s into %s", work.BaseBranch, work.Branch), work.Incoming
	if !draft.Merge {
		message, err := a.mirror.Message(ctx, work.Carried.To)
		if err != nil {
			return nil, err
		}
		subject, _, _ = strings.Cut(message, "\n")
		if theirs = work.Carried.To; a.run.Flow == run.BuildFlow { // it is all of the build, in one commit
			subject = a.run.Title()
		}
	}
	draft.Message = a.commitMessage(subject, a.run.Summary(), nil)
	combined, conflicts, err := a.mirror.Combine(ctx, draft, work.Carried)
	if err != nil || len(conflicts) == 0 {
		a.keepCommits(combined.Bundle)
		return run.Resolved{Edit: run.Edit{Head: combined.Head}, Combined: combined.Head}, err
	}

	// The agent starts from the commit with the markers, and its own takes that one's place.
	if err := a.mirror.Borrow(ctx, combined); err != nil {
		return nil, err
	}
	a.run.Work.Head = combined.Head
	b, err := a.soleBrief(ctx, instructions.Resolve)
	if err != nil {
		return nil, err
	}
	b.rules(a.run)
	b.note("The two sides", fmt.Sprintf("The pull request's branch is %s, marked HEAD. The other side is %s.", work.Start.SHA, theirs.SHA))
	if !draft.Merge {
		b.note("What people removed", "HEAD's history may have been rewritten to purge something. Bring back no file or line that HEAD has dropped.")
	}
	b.data("The files that conflict", bullets(conflicts))
	_, edit, err := a.edit(ctx, b, draft, func(editAnswer) string { return subject })
	return run.Resolved{Edit: edit, Combined: combined.Head, Conflicts: conflicts}, err
}

// plainMerge is the merge as git made it. One with conflicts was only borrowed, so it may have to be made again.
func (a *attempt) plainMerge(ctx context.Context) (run.Commit, error) {
	work := &a.run.Work
	if a.mirror.Has(ctx, work.Combined) {
		return work.Combined, nil
	}
	draft := a.draft()
	draft.Parent, draft.Merge, draft.Message = work.Start, true, "Merge"
	combined, _, err := a.mirror.Combine(ctx, draft, nil)
	if err != nil {
		return run.Commit{}, err
	}
	work.Combined = combined.Head
	return combined.Head, a.mirror.Borrow(ctx, combined)
}
