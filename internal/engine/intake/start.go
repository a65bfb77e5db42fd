package intake

import (
	"strings"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
)

// These bound what a loop, or a script with someone's token, can spend on one change.
const maxIssueRunsPerHour, maxPullRunsPerHour = 6, 20

// admit starts a run, or queues it behind the change's running one. It takes the place of one that is blocked.
func (r request) admit(c store.Current, flow run.Flow, task run.Request) store.Next {
	return r.admitAs(c, flow, task, func(task run.Request) run.Move {
		if flow.UsesBacklog() {
			return run.Enqueue(flow, task)
		}
		return run.Start(flow, task)
	})
}

func (r request) admitAs(
	c store.Current, flow run.Flow, task run.Request, begin func(run.Request) run.Move,
) store.Next {
	limit := maxIssueRunsPerHour
	if r.OnPull {
		limit = maxPullRunsPerHour
	}
	active, twin := c.Active(), sameRequest(c, flow, task)
	blocked := active != nil && active.State == run.Blocked
	switch {
	case twin != nil && r.Kind == github.Labelled: // the status comment is its answer
		return store.Next{}
	case twin != nil:
		return r.decline("There already is a %s run, which is %s. To start again, `/colony cancel` first.", flow, twin.State)
	case active != nil && active.Underway():
		return r.decline("Colony is already building this issue's sub-issues. `/colony cancel` ends all of that work.")
	case c.RunsLastHour >= limit:
		return r.decline("There have been %d runs here in the last hour, which is the limit. Try again later.", limit)
	case blocked && (flow == run.LearnFlow || flow == run.OnboardFlow && active.Prepared() && active.Flow != flow):
		return r.decline("That would replace the stopped run here. Ask on another issue, or `/colony cancel` first.")
	}

	// The request of a stopped revision is not dropped with its run. It joins a new revision, or follows
	// any other run but a merge, by which a person accepts the pull request as it is.
	var moves, after []run.Move
	if blocked && active.Flow == run.ReviseFlow && !active.Work.Delivered {
		if flow == run.ReviseFlow {
			task.Instruction, task.Replaces = strings.TrimSpace(active.Unfulfilled()+"\n\n"+task.Instruction), active.ID
		} else if flow != run.MergeFlow {
			again := active.Request
			again.Instruction, again.Replaces, again.Remarked = active.Unfulfilled(), active.ID, false
			after = append(after, run.Start(run.ReviseFlow, again).Behind())
		}
	}
	start := begin(task)
	if len(c.Queue) > 0 || (active != nil && (!blocked || active.Work.Writing)) {
		start = start.Behind()
	}
	if blocked {
		superseded, _ := active.Cancel(r.Sender, "A new run took its place.") // a blocked run can always be cancelled
		moves = append(moves, superseded)
	}
	next := r.accept("", append(append(moves, start), after...)...)
	if blocked && r.OnPull && active.Flow != run.ReviseFlow {
		next.Events = handOn(r.ref(), *active, active.Work.Pending())
	}
	return next
}

// sameRequest finds a run that will do what is asked anyway. A revision that has begun has already read its threads.
func sameRequest(c store.Current, flow run.Flow, task run.Request) *run.Run {
	pending := c.Queue
	if active := c.Active(); active != nil && active.State != run.Blocked && flow != run.ReviseFlow {
		pending = append([]run.Run{*active}, pending...)
	}
	for _, other := range pending {
		asked := other.Request
		if other.Flow == flow && !asked.Remarked && asked.Instruction == task.Instruction &&
			asked.Fix == task.Fix && asked.Decide == task.Decide && asked.Head == task.Head && asked.Base == task.Base {
			return &other
		}
	}
	return nil
}

// cancelAll ends the change's active run and its queue.
func cancelAll(c store.Current, actor, reason string) (moves []run.Move) {
	runs := c.Queue
	if active := c.Active(); active != nil {
		runs = append([]run.Run{*active}, runs...)
	}
	for _, r := range runs {
		move, _ := r.Cancel(actor, reason) // only a run that has ended refuses
		moves = append(moves, move)
	}
	return moves
}
