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
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/outbox"
	"colony.example/colony/internal/run/pr"
)

// An order is a command as a run takes it.
type order struct {
	Run           run.Run
	actor         string
	words         run.Remark
	amount, spent money.Amount
}

// controls defines the commands that act on a run.
var controls = map[command.Verb]struct {
	move    func(order) (run.Move, error)
	allows  bool // what the run has stopped for, which GitHub must therefore have shown first
	revives bool // a cancelled run
	holds   bool // a pull request's merge
}{
	command.Pause: {move: func(o order) (run.Move, error) { return o.Run.Pause(o.actor) }, holds: true},
	command.Cancel: {move: func(o order) (run.Move, error) { return o.Run.Cancel(o.actor, cancelledBy(o.actor)) },
		holds: true},
	command.Resume:  {move: func(o order) (run.Move, error) { return o.Run.Resume(o.actor) }},
	command.Retry:   {move: func(o order) (run.Move, error) { return o.Run.Retry(o.actor) }, revives: true},
	command.Deliver: {move: func(o order) (run.Move, error) { return o.Run.DeliverAsIs(o.actor) }, revives: true},
	command.Approve: {move: func(o order) (run.Move, error) { return o.Run.Approve(o.actor) }, allows: true},
	command.Waive:   {move: func(o order) (run.Move, error) { return o.Run.Waive(o.actor, o.words.Text) }, allows: true},
	command.Answer:  {move: func(o order) (run.Move, error) { return o.Run.Answer(o.words) }},
	command.Budget:  {move: func(o order) (run.Move, error) { return o.Run.SetBudget(o.actor, o.amount, o.spent) }},
}

func cancelledBy(actor string) string { return "Cancelled by " + actor + "." }

// control acts on the change's run at once, whatever that run is doing.
func (r request) control(c store.Current) store.Next {
	verb := r.Command.Verb
	control, known := controls[verb]
	unseen := r.Shown == nil && (c.Announced.IsZero() || c.Announced.After(r.received))
	switch {
	case c.Run != nil && r.movedOn(*c.Run):
		return r.decline("The run has moved on since that page was shown, so nothing was done.")
	case verb == command.Cancel && c.Pull != nil && (c.Pull.FixCI || c.Pull.MergeHead != "" || len(c.Queue) > 0):
		return r.withdraw(c)
	case verb == command.Status && (c.Run != nil || c.Pull != nil):
		return r.accept(r.Messages.Summary(publication(c)))
	case c.Run == nil && r.OnPull:
		return r.decline("This pull request has no run. `/colony help` lists the commands that start one.")
	case c.Run == nil:
		return r.decline("This issue has no run. `/colony build` starts one.")
	case verb == command.Budget && c.Epic != nil && !c.Epic.State.Ended() && c.Run.Account() == c.Epic.ID:
		return r.decline("One budget covers all of the sub-issues. Set it on #%d.", c.Epic.Request.Number)
	case !known:
		return r.decline("That command does not act on a run. `/colony status` says what can be done.")
	case control.allows && unseen && c.Run.State == run.Blocked:
		return r.decline("Colony had not yet shown what that would allow. Read its latest comment, and ask again.")
	}
	move, err := control.move(order{*c.Run, r.Sender, r.remark(r.Command.Text), r.Command.Amount, c.Spent})
	if err != nil {
		return r.decline("%s `/colony status` says what can be done.", err)
	}
	next := r.accept(stillStopping(move), move)
	next.Excuse = verb == command.Retry && (c.Run.Cause == run.Stranded || c.Run.State == run.Backlogged)
	return next
}

func publication(c store.Current) outbox.Publication {
	return outbox.Publication{
		Change: c.Change, Run: c.Run, Pull: c.Pull, Others: c.Queue, Wait: c.Wait, Opened: c.Opened,
		Report: run.Report{Spent: c.Spent, Epic: c.Epic},
	}
}

// statusOfPull also tells of the build that opened the pull request, if one did.
func (r request) statusOfPull(ctx context.Context) (decision, error) {
	pull, err := r.Store.Pull(ctx, r.Repo.ID, r.Number)
	if err != nil || pull == nil || pull.Origin == 0 {
		return r.control, err
	}
	build, err := r.Store.Run(ctx, pull.Origin)
	if err != nil {
		return nil, err
	}
	report, err := r.Store.Report(ctx, build)
	return func(c store.Current) store.Next {
		return r.accept(r.Messages.Origin(build, report) + "\n\n" + r.Messages.Summary(publication(c)))
	}, err
}

// stillStopping is the reply to a pause or a cancellation that has to wait.
func stillStopping(move run.Move) string {
	if !move.Run.Stopping() {
		return ""
	}
	return "Colony is writing to GitHub, and stops as soon as it safely can. " +
		"The status comment will say what was written."
}

func (r request) movedOn(current run.Run) bool {
	return r.Shown != nil && *r.Shown != github.Shown{Run: current.ID, Stops: current.Stops}
}

// withdraw cancels the active run, those queued behind it, and what Colony was asked to do later.
func (r request) withdraw(c store.Current) store.Next {
	next := r.accept("Colony will no longer merge this, or fix its CI, as it had been asked to.")
	if moves := cancelAll(c, r.Sender, cancelledBy(r.Sender)); len(moves) > 0 {
		next = r.accept(stillStopping(moves[0]), moves...)
	}
	pull := *c.Pull
	pull.FixCI, pull.CIFailed, pull.MergeHead = false, false, ""
	next.Pull = &pull
	return next
}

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
