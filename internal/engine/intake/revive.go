package intake

import (
	"context"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
)

// revive answers retry or deliver on a cancelled run, whose work is paid for.
// Where that work no longer fits what is asked, a retry starts a new run.
func (r request) revive(ctx context.Context, cancelled run.Run) (decision, error) {
	if open, err := r.GitHub.IsOpen(ctx, r.Repo, r.Number); err != nil || !open {
		return r.refuse(isClosed), err
	}
	task, outdated, err := r.taskSince(ctx, cancelled)
	if err != nil {
		return nil, err
	}
	deliver := r.Command.Verb == command.Deliver
	var restart decision
	if !deliver {
		if restart, err = r.start(ctx, cancelled.Flow, cancelled.Request); err != nil {
			return nil, err
		}
	}
	return func(c store.Current) store.Next {
		if c.Pruned {
			outdated = "The run's work is no longer kept."
		}
		switch {
		case c.Run.ID != cancelled.ID || !c.Run.Revivable():
			return r.control(c)
		case outdated != "" && deliver:
			return r.decline("%s %s starts a new run.", outdated, r.Messages.Text.Code(command.Again(cancelled), 400))
		case outdated != "":
			return restart(c)
		}
		revived := *c.Run
		if revived.Request = task; !r.OnPull && c.Epic == nil {
			revived.Request.Account = 0
		}
		at := r.Saw.At
		if at.IsZero() {
			at = r.received
		}
		move, err := revived.Revive(r.Sender, at, deliver)
		if err != nil {
			return r.decline("%s", err)
		}
		next := r.accept("", move)
		if revived.Flow == run.FixCIFlow && c.Pull != nil { // cancelling withdrew that too
			next.Pull = new(*c.Pull)
			next.Pull.FixCI, next.Pull.CIFailed = true, true
		}
		return next
	}, nil
}

// taskSince returns a cancelled run's request with the comments that there are now, or says why its work is outdated.
func (r request) taskSince(ctx context.Context, cancelled run.Run) (task run.Request, outdated string, err error) {
	task = cancelled.Request
	if cancelled.Flow.OnPull() {
		facts, err := r.pullFacts(ctx)
		if facts.Head != cancelled.Work.Start.SHA || facts.Base != cancelled.Work.BaseBranch {
			outdated = "The pull request has changed since the run began."
		}
		return task, outdated, err
	}
	now, err := r.snapshot(ctx)
	if err != nil || r.Shown != nil { // a button repeats the task that its page shows
		return task, "", err
	}
	if task.Comments, task.Withheld = now.Comments, now.Withheld; now.Text() == task.Text() {
		return task, "", nil
	}
	// An issue that Colony filed never had quite the run's text.
	edited, err := r.GitHub.EditedSince(ctx, r.Repo, r.Number, task.At)
	if edited {
		outdated = "The issue has been edited since the run began."
	}
	return task, outdated, err
}
