package report

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/markup"
)

// Row is one run in a list. Its texts may be a user's or an agent's.
type Row struct {
	ID       int64        `json:"id"`
	RepoID   int64        `json:"-"`
	Repo     string       `json:"repository"`
	Number   int          `json:"number"` // zero where there is no issue or pull request
	Title    string       `json:"title"`
	Flow     run.Flow     `json:"flow"`
	State    run.State    `json:"state"`
	Phase    run.Phase    `json:"phase"`
	Cause    run.Cause    `json:"cause"`
	Failed   bool         `json:"failed"`
	Result   run.Result   `json:"result"`
	Outcome  pr.Outcome   `json:"pr_outcome,omitempty"`
	Headline string       `json:"headline"`
	Reason   string       `json:"reason"`
	Asker    string       `json:"asker"`
	Cost     money.Amount `json:"microdollars"`
	Created  time.Time    `json:"created"`
	Updated  time.Time    `json:"updated"`
}

func rowOf(l store.Listed) Row {
	r := l.Run
	row := Row{
		ID: r.ID, RepoID: l.Change.Repo.ID, Repo: l.Change.Repo.String(), Number: max(l.Change.Number, 0),
		Title: cmp.Or(r.Request.Title, "What to build next"),
		Flow:  r.Flow, State: r.State, Phase: r.Phase, Cause: r.Cause, Failed: r.Failed(), Headline: message.Headline(r),
		Reason: r.Reason, Result: r.Result(),
		Asker: r.Request.Asker(), Cost: l.Cost, Created: l.Created, Updated: l.Updated,
	}
	if row.Result == run.Flawed {
		row.Reason = "It is not ready. " + strings.Join(r.Caveats(), " ")
	}
	if l.Outcome != pr.StillOpen && r.State.Ended() {
		row.Outcome, row.Reason = l.Outcome, fmt.Sprintf("The pull request was %s.", l.Outcome)
	}
	if r.State == run.Backlogged {
		row.Reason = message.WaitsFor(l.Change, r, l.Wait)
	}
	return row
}

// Subject names the repository, and the issue or pull request if there is one.
func (r Row) Subject() string {
	if r.Number == 0 {
		return r.Repo
	}
	return fmt.Sprintf("%s#%d", r.Repo, r.Number)
}

// Label is the state in a word or two.
func (r Row) Label() string {
	if r.State == run.Running {
		return string(r.Phase)
	} else if r.Result == run.Flawed && r.Outcome == pr.StillOpen {
		return "not ready"
	}
	return cmp.Or(string(r.Outcome), r.Cause.Label(), string(r.State))
}

func (r Reader) list(ctx context.Context, f store.Filter) ([]Row, error) {
	listed, err := r.Store.List(ctx, f)
	if err != nil {
		return nil, err
	}
	return r.rows(ctx, listed)
}

func (r Reader) rows(ctx context.Context, listed []store.Listed) ([]Row, error) {
	rows := each(listed, rowOf)
	var reasons []*string
	for i := range rows {
		reasons = append(reasons, &rows[i].Reason)
	}
	return rows, r.conceal(ctx, reasons...)
}

// Related lists the other runs on a run's issue and its pull request, and its epic, oldest first.
func (r Reader) Related(ctx context.Context, d Detail) ([]Row, error) {
	listed, err := r.Store.Related(ctx, d.Entry)
	if err != nil {
		return nil, err
	}
	return r.rows(ctx, slices.DeleteFunc(listed, func(l store.Listed) bool { return l.Run.ID == d.ID }))
}

// Group is the first of the runs that stand alike.
type Group struct {
	Name  string `json:"-"`
	Title string `json:"-"`
	Count int    `json:"count"`
	Runs  []Row  `json:"runs"`

	states []run.State
}

// More is how many are left out.
func (g Group) More() int { return g.Count - len(g.Runs) }

// Status is what is going on now.
type Status struct {
	NeedsPerson Group `json:"needs_a_person"`
	Running     Group `json:"running"`
	Queued      Group `json:"queued"`
	Ended       Group `json:"ended"` // only the last few are counted
}

// NoStatus has the groups, with no runs in them.
func NoStatus() Status {
	return Status{
		NeedsPerson: Group{Name: "stopped", Title: "Needs a person", states: []run.State{run.Blocked, run.Paused}},
		Running:     Group{Name: "running", Title: "Running", states: []run.State{run.Running, run.Waiting}},
		Queued:      Group{Name: "queued", Title: "Queued", states: []run.State{run.Queued, run.Backlogged}},
		Ended:       Group{Name: "ended", Title: "Ended", states: []run.State{run.Done, run.Cancelled}},
	}
}

// Groups lists them, the most pressing first.
func (s Status) Groups() []Group { return []Group{s.NeedsPerson, s.Running, s.Queued, s.Ended} }

// IsEmpty reports whether there are no runs at all.
func (s Status) IsEmpty() bool {
	return !slices.ContainsFunc(s.Groups(), func(g Group) bool { return g.Count > 0 })
}

// StatesOf returns the states of the group with a name, or none.
func StatesOf(name string) []run.State {
	for _, g := range NoStatus().Groups() {
		if g.Name == name {
			return g.states
		}
	}
	return nil
}

// MostStopped is more runs than a team would leave waiting, so that none hides.
const MostStopped = 300

// Status lists the runs that need a person, questions and approvals first, and at most so many of each other group.
func (r Reader) Status(ctx context.Context, most int) (s Status, err error) {
	s = NoStatus()
	for _, g := range []*Group{&s.NeedsPerson, &s.Running, &s.Queued} {
		f := store.Filter{Scope: r.Scope, States: g.states, Limit: most}
		if g == &s.NeedsPerson {
			f.Order, f.Limit = store.QuestionsFirst, MostStopped
		}
		if g.Runs, err = r.list(ctx, f); err != nil {
			return s, err
		}
		if g.Count, err = r.Store.Count(ctx, f); err != nil {
			return s, err
		}
	}
	s.Ended.Runs, err = r.list(ctx,
		store.Filter{Scope: r.Scope, States: s.Ended.states, Order: store.LatestFirst, Limit: 5})
	s.Ended.Count = len(s.Ended.Runs)
	return s, err
}

// Tables is the status for a terminal.
func (s Status) Tables() []Table {
	return each(s.Groups(), func(g Group) Table {
		t := newTable(g.Title, "Run", "Where", "Flow", "Stands", "Cost", "Title")
		if g.More() > 0 {
			t.Title += fmt.Sprintf(" (%d of %d)", len(g.Runs), g.Count)
		}
		for _, r := range g.Runs {
			t.add(fmt.Sprint(r.ID), text(r.Subject()), text(r.Flow), text(r.Label()), moneyCell(&r.Cost),
				text(markup.Cut(r.Title, 60)))
		}
		return t
	})
}
