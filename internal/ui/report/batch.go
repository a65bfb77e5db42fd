package report

import (
	"context"
	"slices"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
)

// Batch is what came of work that was left to run: a folder of specs, a queue or a loop.
type Batch struct {
	ID       int64        `json:"-"`
	Title    string       `json:"-"`
	Began    time.Time    `json:"-"`
	Stopped  string       `json:"stopped"` // why, if it was before the last task
	Spent    money.Amount `json:"spent_microdollars"`
	Reported bool         `json:"cost_is_the_agents_own_report"`
	Tasks    []Task       `json:"specs"`
	Next     []Advice     `json:"next"`
}

// Fate is what a batch made of a task.
type Fate string

// The fates.
const (
	Built      Fate = "built"
	DoneBefore Fate = "already done"
	Planned    Fate = "planned" // where the settings go no further
	Waiting    Fate = "waiting" // for a person's word
	TurnedDown Fate = "turned down"
	Stuck      Fate = "stuck"
	HeldUp     Fate = "held up"   // by a task that it depends on
	Begun      Fate = "half done" // and stopped by a limit or a person
	NotReached Fate = "not reached"
)

// Task is the story of one of a batch's.
type Task struct {
	Name    string           `json:"spec"`
	Fate    Fate             `json:"fate"`
	Commit  string           `json:"commit,omitempty"` // the last
	Run     int64            `json:"run,omitempty"`
	Cost    money.Amount     `json:"microdollars"`
	Detail  string           `json:"detail,omitempty"`
	Failing []evidence.Check `json:"failing,omitempty"`
	After   []string         `json:"waits_for,omitempty"` // names
	Commits []Commit         `json:"commits,omitempty"`
	Branch  string           `json:"branch,omitempty"`
	Link    string           `json:"link,omitempty"` // to its pull request, or else to its issue
	Next    []Advice         `json:"next,omitempty"`

	Of Detail `json:"-"` // zero while it has no run
}

// Commit is one that a task has made.
type Commit struct {
	SHA     string `json:"sha"`
	Subject string `json:"subject"`
}

// Advice is one way to go on.
type Advice struct {
	To      string `json:"to"`      // what it achieves
	Command string `json:"command"` // empty where the words say it all
}

// TaskOf tells how a run stands.
func TaskOf(name string, d Detail) Task {
	r := d.Entry.Run
	t := Task{Name: name, Run: d.ID, Cost: d.Cost, Detail: d.Reason, Of: d}
	switch {
	case r.Work.Delivered:
		pull := r.Work.PullRequest
		t.Fate, t.Commit, t.Branch, t.Detail = Built, pull.Head, pull.OnCheckout(), ""
	case r.Cause == run.PlanOnly:
		t.Fate = Planned
	case r.Cause == run.Unapproved || r.Cause == run.AwaitingApproval || r.Cause == run.DeliveryOff:
		t.Fate = Waiting
	case r.State == run.Cancelled && r.Work.BlockedBy == run.AwaitingApproval:
		t.Fate, t.Detail = TurnedDown, ""
	case r.State == run.Backlogged || (r.State == run.Paused && r.Work.InBacklog):
		t.Fate, t.Detail = NotReached, ""
	case r.State == run.Paused:
		t.Fate, t.Detail = Begun, ""
	case r.State.Scheduled():
		t.Fate = Begun
	default:
		t.Fate, t.Failing = Stuck, r.Failing()
	}
	return t
}

// Caveats are what a person should know of work that was built.
func (t Task) Caveats() []string {
	if t.Fate != Built {
		return nil
	}
	return t.Of.Entry.Run.Caveats()
}

// With lists the tasks that have any of some fates.
func (b Batch) With(fates ...Fate) []Task {
	return collect.Filter(b.Tasks, func(t Task) bool { return slices.Contains(fates, t.Fate) })
}

// Behind names the tasks that wait for one.
func (b Batch) Behind(t Task) []string {
	waiting := collect.Filter(b.Tasks, func(other Task) bool { return slices.Contains(other.After, t.Name) })
	return collect.Texts(waiting, func(other Task) string { return other.Name })
}

// Batch tells of a queue or a loop: of its builds, and of those that it has left for later.
func (r Reader) Batch(ctx context.Context, limits backlog.Batch) (Batch, error) {
	b := Batch{ID: limits.ID, Spent: limits.Spent}
	if limits.Ended != backlog.Finished && limits.Ended != backlog.OutOfIdeas {
		b.Stopped = "it " + string(limits.Ended)
	}
	ids, err := r.tasksOf(ctx, limits)
	if err != nil {
		return b, err
	}
	for _, id := range ids {
		d, err := r.Run(ctx, id)
		if err != nil {
			return b, err
		}
		t := TaskOf(d.Title, d)
		if d.Cause == run.OverBudget && limits.Ended == backlog.OutOfMoney {
			t.Fate, t.Failing = Begun, nil
		}
		b.Tasks, b.Reported = append(b.Tasks, t), b.Reported || d.Reported
	}
	return b, nil
}

func (r Reader) tasksOf(ctx context.Context, b backlog.Batch) (runIDs []int64, _ error) {
	entries, err := r.Store.BatchRuns(ctx, b.ID)
	if err != nil {
		return nil, err
	}
	for _, e := range entries {
		if proposal := backlog.FromProposal(e.Run); proposal != nil { // its build need not be in the batch
			trace, err := r.Store.Trace(ctx, proposal.Key)
			if err != nil {
				return nil, err
			} else if trace != nil && trace.Run != nil && trace.Run.Request.Batch != b.ID {
				runIDs = append(runIDs, trace.Run.ID)
			}
		} else if e.Run.Cause != run.NothingToDo {
			runIDs = append(runIDs, e.Run.ID)
		}
	}
	if b.Kind != backlog.Queue {
		return runIDs, nil
	}
	unfinished, err := r.Store.Unfinished(ctx, b.RepoID)
	for _, e := range unfinished {
		if e.Run.Request.OnHold {
			runIDs = append(runIDs, e.Run.ID)
		}
	}
	return runIDs, err
}
