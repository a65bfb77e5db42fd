package phase

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/workspace"
)

// The agents that edit keep one checkout for a run, with what setup and their builds have put there.
// A mark beside it says what it holds: a commit's files, or edits to them that are nowhere else.

const workSoFar = "An earlier agent stopped in the middle of this job. Its edits are in the checkout: `git status` shows them. " +
	"Carry on from there, and remove what does not belong in the change."

// agentCheckout returns the run's checkout at its head, with the edits of a call that did not finish the job, if one left any.
func (a *attempt) agentCheckout(ctx context.Context, b *brief) (checkout, error) {
	head, c := a.run.Work.Head, a.checkoutIn(subfolder(a.Folders.Checkouts, a.run.ID))
	last, err := a.Store.LastEdit(ctx, a.run.ID)
	if err != nil {
		return c, err
	}
	mark := a.readMark(a.run.ID)
	if mark == (checkoutMark{Tree: head.Tree, InUse: true, After: last.ID}) && a.tidy(ctx, c, workspace.UnlockCommand()) == nil {
		b.note("Work so far", workSoFar)
		return c, nil
	}
	if err := a.resetCheckout(ctx, c, mark == checkoutMark{Tree: head.Tree}); err != nil {
		return c, err
	}
	if err := a.resumeEdits(ctx, c, b, last); err != nil {
		return c, err
	}
	return c, a.writeMark(checkoutMark{Tree: head.Tree, InUse: true, After: last.ID})
}

// resumeEdits lays over the checkout the stored edits that the job was left with, if any.
func (a *attempt) resumeEdits(ctx context.Context, c checkout, b *brief, last record.Edit) (err error) {
	work := &a.run.Work
	left := last.CallResult
	if last.ID == 0 && a.run.Request.Replaces != 0 {
		left, err = a.editsOfReplaced(ctx)
	} else if last.Tree != work.Head.Tree || finishedTheJob(last) {
		return nil
	}
	if len(left.LeftOut) > len(work.LeftOut) {
		work.LeftOut = left.LeftOut
		b.data("Ignored files that an earlier agent wrote and that were not kept; make again any that you need", bullets(left.LeftOut))
	}
	if err != nil || left.Bundle == nil {
		return err
	}
	b.note("Work so far", workSoFar)
	if err := a.mirror.Borrow(ctx, workspace.Saved{Bundle: left.Bundle}); err != nil {
		return err
	}
	return a.tidy(ctx, c, workspace.ResumeCommand(left.Head))
}

// editsOfReplaced is all the work of the run that this one took the place of, unless the branch has moved since.
func (a *attempt) editsOfReplaced(ctx context.Context) (record.CallResult, error) {
	replaced, err := a.Store.Run(ctx, a.run.Request.Replaces)
	if err != nil || replaced.Work.Start != a.run.Work.Head {
		return record.CallResult{}, err
	}
	last, err := a.Store.LastEdit(ctx, replaced.ID)
	if err == nil && last.Bundle == nil && replaced.Work.Changed() { // its last call added nothing to its commits
		last.Bundle, err = a.Store.Artifact(ctx, replaced.ID, commitsArtifact)
		last.Head = replaced.Work.Head
	}
	return last.CallResult, err
}

func finishedTheJob(call record.Edit) bool {
	var reply progress
	return json.Unmarshal(call.Answer, &reply) == nil && reply.done()
}

// resetCheckout puts the checkout at the run's head, by making it afresh unless it is known to be clean.
func (a *attempt) resetCheckout(ctx context.Context, c checkout, clean bool) error {
	dir, head := filepath.Dir(c.dir), a.run.Work.Head
	if err := ctx.Err(); err != nil { // which is no sign that the checkout is beyond use
		return err
	}
	if err := os.RemoveAll(a.markFile(a.run.ID)); err != nil {
		return err
	}
	if clean {
		return a.tidy(ctx, c, workspace.ResetCommand(head))
	}
	if err := errors.Join(sandbox.RemoveAll(dir), os.MkdirAll(dir, 0o700)); err != nil {
		return err
	}
	// Setup passed on the base commit. If it fails now, mending it is the agent's job.
	if _, err := a.setUp(ctx, c, head); err != nil {
		return err
	}
	return a.tidy(ctx, c, workspace.AfterSetupCommand(head))
}

type checkoutMark struct {
	Tree  string
	InUse bool
	After int64 // the last call whose edits had been stored when the checkout was handed out
}

func (p *Phases) markFile(runID int64) string {
	return filepath.Join(subfolder(p.Folders.Checkouts, runID), "holds")
}

// readMark is zero for a checkout of which nothing is known.
func (p *Phases) readMark(runID int64) (mark checkoutMark) {
	text, err := os.ReadFile(p.markFile(runID))
	if err != nil || json.Unmarshal(text, &mark) != nil {
		return checkoutMark{}
	}
	return mark
}

func (a *attempt) writeMark(mark checkoutMark) error {
	text, err := json.Marshal(mark)
	return errors.Join(err, os.WriteFile(a.markFile(a.run.ID), text, 0o600))
}

// holdsOnlyCopy reports whether a run may yet want edits that never left its checkout: they were too large, or the server died.
func (p *Phases) holdsOnlyCopy(ctx context.Context, runID int64) (bool, error) {
	mark := p.readMark(runID)
	if !mark.InUse {
		return false, nil
	}
	last, err := p.Store.LastEdit(ctx, runID)
	if err != nil || last.ID != mark.After {
		return false, err
	}
	r, err := p.Store.Run(ctx, runID)
	if errors.Is(err, sql.ErrNoRows) { // the database was restored from before it
		return false, nil
	}
	return !r.State.Ended(), err
}
