package intake

import (
	"cmp"
	"context"
	"strings"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/markup"
)

// startOnPull starts a run on a pull request for an authorised sender.
func (r request) startOnPull(ctx context.Context, flow run.Flow, options run.Request) (decision, error) {
	facts, err := r.pullFacts(ctx)
	switch {
	case err != nil:
		return nil, err
	case !facts.Open:
		return r.refuse("This pull request is closed."), nil
	case flow == run.MergeFlow:
		return r.merge(ctx, facts)
	case flow == run.FixCIFlow:
		return r.fixCI(ctx, facts)
	}
	task, err := r.pullTask(ctx, facts)
	task.Instruction = strings.TrimSpace(markup.Visible(options.Instruction))
	task.Fix, task.Decide = options.Fix, options.Decide
	return func(c store.Current) store.Next {
		next := r.admit(c, flow, task)
		next.Pull = new(seen(c, facts))
		return next
	}, err
}

// merge asks for the present head to be merged, and releases any hold.
func (r request) merge(ctx context.Context, facts pr.Facts) (decision, error) {
	if facts.HeadBy.After(r.Saw.At) { // a comment does not say which commit its writer saw, and can arrive late
		return r.refuse("The branch may have been pushed to since you asked. Check its latest commit, and ask again."), nil
	}
	task, err := r.pullTask(ctx, facts)
	task.Head, task.Base = facts.Head, facts.Base
	return func(c store.Current) store.Next {
		next := r.admit(c, run.MergeFlow, task)
		next.Pull = new(seen(c, facts).Released())
		return next
	}, err
}

func seen(c store.Current, facts pr.Facts) pr.State {
	return cmp.Or(c.Pull, &pr.State{}).Seen(facts, time.Now())
}

// pullTask is what the pull request is for: the issue that Colony built it from, or else its own text.
func (r request) pullTask(ctx context.Context, facts pr.Facts) (task run.Request, _ error) {
	pull, err := r.Store.Pull(ctx, r.Repo.ID, r.Number)
	if r.Saw.Title == "" { // a button's event has no text
		r.Saw = github.Snapshot{Title: facts.Title, Body: facts.Body}
	}
	if pull != nil && pull.Origin != 0 {
		var origin run.Run
		origin, err = r.Store.Run(ctx, pull.Origin)
		task = origin.Request.Background()
	} else if err == nil {
		task, err = r.snapshot(ctx)
	}
	task.Actor, task.At = r.Sender, time.Now()
	return task, err
}

// fixCI starts a run only if something is red. From then on Colony follows the pull request to green.
func (r request) fixCI(ctx context.Context, facts pr.Facts) (decision, error) {
	task, err := r.pullTask(ctx, facts)
	if err != nil {
		return nil, err
	}
	policy, err := r.policy()
	if err != nil {
		return nil, err
	}
	checks, err := r.GitHub.CI(ctx, r.Repo, facts.Head)
	if err != nil {
		return nil, err
	}
	code, unapproved, failed := checks.AboutCode(policy.CI), checks.In(ci.Unapproved), checks.In(ci.Failed)
	names := func(checks ci.Checks) string { return r.Messages.Text.Line(checks.Names(), 1000) }
	switch {
	case len(code.Culprits())+len(code.In(ci.Pending)) > 0:
	case len(unapproved) > 0:
		return r.refuse("CI waits for a maintainer to approve it: %s.", names(unapproved)), nil
	case len(failed) > 0:
		return r.refuse("No change to the code can fix the checks that have failed: %s.", names(failed)), nil
	case len(code) == 0:
		return r.refuse("No CI has reported on this commit, so there is nothing to fix."), nil
	case len(code.Unskipped()) == 0:
		return r.refuse("No CI has run on this commit. These were skipped: %s.", names(code)), nil
	default:
		return r.refuse("CI is green, so there is nothing to fix."), nil
	}

	return func(c store.Current) store.Next {
		pull := seen(c, facts)
		pull.FixCI, pull.CIFixes, pull.Actor = true, 0, r.Sender
		if len(code.Culprits()) == 0 {
			next := r.accept("CI is still running. If it fails, Colony will fix it.")
			pull.Asked, pull.Account, pull.Override = &task, 0, run.BudgetOverride{}
			next.Pull, next.ReconcileAt = &pull, time.Now()
			return next
		}
		next := r.admit(c, run.FixCIFlow, task)
		if len(next.Moves) > 0 {
			pull.CIFailed, pull.FailedCI, next.Pull = true, code.Failures(), &pull
		}
		return next
	}, nil
}

// changesRequested revises Colony's own pull request for someone with write access.
// Any other such review is only words.
func (r request) changesRequested(ctx context.Context) (decision, error) {
	facts, err := r.pullFacts(ctx)
	if err != nil {
		return nil, err
	}
	if facts.Own && facts.Open {
		if allowed, err := r.GitHub.CanWrite(ctx, r.Repo, r.Sender); err != nil {
			return nil, err
		} else if allowed {
			return r.revise(ctx)
		}
	} else if decide, err := r.said(ctx); decide != nil || err != nil {
		return decide, err
	}
	return r.reconcile(ctx)
}

// revise joins the run that the review's own comments have started, if they came first.
func (r request) revise(ctx context.Context) (decision, error) {
	start, err := r.startOnPull(ctx, run.ReviseFlow, run.Request{Instruction: r.Text})
	m := r.remark(r.Text)
	m.Review, m.Question = true, false
	return func(c store.Current) store.Next {
		if listener := listenerIn(c); listener != nil && listener.Request.Remarked {
			return r.tell(*listener, m)
		}
		return start(c)
	}, err
}
