package local

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/ui/report"
)

// Runs are a checkout's, for a person to start and steer. They go on in whichever command has the session.
type Runs struct {
	Checkout
	Store  *store.Store
	GitHub *Origin // nil unless the command needs it
}

// Reader reports on the checkout's runs.
func (b Runs) Reader() report.Reader {
	return report.Reader{Store: b.Store, Scope: store.Everything}
}

// Begin starts a run, in place of any that the same issue or pull request has.
func (b Runs) Begin(ctx context.Context, repo run.Repo, flow run.Flow, request run.Request) (id int64, err error) {
	number := request.Number
	if number == 0 {
		if number, err = b.Store.NextLocalNumber(ctx); err != nil {
			return 0, err
		}
	}
	request.Actor, request.At = You, time.Now()
	err = b.Store.Transition(ctx, store.ByTerminal(run.Ref{Repo: repo, Number: number}),
		func(c store.Current) (next store.Next) {
			if active := c.Active(); active != nil {
				superseded, _ := active.Cancel(You, "A new run took its place.") // only a run that has ended refuses
				next.Moves = []run.Move{superseded}
			}
			next.Moves = append(next.Moves, run.Start(flow, request))
			return next
		})
	if err != nil {
		return 0, err
	}
	begun, err := b.Store.LatestRun(ctx, repo.ID, number)
	return cmp.Or(begun, &run.Run{}).ID, err
}

// Cancel ends a run for good.
func (b Runs) Cancel(ctx context.Context, id int64, reason string) error {
	return b.Store.Control(ctx, id, func(r run.Run, _ money.Amount) (run.Move, error) { return r.Cancel(You, reason) })
}

// Resumption is what a person gives a stopped run. With none of it, the run is resumed, approved or tried again.
type Resumption struct {
	Answer, Waiver string
	Budget         money.Amount
	Deliver        bool
	Until          run.Phase
}

// Resume lets a run go on.
func (b Runs) Resume(ctx context.Context, id int64, given Resumption) error {
	stopped, err := b.Store.Run(ctx, id)
	if err != nil {
		return err
	}
	if err := b.checkOrder(ctx, stopped, given); err != nil {
		return err
	}
	base := b.newerBase(ctx, stopped)
	return b.Store.Control(ctx, id, func(r run.Run, spent money.Amount) (run.Move, error) {
		if r.Request.Checkout().Trailer != "" { // its batch is over, and so are that batch's limits
			r.Request.Batch = 0
		}
		if here := r.Request.Checkout(); given.Until != "" {
			here.Until, r.Request.Local = given.Until, &here
		}
		move, err := given.apply(r, spent)
		if base != "" {
			move = move.Onto(base)
		}
		return move.InTurn(), err
	})
}

// checkOrder refuses to pause after a phase that is over, or to build a spec before those that it depends on.
func (b Runs) checkOrder(ctx context.Context, r run.Run, given Resumption) error {
	if given.Until != "" && r.State == run.Paused && r.IsPast(given.Until) {
		return fault.Refusal(fmt.Sprintf("The run is past %s, and at %s.", given.Until, r.Phase))
	}
	here := r.Request.Checkout()
	if len(here.After) == 0 || r.Cause != run.Unapproved || given.Answer != "" {
		return nil
	}
	tips := []string{"HEAD"}
	if b.hasBranch(ctx, here.Onto) {
		tips = append(tips, "refs/heads/"+here.Onto)
	}
	done, err := b.specsDone(ctx, tips...)
	for _, spec := range here.After {
		if done[spec] == "" && err == nil {
			return fault.Refusal("It depends on " + spec + ", which is not built yet.")
		}
	}
	return err
}

func (given Resumption) apply(r run.Run, spent money.Amount) (run.Move, error) {
	switch {
	case given.Budget > 0:
		move, err := r.SetBudget(You, given.Budget, spent)
		if err != nil || move.Run.State != run.Paused {
			return move, err
		}
		return move.Run.Resume(You)
	case given.Answer != "":
		return r.Answer(remark(given.Answer))
	case given.Waiver != "":
		return r.Waive(You, given.Waiver)
	case given.Deliver || r.Cause == run.DeliveryOff:
		return r.DeliverAsIs(You)
	case r.Cause == run.Unapproved:
		return r.Approve(You)
	case r.Cause == run.AwaitingApproval || r.Request.OnHold:
		r.Request.AwaitingApproval, r.Request.OnHold = false, false
		return r.ApproveRequest(r.Request), nil
	}
	return r.Retry(You)
}

// Pause stops a run until it is resumed.
func (b Runs) Pause(ctx context.Context, id int64) error {
	return b.Store.Control(ctx, id, func(r run.Run, _ money.Amount) (run.Move, error) { return r.Pause(You) })
}

func remark(text string) run.Remark {
	return run.Remark{
		Key: "terminal-" + rand.Text(), Author: You, Text: text, Addressed: true, Question: command.IsQuestion(text),
		At: time.Now(),
	}
}

// Say gives a message to a run that is at work.
func (b Runs) Say(ctx context.Context, id int64, text string) error {
	return b.Store.Control(ctx, id, func(r run.Run, _ money.Amount) (run.Move, error) {
		if !r.Listens() || r.Phase == run.DeliverPhase {
			return run.Move{}, fault.Refusal("This run has no builder at work to read that.")
		}
		return r.Hear(remark(text)), nil
	})
}
