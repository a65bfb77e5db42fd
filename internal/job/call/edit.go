package call

import (
	"context"
	"errors"
	"fmt"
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
	maxGuidancePatch = 8 << 10
	maxLeftOut       = 100
	collectGrace     = 20 * time.Second // how long a pause or a stop waits for an agent's edits to be stored
)

// Edit has an agent work in the run's checkout, and commits what it leaves there.
// The answer points to a struct that embeds Progress. It is filled in before subject is called.
func (c Caller) Edit(
	ctx context.Context, p *prompt.Prompt, answer interface{ progress() Progress },
	draft workspace.Draft, subject func() string,
) (run.Edit, error) {
	called := false
	result, err := call{
		by: c, prompt: p, answer: answer,
		checkout: func() (checkout.Checkout, error) {
			called = true
			return c.keptCheckout(ctx, p)
		},
		collect: func(b checkout.Box, finished bool) (record.CallResult, error) {
			draft := draft
			if !finished {
				draft.Message, draft.Withhold = "Unfinished", nil
				result, _ := c.commit(ctx, b, draft) // failing that, the edits are still in the checkout
				return result, nil
			}
			draft.Reword = func(changed []string) string {
				return naming.Message(c.Job, subject(), answer.progress().Summary, changed)
			}
			if err := b.Format(ctx); err != nil {
				return record.CallResult{}, err
			}
			return c.commit(ctx, b, draft)
		},
	}.put(ctx)
	if err == nil && called {
		err = c.writeMark(mark{Tree: result.Head.Tree})
	}
	if err != nil {
		return run.Edit{}, err
	}
	c.KeepCommits(result.Bundle)
	guidance := markup.Cut(result.Withheld, maxGuidancePatch)
	return run.Edit{Head: result.Head, Note: answer.progress().Summary, Guidance: guidance, LeftOut: result.LeftOut}, nil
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
	leftOut, err := c.leftOut(b)
	return record.CallResult{Head: saved.Head, Bundle: saved.Bundle, Withheld: saved.Withheld, LeftOut: leftOut}, err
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
