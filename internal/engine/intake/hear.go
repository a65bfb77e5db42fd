package intake

import (
	"context"
	"fmt"
	"slices"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
)

// hear gives a remark that is meant for Colony to the run that listens here, or else to a new one.
func (r request) hear(ctx context.Context, m run.Remark) (decision, error) {
	if r.OnPull {
		return r.hearOnPull(ctx, m)
	}
	latest, err := r.latestRun(ctx)
	if err != nil {
		return nil, err
	}
	pull, err := r.openPullOf(ctx, latest)
	switch {
	case err != nil:
		return nil, err
	case pull != nil:
		next := r.accept("")
		next.Events = Relay(run.Ref{Repo: r.Repo, Number: pull.Number}, true, r.key, m, r.Batch)
		return always(next), nil
	case latest != nil && !latest.State.Ended():
		return func(c store.Current) store.Next { return r.tellIssuesRun(c, m) }, nil
	}
	issue, err := r.GitHub.Issue(ctx, r.Repo, r.Number)
	if err != nil || !issue.Open() || !m.Addressed || m.Number == 0 {
		return r.unheard(m, isClosed), err
	}
	if refusal, err := r.textAsSeen(ctx, m); refusal != nil || err != nil {
		return refusal, err
	}
	r.Sender = m.Author
	task, err := r.snapshot(ctx)
	return func(c store.Current) store.Next { return r.converse(c, run.AskFlow, task, m) }, err
}

// unheard tells only somebody who has spoken to Colony by name.
func (r request) unheard(m run.Remark, why string) decision {
	if !m.Addressed && m.Number != 0 {
		return nil
	}
	return r.refuse("%s", why)
}

func (r request) tellIssuesRun(c store.Current, m run.Remark) store.Next {
	switch active := c.Active(); {
	case active == nil || active.Work.PullRequest != nil: // it has got further since
		return store.Next{Notices: r.accept("").Notices, Events: Relay(r.ref(), false, r.key, m, r.Batch)}
	case active.Listens() || (!m.Question && (active.AwaitsWords() || !m.Addressed)):
		return r.tell(*active, m)
	default:
		return r.decline("Colony cannot answer while its %s run is open here. `/colony status` says how that stands.",
			active.Flow)
	}
}

func (r request) tell(listener run.Run, m run.Remark) store.Next {
	move := listener.Hear(m)
	next := r.accept("", move)
	held := move.Run.State == run.Paused || move.Run.State == run.Blocked || move.Run.State == run.Backlogged
	if held && (m.Addressed || m.Question) && m.Number != 0 {
		next.Notices = append(next.Notices, run.Notice{
			Key:  fmt.Sprintf("%s-noted-%d", message.RunKey(listener), listener.Stops),
			Body: r.Messages.Noted(move.Run), Number: m.Number, Thread: m.Thread,
		})
	}
	return next
}

func (r request) hearOnPull(ctx context.Context, m run.Remark) (decision, error) {
	facts, err := r.pullFacts(ctx)
	if err != nil || !facts.Open {
		return r.unheard(m, "This pull request is closed."), err
	}
	if !facts.Own { // so its text may be an outsider's
		if refusal, err := r.textAsSeen(ctx, m); refusal != nil || err != nil {
			return refusal, err
		}
	}
	if r.Remark != nil && m.Number != 0 {
		r.Sender = m.Author
	}
	task, err := r.pullTask(ctx, facts)
	if task.Batch = r.Batch; m.Number == 0 {
		task.Via = m.Author
	}
	return func(c store.Current) store.Next {
		pull, moves := seen(c, facts), []run.Move(nil)
		if active := c.Active(); active != nil && active.Flow.Merges() && !active.Work.Writing {
			stop, _ := active.Cancel(m.Author, "The merge waits until Colony has read what was said.") // it has not ended
			pull, moves, c.Run = pull.MergePutOff(*active), []run.Move{stop}, &stop.Run
		}
		// No agent is trusted to tell "do not merge" from small talk.
		if (pull.MergeHead != "" && !m.Question) || (pull.Own && command.AsksToWait(m.Text)) {
			pull = pull.Held("A maintainer has spoken since it was to be merged.")
		}
		var next store.Next
		if listener := listenerIn(c); listener != nil {
			next = r.tell(*listener, m)
		} else {
			next = r.converse(c, run.ReviseFlow, task, m)
		}
		next.Moves, next.Pull = append(moves, next.Moves...), &pull
		return next
	}, err
}

// textAsSeen keeps a remark from standing behind a title or a body that its author cannot have seen.
func (r *request) textAsSeen(ctx context.Context, m run.Remark) (decision, error) {
	if r.Remark == nil {
		return r.ifEdited(ctx)
	}
	latest, err := r.latestRun(ctx) // for which it came too late
	if latest != nil {
		r.Saw = github.Snapshot{At: m.Seen.At, Title: latest.Request.Title, Body: latest.Request.Body}
	}
	return nil, err
}

// listenerIn returns the first of a pull request's runs whose builder will deal with a remark, or nil.
func listenerIn(c store.Current) *run.Run {
	if active := c.Active(); active != nil && active.Listens() {
		return active
	}
	if i := slices.IndexFunc(c.Queue, run.Run.Listens); i >= 0 {
		return &c.Queue[i]
	}
	return nil
}

func (r request) converse(c store.Current, flow run.Flow, task run.Request, m run.Remark) store.Next {
	return r.admitAs(c, flow, task, func(task run.Request) run.Move {
		return run.Converse(flow, task, m, time.Now().Add(r.Breaker.Backoff))
	})
}

// Relay has a remark that has been accepted heard on an issue or a pull request. from makes the event unique.
func Relay(to run.Ref, onPull bool, from string, m run.Remark, batch int64) []store.InboxEvent {
	return Events(github.Delivery{Signals: []github.Signal{{
		Kind: github.Said, Repo: to.Repo, Number: to.Number, OnPull: onPull, Source: from, Remark: &m, Batch: batch,
	}}})
}

// handOn has the remarks that a run has left heard again.
func handOn(change run.Ref, from run.Run, left []run.Remark) (events []store.InboxEvent) {
	for i, m := range left {
		events = append(events,
			Relay(change, from.Flow.OnPull(), fmt.Sprintf("%s-left-%d", message.RunKey(from), i), m, 0)...)
	}
	return events
}

// FollowUps is what a run's move leaves for intake: the remarks that came too late, and a build that was asked for.
func FollowUps(change run.Change, before, after run.Run) (events []store.InboxEvent) {
	events = handOn(change.Ref, after, after.Leftovers(before))
	if asked := after.Request; after.Work.BuildAsked && after.State == run.Done {
		seen := after.Work.Remarks[0].Seen
		events = append(events, Events(github.Delivery{Signals: []github.Signal{{
			Kind: github.Commanded, Command: command.Command{Verb: command.Build}, Repo: change.Repo, Number: change.Number,
			Sender: asked.Actor, Source: message.RunKey(after) + "-build",
			Saw: github.Snapshot{
				At: asked.At, Reporter: seen.Reporter, Title: asked.Title, Body: asked.Body, Comments: seen.Comments,
			},
		}}})...)
	}
	return events
}
