package call

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/job/naming"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

const (
	maxGuidancePatch = 64 << 10
	maxShownEdits    = 32 << 10
	maxLeftOut       = 100
	collectGrace     = 20 * time.Second // how long a pause or a stop waits for an agent's edits to be stored
)

// Editing says what to make of an agent's edits.
type Editing struct {
	Answer  Reporter     // points to a struct, which is filled in before the functions are called
	Check   func() error // finds what a schema cannot express; may be nil
	Draft   workspace.Draft
	Subject func() string // of the commit
}

// Edit has an agent work in the run's checkout, and commits what it leaves there.
func (c Caller) Edit(ctx context.Context, p *prompt.Prompt, e Editing) (run.Edit, error) {
	called := false
	result, err := call{
		by: c, prompt: p, answer: e.Answer, check: e.Check,
		checkout: func() (*checkout.Checkout, error) {
			called = true
			return c.keptCheckout(ctx, p)
		},
		collect: func(b checkout.Box, finished bool) (record.CallResult, error) {
			draft := e.Draft
			if !finished {
				draft.Message, draft.Withhold = "Unfinished", nil
				result, _ := c.commit(ctx, b, draft) // failing that, the edits are still in the checkout
				return result, nil
			}
			draft.Reword = func(changed []string) string {
				return naming.Message(c.Job, e.Subject(), e.Answer.Standing().Summary, changed)
			}
			if err := b.Format(ctx); err != nil {
				return record.CallResult{}, err
			}
			return c.commit(ctx, b, draft)
		},
	}.put(ctx)
	if err == nil && called {
		err = c.WriteMark(job.CheckoutMark{Tree: result.Head.Tree})
	}
	if err != nil {
		return run.Edit{}, err
	}
	c.KeepCommits(result.Bundle)
	note, guidance := e.Answer.Standing().Summary, markup.Cut(result.Withheld, maxGuidancePatch)
	return run.Edit{Head: result.Head, Note: note, Guidance: guidance, LeftOut: result.LeftOut}, nil
}

// commit takes the files out of an agent's box, and commits them.
func (c Caller) commit(
	phase context.Context, b checkout.Box, draft workspace.Draft,
) (result record.CallResult, _ error) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(phase))
	defer cancel()
	defer context.AfterFunc(phase, func() { time.AfterFunc(collectGrace, cancel) })()

	if err := b.Git(ctx, "exporting the agent's work", workspace.ExportCommand(c.Run.Work.Head)); err != nil {
		return result, err
	}
	bundle, err := sandbox.ReadFile(b.HostHome, workspace.BundleName, workspace.MaxBundle)
	if err != nil {
		return result, unfit(err)
	}
	saved, err := c.Mirror.Accept(ctx, bundle, draft)
	if reason, ok := errors.AsType[*workspace.UnfitError](err); ok && ctx.Err() == nil {
		return result, unfit(reason)
	}
	if err != nil {
		return result, fmt.Errorf("committing the agent's work: %w", err)
	}
	result = record.CallResult{Head: saved.Head, Bundle: saved.Bundle, Withheld: saved.Withheld}
	result.Edits, result.Diff = markup.Cut(c.Redact(saved.Edits), maxShownEdits), c.ShownDiff(saved.Diff)
	result.LeftOut, err = c.leftOut(b)
	return result, err
}

func unfit(reason error) error {
	return job.Halt(run.Obstacle, "Colony refused to take the agent's work out of the sandbox: %v.", reason)
}

// leftOut adds to the run's list the ignored paths that an agent has written to.
func (c Caller) leftOut(b checkout.Box) ([]string, error) {
	listing, err := sandbox.ReadFile(b.HostHome, workspace.LeftOutName, workspace.MaxBundle)
	paths := slices.Clone(c.Run.Work.LeftOut)
	for line := range strings.Lines(string(listing)) {
		name := markup.Cut(c.Redact(markup.VisibleCharacters(strings.TrimSuffix(line, "\n"))), 300)
		if workspace.InScratchFolder(name) || slices.Contains(paths, name) {
			continue
		}
		if len(paths) >= maxLeftOut {
			return append(paths[:maxLeftOut], "and more"), err
		}
		paths = append(paths, name)
	}
	return paths, err
}

// The agents that edit keep one checkout for a run, with what setup and their builds have put there.

const workSoFar = "An earlier call stopped in the middle of this job. Its edits are in the checkout: " +
	"`git status` shows them. Carry on from there, and remove what does not belong in the change."

// keptCheckout returns the run's checkout at its head, with any edits of a call that did not finish the job.
func (c Caller) keptCheckout(ctx context.Context, p *prompt.Prompt) (*checkout.Checkout, error) {
	kept := checkout.At(c.Job, c.RunFolder())
	last, err := c.Store.LastEdit(ctx, c.Run.ID)
	if err != nil {
		return kept, err
	}
	found, inUse := c.ReadMark(c.Run.ID), job.CheckoutMark{Tree: c.Run.Work.Head.Tree, InUse: true, After: last.ID}
	if !kept.Whole() {
		found = job.CheckoutMark{}
	}
	if found == inUse && kept.Git(ctx, workspace.UnlockCommand()) == nil {
		p.Note("Work so far", workSoFar)
		return kept, nil
	}
	if err := c.reset(ctx, kept, found == job.CheckoutMark{Tree: inUse.Tree}); err != nil {
		return kept, err
	}
	if err := c.resumeEdits(ctx, kept, p, last); err != nil {
		return kept, err
	}
	return kept, c.WriteMark(inUse)
}

// reset puts the checkout at the run's head, by making it afresh unless it is known to be clean.
func (c Caller) reset(ctx context.Context, kept *checkout.Checkout, clean bool) error {
	head := c.Run.Work.Head
	if err := ctx.Err(); err != nil { // which is no sign that the checkout is beyond use
		return err
	}
	if err := os.RemoveAll(c.MarkFile(c.Run.ID)); err != nil {
		return err
	}
	if clean {
		return kept.Git(ctx, workspace.ResetCommand(head))
	}
	if err := kept.Clear(); err != nil {
		return err
	}
	// Setup passed on the base commit. If it fails now, fixing it is the agent's job.
	if _, err := kept.SetUp(ctx, head); err != nil {
		return err
	}
	return kept.ForEditing(ctx, head)
}

// resumeEdits lays over the checkout the stored edits that the job was left with, if any.
func (c Caller) resumeEdits(
	ctx context.Context, kept *checkout.Checkout, p *prompt.Prompt, last record.Edit,
) (err error) {
	var answer Progress
	left := last.CallResult
	if last.ID == 0 && c.Run.Request.Replaces != 0 {
		left, err = c.editsOfReplaced(ctx)
	} else if last.Tree != c.Run.Work.Head.Tree || (json.Unmarshal(last.Answer, &answer) == nil && answer.Done()) {
		return nil
	}
	if len(left.LeftOut) > len(c.Run.Work.LeftOut) {
		c.Run.Work.LeftOut = left.LeftOut
		p.Data("Ignored files that an earlier agent wrote and that were not kept; make again any that you need",
			prompt.Bullets(left.LeftOut))
	}
	if err != nil || left.Bundle == nil {
		return err
	}
	p.Note("Work so far", workSoFar)
	if err := c.Mirror.Borrow(ctx, workspace.Saved{Bundle: left.Bundle}); err != nil {
		return err
	}
	return kept.Git(ctx, workspace.ResumeCommand(left.Head))
}

// editsOfReplaced is all the work of the run that this one took the place of, unless the branch has moved since.
func (c Caller) editsOfReplaced(ctx context.Context) (record.CallResult, error) {
	replaced, err := c.Store.Run(ctx, c.Run.Request.Replaces)
	if err != nil || replaced.Work.Start != c.Run.Work.Head {
		return record.CallResult{}, err
	}
	last, err := c.Store.LastEdit(ctx, replaced.ID)
	if err == nil && last.Bundle == nil && replaced.Work.Changed() { // its last call added nothing to its commits
		last.Bundle, err = c.Store.Artifact(ctx, replaced.ID, job.CommitsArtifact)
		last.Head = replaced.Work.Head
	}
	return last.CallResult, err
}
