package phase

import (
	"context"
	"fmt"
	"strings"

	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/naming"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
)

func init() {
	defined[run.ResolvePhase] = resolve
	expects[call.Progress]("resolve")
}

// resolve merges the base branch in, or puts the run's work on top of a
// person's new commits. It needs an agent only where git finds a conflict.
func resolve(ctx context.Context, a attempt) (run.Outcome, error) {
	work, draft := a.Run.Work, a.NextCommit()
	draft.Merge, draft.Withhold = work.Merging(), nil
	subject, theirs := fmt.Sprintf("Merge %s into %s", work.BaseBranch, work.Branch), work.Incoming
	if !draft.Merge {
		message, err := a.Mirror.Message(ctx, work.Carried.To)
		if err != nil {
			return nil, err
		}
		subject, _, _ = strings.Cut(message, "\n")
		if theirs = work.Carried.To; a.Run.Flow.OpensPull() { // it is all of the build, in one commit
			subject = a.Run.Title()
		}
	}
	draft.Message = naming.Message(a.Job, subject, a.Run.Summary(), nil)
	combined, conflicts, err := a.Mirror.Combine(ctx, draft, work.Carried)
	if err != nil || len(conflicts) == 0 {
		a.KeepCommits(combined.Bundle)
		return run.Resolved{Edit: run.Edit{Head: combined.Head}, Combined: combined.Head}, err
	}

	// The agent starts from the commit with the markers, and its own takes that one's place.
	if err := a.Mirror.Borrow(ctx, combined); err != nil {
		return nil, err
	}
	a.Run.Work.Head = combined.Head
	p := a.prompts.New("resolve")
	p.Rules()
	p.Note("The two sides",
		fmt.Sprintf("The pull request's branch is %s, marked HEAD. The other side is %s.", work.Start.SHA, theirs.SHA))
	if !draft.Merge {
		p.Note("What people removed",
			"HEAD's history may have been rewritten to purge something. Bring back no file or line that HEAD has dropped.")
	}
	p.Data("The files that conflict", prompt.Bullets(conflicts))
	edit, err := a.agents.Edit(ctx, p, call.Editing{
		Answer: &call.Progress{}, Draft: draft, Subject: func() string { return subject },
	})
	return run.Resolved{Edit: edit, Combined: combined.Head, Conflicts: conflicts}, err
}
