package intake

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// controlAndHold adds to control what the command means for the merge of an open pull request.
// Cancelling, or pausing where there is no run, holds that; resuming releases it.
func (r request) controlAndHold(c store.Current) store.Next {
	next := r.control(c)
	if c.Pull == nil || c.Pull.Outcome != pr.StillOpen || (c.Run != nil && r.movedOn(*c.Run)) {
		return next
	}
	verb, pull, moved := r.Command.Verb, *cmp.Or(next.Pull, c.Pull), len(next.Moves) > 0
	holds := verb == command.Cancel || (verb == command.Pause && c.Active() == nil)
	switch {
	case holds && (pull.Own || pull.Enqueued || pull.MergeHead != ""):
		if pull = pull.Held(r.Sender + " asked Colony not to merge this."); !moved {
			next, pull = r.accept(strings.TrimSpace(acceptance(next)+" "+pull.Hold)), pull.HoldReported()
		}
	case verb == command.Resume && pull.Hold != "":
		if pull = pull.Released(); !moved {
			next = r.accept("")
		}
	default:
		return next
	}
	next.Pull, next.ReconcileAt = &pull, time.Now()
	return next
}

// withoutRun answers a command where there has been no run, as on a pull request that its build has yet to record.
func (r request) withoutRun(ctx context.Context) (decision, error) {
	if !r.OnPull || !controls[r.Command.Verb].holds {
		return r.controlAndHold, nil
	}
	facts, err := r.pullFacts(ctx)
	return func(c store.Current) store.Next {
		if c.Pull == nil && facts.Own && facts.Open {
			c.Pull = new(seen(c, facts))
		}
		return r.controlAndHold(c)
	}, err
}

// acceptance is the reply to a command that was carried out.
func acceptance(next store.Next) string {
	if len(next.Notices) > 0 && next.Notices[0].Reaction == run.Accepted {
		return next.Notices[0].Body
	}
	return ""
}

// cancelDelivered is cancelling on an issue whose build has opened a pull request. The command goes on to that, too.
func (r request) cancelDelivered(ctx context.Context, build run.Run) (decision, error) {
	pull, err := r.Store.Pull(ctx, r.Repo.ID, build.Work.PullRequest.Number)
	if err != nil || pull == nil {
		return r.control, err
	}
	policy, err := r.policy()
	latest, failed := r.Store.LatestRun(ctx, r.Repo.ID, pull.Number)
	idle := !pull.WantsMerge(policy) && !pull.Enqueued && (latest == nil || latest.State.Ended())
	if err = cmp.Or(err, failed); err != nil || pull.Outcome != pr.StillOpen || idle {
		return r.control, err
	}
	onPull := github.Signal{
		Kind: github.Commanded, Repo: r.Repo, Number: pull.Number, OnPull: true,
		Sender: r.Sender, Command: r.Command, Source: r.key,
	}
	err = r.Store.Receive(ctx, Events(github.Delivery{Signals: []github.Signal{onPull}}))
	return func(c store.Current) store.Next {
		reply := fmt.Sprintf("Colony will not merge #%d, which stays open.", pull.Number)
		return r.accept(reply, cancelAll(c, r.Sender, cancelledBy(r.Sender))...)
	}, err
}
