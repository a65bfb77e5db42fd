package run

import (
	"cmp"
	"time"

	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/vcs"
)

// Run is one piece of work on a change.
type Run struct {
	ID      int64
	Flow    Flow
	Request Request
	Policy  Policy // zero until prepare has finished
	Work    Work

	State  State
	Phase  Phase  // the phase under way, or the one at which the run stopped
	Cause  Cause  // why it is blocked or done
	Reason string // the same, or why it is in this phase, as a sentence; may quote an agent

	// Step advances whenever what an agent would be told changes. Within a step,
	// a finished agent call is reused instead of paid for again.
	Step      int
	Stops     int // how often it has left the queue; each stop is announced once
	Streak    Streak
	NotBefore time.Time
}

// State says who has the next move.
type State string

// The states of a run.
const (
	Queued     State = "queued"     // behind another run on the same change
	Backlogged State = "backlogged" // until its blockers have landed and its turn has come
	Running    State = "running"    // a job is queued or at work
	Waiting    State = "waiting"    // a job is queued for when an outage or a daily cap has passed
	Paused     State = "paused"     // by a person, or by a suspension
	Blocked    State = "blocked"    // until a person acts
	Done       State = "done"       // see Cause
	Cancelled  State = "cancelled"  // by a person or a newer run, or because what it was for has gone
)

// Scheduled reports whether a run in this state has a job.
func (s State) Scheduled() bool { return s == Running || s == Waiting }

// Ended reports whether a run in this state is over for good.
func (s State) Ended() bool { return s == Done || s == Cancelled }

// Move is a run after one transition, with the entry for its audit trail.
type Move struct {
	Run   Run
	Event string
	Actor string // empty for Colony itself

	// Reach is what an epic's move does to each run on its budget. One that refuses is left as it is.
	Reach func(Run) (Move, error)
}

// goOn is the move to whatever the run's work now calls for.
func (r Run) goOn(event, actor string) Move {
	r.proceed()
	return Move{Run: r, Event: event, Actor: actor}
}

// Start begins a run of the flow.
func Start(flow Flow, request Request) Move {
	r := Run{Flow: flow, Request: request}
	r.Work.Override = request.Override
	return r.goOn("started", request.Actor)
}

// Behind turns the start of a run into a wait for the change's earlier ones.
func (m Move) Behind() Move {
	m.Run.State, m.Run.Reason, m.Event = Queued, "Waiting for an earlier run on this change.", "queued"
	return m
}

// Begin starts a queued run whose turn has come.
func (r Run) Begin() Move { return r.goOn("started", "") }

// Account is the run whose cap this one's spending counts towards: itself, unless it is automatic or part of an epic.
func (r Run) Account() int64 { return cmp.Or(r.Request.Account, r.ID) }

// Prepared reports whether the run has its policy and base commit.
func (r Run) Prepared() bool { return r.Work.MergeBase != vcs.Commit{} }

// Budget is the policy's budget, as people have amended it for this run.
func (r Run) Budget() money.Budget {
	budget, grant := r.Policy.Budget, r.Work.Override
	if r.Underway() {
		budget.PerRun *= money.Amount(r.Shares())
		budget.MaxTokens *= r.Shares()
	}
	if grant.PerRun > 0 {
		budget.PerRun = grant.PerRun
	}
	if grant.LiftsCallCap {
		budget.PerCall = budget.PerRun
	}
	if grant.LiftsTokenCap {
		budget.MaxTokens = 0
	}
	return budget
}

// Label is the one state label that the run's issue should carry, if any.
func (r Run) Label() string {
	switch r.State {
	case Running:
		return LabelWorking
	case Queued, Backlogged, Waiting, Paused:
		return LabelWaiting
	case Blocked:
		return LabelNeedsHuman
	default:
		return ""
	}
}

// stop takes the run out of the queue.
func (r *Run) stop(state State, cause Cause, reason string) {
	r.State, r.Cause, r.Reason, r.NotBefore = state, cause, reason, time.Time{}
	r.Stops++
}
