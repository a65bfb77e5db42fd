package run

import (
	"slices"
	"strings"

	"colony.example/colony/internal/text/collect"
)

// Auditing is what an epic's audits have found.
type Auditing struct {
	Stale  bool     `json:"stale"` // the base must be read again, under the same policy
	Audit  *Audited `json:"audit"`
	Audits int      `json:"audits"`
}

// maxFollowUpPasses is how often an audit may file more work before a person is asked.
const maxFollowUpPasses = 2

// Part is one sub-issue of an epic.
type Part struct {
	Title     string `json:"title"`
	Body      string `json:"body"`
	DependsOn []int  `json:"depends_on"` // earlier parts, counted from 1
	FollowUp  bool   `json:"follow_up"`  // from an audit
	Number    int    `json:"number"`     // once it is filed
}

// Parts lists an epic's sub-issues, filed or not.
func (r Run) Parts() []Part {
	if r.Work.Plan == nil {
		return nil
	}
	return r.Work.Plan.Parts
}

// Underway reports whether an epic has sub-issues on GitHub.
func (r Run) Underway() bool { return len(r.Parts()) > 0 && r.Parts()[0].Number != 0 }

// Shares is how many runs' budgets an epic gets once its parts are filed. Follow-ups add none:
// an agent does not raise its own cap.
func (r Run) Shares() int64 {
	return int64(1 + len(collect.Filter(r.Parts(), func(p Part) bool { return !p.FollowUp })))
}

func (w *Work) setParts(parts []Part) {
	plan := *w.Plan
	plan.Parts, w.Plan = parts, &plan
}

func decomposed(r Run) *step {
	if r.Work.Plan != nil && !r.Work.Replan {
		return nil
	}
	return enter(DecomposePhase, "Splitting the issue into parts that can each be merged alone.")
}

func splitApproved(r Run) *step {
	if r.Work.ApprovedBy != "" || r.Policy.AutoApprove {
		return nil
	}
	return block(DecomposePhase, Unapproved, "No sub-issue is filed until the split is approved.")
}

func filed(r Run) *step {
	if slices.ContainsFunc(r.Parts(), func(p Part) bool { return p.Number == 0 }) {
		return enter(DeliverPhase, "Filing the sub-issues.")
	}
	return nil
}

func audited(r Run) *step {
	switch audit := r.Work.Audit; {
	case audit == nil:
		return enter(AuditPhase, "Comparing what was merged with what the epic asks for.")
	case len(audit.Gaps) == 0:
		return finish(AuditPhase, Completed, audit.Summary)
	default:
		gaps := []string{audit.Summary, ""}
		for _, gap := range audit.Gaps {
			gaps = append(gaps, "- "+gap.Title)
		}
		return block(AuditPhase, Unfinished, strings.Join(gaps, "\n"))
	}
}

// Filed is the outcome of an epic's deliver.
// The epic then waits for its sub-issues, and looks at the repository afresh.
type Filed struct{ Parts []Part }

func (o Filed) record(r *Run) {
	r.Work.setParts(o.Parts)
	r.Work.InBacklog, r.Work.Stale, r.Work.Audit = true, true, nil
}

// Audited is the outcome of audit.
type Audited struct {
	Summary string `json:"summary"`
	Gaps    []Part `json:"gaps"` // their DependsOn counts among themselves
}

func (o Audited) record(r *Run) {
	r.Work.Audit = &o
	if r.Work.Audits++; r.Work.Audits <= maxFollowUpPasses {
		r.followUp()
	}
}

// followUp makes parts of the audit's gaps.
func (r *Run) followUp() {
	parts, before := r.Parts(), len(r.Parts())
	for _, gap := range r.Work.Audit.Gaps {
		part := Part{Title: gap.Title, Body: gap.Body, FollowUp: true}
		for _, earlier := range gap.DependsOn {
			part.DependsOn = append(part.DependsOn, before+earlier)
		}
		parts = collect.Append(parts, part)
	}
	r.Work.setParts(parts)
}

// Child is the build of a sub-issue.
type Child struct {
	Request  Request
	Blockers []int // its siblings' numbers
}

// Children lists the builds of the parts that have been filed since an earlier state of the epic.
func (r Run) Children(before Run) (children []Child) {
	epic, parts, whole := r.Request, r.Parts(), []string{r.Request.Text()}
	for _, note := range r.Work.Pending() { // the epic has no builder of its own to hear them
		whole = append(whole, note.Author+" added: "+note.Text)
	}
	for i, part := range parts {
		if part.Number == 0 || before.Parts()[i].Number == part.Number {
			continue
		}
		child := Child{Request: Request{
			Actor: epic.Actor, At: epic.At, Number: part.Number, Title: part.Title, Body: part.Body,
			PartOf: strings.Join(whole, "\n\n"), Priority: epic.Priority, Account: r.ID, Source: FromEpic,
		}}
		if part.FollowUp {
			child.Request.Source = FromFollowUp
		}
		for _, earlier := range part.DependsOn {
			child.Blockers = append(child.Blockers, parts[earlier-1].Number)
		}
		children = append(children, child)
	}
	return children
}

// Join puts a build that a person started on its epic's budget.
func (r Run) Join(epic int64) Move {
	r.Request.Account = epic
	return Move{Run: r, Event: "joined its epic"}
}

// reaching has a move on an epic apply to the runs on its budget too.
func (m Move) reaching(child func(Run) (Move, error)) Move {
	if m.Run.Flow == EpicFlow {
		m.Reach = child
	}
	return m
}
