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
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// Detail is all about one run, but for its long texts.
type Detail struct {
	Row
	Request   run.Request        `json:"request"`
	Work      run.Work           `json:"work"`
	Checks    []evidence.Check   `json:"checks"`
	Spent     money.Amount       `json:"spent_towards_cap_microdollars"`
	Cap       money.Amount       `json:"cap_microdollars"`
	Reported  bool               `json:"cost_is_the_agents_own_report"`
	CacheHits *Rate              `json:"cache_hit_rate"`
	Steps     []Step             `json:"steps"`
	Calls     []store.CallRecord `json:"calls"`
	Events    []store.Event      `json:"events"`
	Logs      []string           `json:"logs"`

	Doing string                 `json:"-"` // the long step that the phase is at
	Entry store.Entry            `json:"-"`
	Spend []run.Spend            `json:"-"`
	Parts []backlog.PartProgress `json:"-"`
}

// Step is one attempt at a phase.
type Step struct {
	Phase   run.Phase `json:"phase"`
	Began   time.Time `json:"began"`
	Took    Seconds   `json:"seconds"`
	Failed  bool      `json:"failed"`
	Current bool      `json:"current"`
	// SentBack is what it found, if it turned the work or the plan down.
	SentBack string `json:"sent_back,omitempty"`
}

// Run returns a run's detail. For one outside the scope it returns store.ErrNoRun, as for one that does not exist.
func (r Reader) Run(ctx context.Context, id int64) (d Detail, err error) {
	listed, err := r.Store.Listed(ctx, id)
	if err != nil {
		return d, err
	}
	if !r.Scope.Has(listed.Change.Repo.ID) {
		return d, store.ErrNoRun
	}
	report, err := r.Store.Report(ctx, listed.Run)
	if err != nil {
		return d, err
	}
	total := run.TotalSpend(report.Spend)
	d = Detail{
		Row: rowOf(listed), Entry: listed.Entry, Request: listed.Run.Request, Work: listed.Run.Work,
		Checks: each(listed.Run.Work.Checks(), withoutNull),
		Spend:  report.Spend, Spent: report.Spent, Cap: cmp.Or(report.Epic, &listed.Run).Budget().PerRun,
		Reported: total.Reported, CacheHits: rate(total.Cached, total.Sent),
	}
	if d.Events, err = r.Store.Events(ctx, id); err != nil {
		return d, err
	}
	reasons := []*string{&d.Reason}
	for i := range d.Events {
		reasons = append(reasons, &d.Events[i].Reason)
	}
	if err := r.conceal(ctx, reasons...); err != nil {
		return d, err
	}
	if d.Doing, _, err = r.Store.Doing(ctx, id); err != nil {
		return d, err
	}
	d.Steps = steps(d.Events, listed.Run)
	if d.Calls, err = r.Store.Calls(ctx, id); err != nil {
		return d, err
	}
	if d.Logs, err = r.Store.Logs(ctx, id); err != nil {
		return d, err
	}
	d.Parts, err = r.Store.Progress(ctx, listed.Change, listed.Run)
	return d, err
}

func steps(events []store.Event, r run.Run) []Step {
	all := []Step{}
	for i, e := range events {
		if e.Took == 0 {
			continue
		}
		step := Step{
			Phase: e.Phase, Began: e.At.Add(-e.Took), Took: seconds(e.Took), Failed: e.Event != string(e.Phase)+" finished",
		}
		next := r.Phase
		if i+1 < len(events) {
			next = events[i+1].Phase
		}
		if !step.Failed && run.SentBack(e.Phase, next, e.State, e.Reason) {
			step.SentBack = e.Reason
		}
		all = append(all, step)
	}
	if r.State == run.Running && len(events) > 0 {
		first := len(events) - 1
		for first > 0 && events[first].Actor != "" && events[first-1].State == run.Running {
			first-- // a person has only spoken, and the phase went on
		}
		began := events[first].At
		all = append(all, Step{Phase: r.Phase, Began: began, Took: seconds(time.Since(began)), Current: true})
	}
	return all
}

// CurrentCalls lists the agent calls of the phase under way, finished or not.
func (d Detail) CurrentCalls() []store.CallRecord {
	if len(d.Steps) == 0 || !d.Steps[len(d.Steps)-1].Current {
		return nil
	}
	began := d.Steps[len(d.Steps)-1].Began
	return collect.Filter(d.Calls, func(c store.CallRecord) bool { return !c.Started.Before(began) })
}

// Only narrows the detail to one phase.
func (d Detail) Only(phase run.Phase) Detail {
	d.Steps = slices.DeleteFunc(slices.Clone(d.Steps), func(s Step) bool { return s.Phase != phase })
	d.Calls = slices.DeleteFunc(slices.Clone(d.Calls), func(c store.CallRecord) bool { return c.Phase != phase })
	d.Events = slices.DeleteFunc(slices.Clone(d.Events), func(e store.Event) bool { return e.Phase != phase })
	d.Spend = slices.DeleteFunc(slices.Clone(d.Spend), func(s run.Spend) bool { return s.Phase != phase })
	d.Logs = slices.DeleteFunc(slices.Clone(d.Logs),
		func(name string) bool { return !strings.HasSuffix(name, "-"+string(phase)+".log") })
	return d
}

// Tables is the run for a terminal.
func (d Detail) Tables() []Table {
	phases := newTable("Phases", "Phase", "Time", "Cost", "Cache hits")
	for _, s := range d.Spend {
		phases.add(string(s.Phase), measure(new(seconds(s.Time))), text(message.Cost(s)), text(message.CacheHits(s)))
	}
	calls := newTable("Agent calls", "Call", "Agent", "Cost", "Answered")
	for _, c := range d.Calls {
		calls.add(c.Name, text(string(c.Runner)+" "+c.Model), moneyCell(&c.Cost),
			text(map[bool]string{true: "yes", false: "no"}[c.Answered]))
	}
	trail := newTable("Audit trail", "Time", "Event", "By", "Then")
	for _, e := range d.Events {
		trail.add(e.At.Format(time.DateTime), text(e.Label()), text(cmp.Or(e.Actor, "Colony")),
			text(markup.Cut(strings.TrimSuffix(string(e.State)+": "+e.Reason, ": "), 100)))
	}
	return []Table{phases, d.CheckTable(), d.Findings(), calls, trail}
}

// CheckTable is what the last verification found.
func (d Detail) CheckTable() Table {
	t := newTable("Checks", "Check", "Result")
	for _, c := range d.Checks {
		t.add(c.Status.Mark()+" "+c.Name, text(c.Summary))
		for _, f := range c.Findings {
			t.add("", text("! "+f.String()))
		}
		if c.Ruling != nil {
			t.add("", text(c.Ruling.String()))
		}
	}
	return t
}

// Findings is what the last review found.
func (d Detail) Findings() Table {
	t := newTable("Review", "Who or where", "Says")
	if rounds := d.Work.Rounds; len(rounds) > 0 {
		for _, v := range rounds[len(rounds)-1].Verdicts {
			t.add(v.Persona, text(v.Word()+": "+v.Summary))
		}
		for _, f := range rounds[len(rounds)-1].Findings {
			t.add(f.Place(), text(f.Severity()+": "+f.Message))
			if f.Repro != nil {
				t.add("", text(f.Repro.Describe()+" The command: "+f.Repro.Command))
			}
		}
	}
	if decision := d.Work.Decision; decision != nil {
		t.add("Decision", text(decision.Word()+": "+decision.Summary))
	}
	return t
}

func withoutNull(c evidence.Check) evidence.Check {
	c.Findings = append([]evidence.CheckFinding{}, c.Findings...)
	return c
}

// Document is one of a run's long texts.
type Document struct {
	Name  string
	Phase run.Phase // empty for one that is about the whole run
	Read  func(context.Context) (string, error)
}

// Documents lists a run's, without reading any.
func (r Reader) Documents(d Detail) []Document {
	fixed := func(text string) func(context.Context) (string, error) {
		return func(context.Context) (string, error) { return text, nil }
	}
	artifact := func(name string) func(context.Context) (string, error) {
		return func(ctx context.Context) (string, error) {
			content, err := r.Store.Artifact(ctx, d.ID, name)
			return string(content), err
		}
	}
	documents := []Document{{Name: "task", Read: fixed(d.Request.Text())}}
	if notes := d.Work.ResearchNotes(); notes != "" {
		documents = append(documents, Document{"research", run.ResearchPhase, fixed(notes)})
	}
	if d.Work.Plan != nil {
		documents = append(documents, Document{"plan", run.PlanPhase, fixed(d.PlanText())})
	}
	if d.Work.Verification != nil || slices.ContainsFunc(d.Calls, isEditing) {
		documents = append(documents, Document{"diff", run.VerifyPhase, artifact(record.DiffArtifact)})
	}
	if patches := d.Work.Guidance; patches != nil {
		documents = append(documents, Document{"proposal for AGENTS.md", "", fixed(strings.Join(patches, ""))})
	}
	for _, name := range d.Logs {
		_, phase, _ := strings.Cut(strings.TrimSuffix(name, ".log"), "-")
		documents = append(documents, Document{name, run.Phase(phase), artifact(name)})
	}
	for _, c := range d.Calls {
		part := func(pick func(store.CallTexts) string) func(context.Context) (string, error) {
			return func(ctx context.Context) (string, error) {
				texts, err := r.Store.CallTexts(ctx, d.ID, c.ID)
				return pick(texts), err
			}
		}
		documents = append(documents,
			Document{c.Name + ": prompt", c.Phase, part(func(t store.CallTexts) string { return t.Prompt })},
			Document{
				c.Name + ": activity and answer", c.Phase,
				part(func(t store.CallTexts) string { return c.Activity + "\n\n" + t.Answer }),
			})
	}
	return documents
}

func isEditing(c store.CallRecord) bool {
	return c.Phase == run.ImplementPhase || c.Phase == run.FixPhase
}

// PlanText is the plan as plain text.
func (d Detail) PlanText() string {
	plan := d.Work.Plan
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n%s\n\n%s\n\nTasks\n", plan.Title, plan.Summary, strings.TrimSpace(plan.PRD))
	for i, task := range plan.Tasks {
		fmt.Fprintf(&text, "%d. %s\n   %s\n", i+1, task.Title, task.Detail)
	}
	if len(d.Work.Spec.Criteria) > 0 {
		text.WriteString("\nAcceptance criteria\n")
	}
	for _, c := range d.Work.Spec.Criteria {
		fmt.Fprintf(&text, "- %s\n", c.Text)
	}
	return text.String()
}
