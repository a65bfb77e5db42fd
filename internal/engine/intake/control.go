package intake

import (
	"context"
	"fmt"
	"slices"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/outbox"
	"colony.example/colony/internal/text/markup"
)

// control acts on the change's run at once, whatever that run is doing.
func (r request) control(c store.Current) store.Next {
	verb := r.Command.Verb
	switch {
	case c.Run != nil && r.movedOn(*c.Run):
		return r.decline("The run has moved on since that page was shown, so nothing was done.")
	case verb == command.Cancel && c.Pull != nil && (c.Pull.FixCI || c.Pull.MergeHead != "" || len(c.Queue) > 0):
		return r.withdraw(c)
	case verb == command.Status && (c.Run != nil || c.Pull != nil):
		return r.accept(r.Messages.Summary(outbox.Publication{
			Change: c.Change, Run: c.Run, Pull: c.Pull, Others: c.Queue, Wait: c.Wait,
			Report: run.Report{Spent: c.Spent, Epic: c.Epic},
		}))
	case c.Run == nil && r.OnPull:
		return r.decline("This pull request has no run. `/colony help` lists the commands that start one.")
	case c.Run == nil:
		return r.decline("This issue has no run. `/colony build` starts one.")
	case verb == command.Budget && c.Epic != nil && !c.Epic.State.Ended() && c.Run.Account() == c.Epic.ID:
		return r.decline(fmt.Sprintf("One budget covers all of the epic. Set it on #%d.", c.Epic.Request.Number))
	case (verb == command.Waive || verb == command.Approve) && r.Shown == nil && c.Run.State == run.Blocked && (c.Announced.IsZero() || c.Announced.After(r.received)):
		return r.decline("Colony had not yet shown what that would allow. Read it, and ask again.")
	}
	move, err := r.move(*c.Run, c.Spent)
	if err != nil {
		return r.decline(err.Error() + " `/colony status` says what can be done.")
	}
	next := r.accept(caution(move), move)
	next.Excuse = verb == command.Retry && (c.Run.Cause == run.Stranded || c.Run.State == run.Backlogged)
	return next
}

// caution is the reply to a pause or a cancellation that has to wait.
func caution(move run.Move) string {
	if !move.Run.Stopping() {
		return ""
	}
	return "Colony is writing to GitHub, and stops as soon as it safely can. The status comment will say what got there."
}

func (r request) movedOn(current run.Run) bool {
	return r.Shown != nil && *r.Shown != github.Shown{Run: current.ID, Stops: current.Stops}
}

// withdraw cancels the active run, those queued behind it, and what Colony was asked to do later.
func (r request) withdraw(c store.Current) store.Next {
	next := r.accept("Colony will no longer merge this, or fix its CI, as it had been asked to.")
	if moves := cancelAll(c, r.Sender, "Cancelled by "+r.Sender+"."); len(moves) > 0 {
		next = r.accept(caution(moves[0]), moves...)
	}
	pull := *c.Pull
	pull.FixCI, pull.CIFailed, pull.MergeHead = false, false, ""
	next.Pull = &pull
	return next
}

func (r request) move(current run.Run, spent money.Amount) (run.Move, error) {
	switch text := markup.Visible(r.Command.Text); r.Command.Verb {
	case command.Pause:
		return current.Pause(r.Sender)
	case command.Resume:
		return current.Resume(r.Sender)
	case command.Cancel:
		return current.Cancel(r.Sender, "Cancelled by "+r.Sender+".")
	case command.Retry:
		return current.Retry(r.Sender)
	case command.Answer:
		return current.Answer(r.Sender, text)
	case command.Approve:
		return current.Approve(r.Sender)
	case command.Deliver:
		return current.Salvage(r.Sender)
	case command.Waive:
		return current.Waive(r.Sender, text)
	case command.Budget:
		return current.SetBudget(r.Sender, r.Command.Amount, spent)
	default:
		return run.Move{}, run.Refusal("That command does not act on a run.")
	}
}

// lessons lists the repository's lessons and decisions, or forgets one.
func (r request) lessons(ctx context.Context) (decision, error) {
	lessons, err := r.Store.Memories(ctx, r.Repo.ID, run.Lesson)
	if err != nil {
		return nil, err
	}
	decisions, err := r.Store.Memories(ctx, r.Repo.ID, run.PastVerdict)
	if err != nil || r.Command.Verb == command.Lessons {
		return always(r.accept(r.Messages.Lessons(slices.Concat(lessons, decisions)))), err
	}
	id := r.Command.Lesson
	var next store.Next
	switch meant := func(m run.Memory) bool { return m.ID == id }; {
	case slices.ContainsFunc(lessons, meant):
		next = r.accept(fmt.Sprintf("Lesson %d is deleted, and will not be learnt again.", id))
	case slices.ContainsFunc(decisions, meant):
		next = r.accept(fmt.Sprintf("Decision %d is deleted.", id))
	default:
		return always(r.decline(fmt.Sprintf("This repository has no lesson %d. `/colony lessons` lists them.", id))), nil
	}
	next.Forget = id
	return always(next), nil
}
