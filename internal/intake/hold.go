package intake

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"colony.example/colony/internal/command"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/store"
)

// holding adds to a command that acts on a run what it means for the merge of an open pull request.
// Cancelling, or pausing where there is no run, holds that; resuming releases it.
func (r request) holding(decide decision) decision {
	return func(c store.Current) store.Next {
		next := decide(c)
		if c.Pull == nil || c.Pull.Outcome != run.StillOpen || (c.Run != nil && r.movedOn(*c.Run)) {
			return next
		}
		pull, answered := *cmp.Or(next.Pull, c.Pull), len(next.Moves) > 0
		switch verb := r.Command.Verb; {
		case (verb == command.Cancel || (verb == command.Pause && c.Active() == nil)) && (pull.Own || pull.Enqueued || pull.MergeHead != ""):
			if pull = pull.Held(r.Sender + " asked Colony not to merge this."); !answered {
				next, pull = r.accept(strings.TrimSpace(acceptance(next)+" "+pull.Hold)), pull.HoldTold()
			}
		case verb == command.Resume && pull.Hold != "":
			if pull = pull.Released(); !answered {
				next = r.accept("")
			}
		default:
			return next
		}
		next.Pull, next.LookAt = &pull, time.Now()
		return next
	}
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
	if err != nil || pull.Outcome != run.StillOpen || (!pull.WantsMerge(policy) && !pull.Enqueued) {
		return r.control, err
	}
	onPull := github.Signal{
		Kind: github.Commanded, Repo: r.Repo, Number: pull.Number, OnPull: true, Sender: r.Sender, Command: r.Command, Source: r.key,
	}
	err = r.Store.Receive(ctx, github.Delivery{Signals: []github.Signal{onPull}}.Letters())
	return func(c store.Current) store.Next {
		return r.accept(fmt.Sprintf("Colony will not merge #%d, which stays open.", pull.Number), cancelAll(c, r.Sender, "Cancelled by "+r.Sender+".")...)
	}, err
}
