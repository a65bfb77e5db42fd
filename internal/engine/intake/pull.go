package intake

import (
	"cmp"
	"context"
	"strings"
	"time"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/markup"
)

// startOnPull starts a run on a pull request for an authorised sender. The options are the command's own part of the request.
func (r request) startOnPull(ctx context.Context, flow run.Flow, options run.Request) (decision, error) {
	facts, err := r.GitHub.PullFacts(ctx, r.Repo, r.Number)
	if err != nil {
		return nil, err
	}
	if !facts.Open {
		return always(r.decline("This pull request is closed.")), nil
	}
	// A comment does not say which commit its writer saw, and its delivery can be late.
	if flow == run.MergeFlow && facts.HeadBy.After(r.Saw.At) {
		return always(r.decline("The branch may have been pushed to since you asked. Check its latest commit, and ask again.")), nil
	}
	task, err := r.background(ctx, facts)
	if err != nil {
		return nil, err
	}
	task.Actor, task.At = r.Sender, time.Now()
	task.Instruction, task.Fix, task.Decide = strings.TrimSpace(markup.Visible(options.Instruction)), options.Fix, options.Decide
	if flow == run.MergeFlow {
		task.Head, task.Base = facts.Head, facts.Base
	}
	if flow == run.FixCIFlow {
		return r.fixCI(ctx, facts, task)
	}
	return func(c store.Current) store.Next {
		next := r.admit(c, flow, task)
		if next.Pull = new(seen(c, facts)); flow == run.MergeFlow {
			*next.Pull = next.Pull.Released()
		}
		return next
	}, nil
}

func seen(c store.Current, facts pr.Facts) pr.State {
	return cmp.Or(c.Pull, &pr.State{}).Seen(facts, time.Now())
}

// background is what the pull request is for: the issue that Colony built it from, or else its own text.
func (r request) background(ctx context.Context, facts pr.Facts) (run.Request, error) {
	pull, err := r.Store.Pull(ctx, r.Repo.ID, r.Number)
	if err != nil {
		return run.Request{}, err
	}
	if pull != nil && pull.Origin != 0 {
		origin, err := r.Store.Run(ctx, pull.Origin)
		return origin.Request.Background(), err
	}
	if r.Saw.Title == "" { // a button's event has no text
		r.Saw = github.Snapshot{Title: facts.Title, Body: facts.Body}
	}
	return r.snapshot(ctx)
}

// fixCI starts a run only if something is red. From then on Colony follows the pull request to green.
func (r request) fixCI(ctx context.Context, facts pr.Facts, task run.Request) (decision, error) {
	policy, err := r.policy()
	if err != nil {
		return nil, err
	}
	checks, err := r.GitHub.CI(ctx, r.Repo, facts.Head)
	if err != nil {
		return nil, err
	}
	code, names := checks.AboutCode(policy.CI), func(checks ci.Checks) string { return r.Messages.Text.Line(checks.Names(), 1000) }
	switch unapproved := checks.In(ci.Unapproved); {
	case len(code.Culprits())+len(code.In(ci.Pending)) > 0:
	case len(unapproved) > 0:
		return always(r.decline("CI waits for a maintainer to approve it: " + names(unapproved) + ".")), nil
	case len(checks.In(ci.Failed)) > 0:
		return always(r.decline("What is red is not something that a change to the code can fix: " + names(checks.In(ci.Failed)) + ".")), nil
	case len(code) == 0:
		return always(r.decline("No CI has reported on this commit, so there is nothing to fix.")), nil
	case len(code.Unskipped()) == 0:
		return always(r.decline("No CI has run on this commit. These were skipped: " + names(code) + ".")), nil
	default:
		return always(r.decline("CI is green, so there is nothing to fix.")), nil
	}

	return func(c store.Current) store.Next {
		pull := seen(c, facts)
		pull.FixCI, pull.CIFixes, pull.Actor = true, 0, r.Sender
		if len(code.Culprits()) == 0 {
			next := r.accept("CI is still running. If it fails, Colony will fix it.")
			pull.Asked, pull.Account, pull.Override = &task, 0, run.BudgetOverride{}
			next.Pull, next.LookAt = &pull, time.Now()
			return next
		}
		next := r.admit(c, run.FixCIFlow, task)
		if len(next.Moves) > 0 {
			pull.CIFailed, pull.FailedCI, next.Pull = true, code.Failures(), &pull
		}
		return next
	}, nil
}

// changesRequested revises Colony's own pull request. A review by anyone else, or of anyone else's, gets no answer: it was not addressed to Colony.
func (r request) changesRequested(ctx context.Context) (decision, error) {
	facts, err := r.GitHub.PullFacts(ctx, r.Repo, r.Number)
	if err != nil {
		return nil, err
	}
	if facts.Own && facts.Open {
		if allowed, err := r.GitHub.CanWrite(ctx, r.Repo, r.Sender); err != nil {
			return nil, err
		} else if allowed {
			return r.startOnPull(ctx, run.ReviseFlow, run.Request{Instruction: r.Text})
		}
	}
	return r.look(ctx)
}

// policy falls back on the defaults when the settings are wrong. Any run that then starts says what is wrong with them.
func (r request) policy() (run.Policy, error) {
	files, err := r.settings()
	if err != nil {
		return run.Policy{}, err
	}
	if policy, err := config.Parse(files...); err == nil {
		return policy, nil
	}
	return config.Parse()
}
