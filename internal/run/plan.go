package run

import (
	"cmp"
	"strings"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// Planning is what a run has found out and agreed before it edits.
type Planning struct {
	Research   *string   `json:"research"`
	Plan       *Plan     `json:"plan"`
	PlanReview *Critique `json:"plan_review"`
	Replan     bool      `json:"replan"`
	Revised    bool      `json:"revised"` // the plan has had its one revision
	ApprovedBy string    `json:"approved_by"`
}

// ResearchNotes are the researcher's, in Markdown, or nothing.
func (p Planning) ResearchNotes() string { return strings.TrimSpace(*cmp.Or(p.Research, new(""))) }

// Plan is the result of the plan phase.
type Plan struct {
	Title     string     `json:"title"`
	Summary   string     `json:"summary"`
	PRD       string     `json:"prd"`
	Tasks     []Task     `json:"tasks"`
	Parts     []Part     `json:"parts"` // an epic has these, and no tasks
	Changelog string     `json:"changelog"`
	Questions []Exchange `json:"questions"` // the personas', with the planner's answers
}

// Task is one agent call's worth of a plan, and one commit.
type Task struct {
	Title  string `json:"title"`
	Detail string `json:"detail"`
}

// Tasks lists what a build has to implement: without a plan, the request itself.
func (r Run) Tasks() []Task {
	switch {
	case !r.Flow.OpensPull():
		return nil
	case r.Work.Plan == nil:
		return []Task{{Title: r.Request.Title}}
	}
	return r.Work.Plan.Tasks
}

// Critique is the review of a plan.
type Critique struct {
	Approve  bool               `json:"approve"`
	Summary  string             `json:"summary"`
	Findings []evidence.Finding `json:"findings"`
}

func researched(r Run) *step {
	if r.Work.Research != nil || !r.Policy.Phases.Research {
		return nil
	}
	return enter(ResearchPhase, "Finding out how the code works today.")
}

// Researched is the outcome of research.
type Researched struct{ Notes string }

func (o Researched) record(r *Run) { r.Work.Research = &o.Notes }

func planned(r Run) *step {
	switch {
	case r.Work.Plan != nil && !r.Work.Replan, !r.mayPlan(), r.Work.Route == QuickRoute:
		return nil
	case r.Work.Replan:
		return enter(PlanPhase, "Revising the plan.")
	}
	return enter(PlanPhase, "Reading the code and writing a plan.")
}

// Planned is the outcome of plan, and of decompose.
type Planned struct {
	Plan Plan
	Spec Spec
}

func (o Planned) record(r *Run) {
	w := &r.Work
	w.PlanReview, w.Replan = nil, false
	if o.Spec.AsksNothing() { // a refactoring may have no better, so a second such plan only gets the warning
		o.Spec.Warnings = collect.Append(o.Spec.Warnings, HoldsAlready)
		if w.Replan = w.Plan == nil; w.Replan {
			w.PlanReview = &Critique{Summary: HoldsAlready + " Add one that fails today, unless no behaviour is to change."}
		}
	}
	o.Spec.ByAgent.After = w.RemarksRead
	w.Plan, w.Spec = &o.Plan, o.Spec
}

func planReviewed(r Run) *step {
	if r.Work.Plan == nil || !r.Policy.Phases.PlanReview {
		return nil
	}
	return planChecked(r)
}

func planChecked(r Run) *step {
	switch review := r.Work.PlanReview; {
	case review == nil:
		return enter(PlanReviewPhase, "A fresh agent is checking the plan.")
	case !review.Approve:
		return block(PlanReviewPhase, PlanRejected, review.Summary)
	}
	return nil
}

// PlanReviewed is the outcome of plan-review.
type PlanReviewed struct{ Critique Critique }

func (o PlanReviewed) record(r *Run) {
	w := &r.Work
	if w.PlanReview = &o.Critique; !o.Critique.Approve && !w.Revised {
		w.Replan, w.Revised = true, true
	}
}

func approved(r Run) *step {
	if r.Work.ApprovedBy != "" || !r.Policy.Phases.Implement || (!r.Policy.PlanApproval && !r.Request.Approval) {
		return nil
	}
	return block(PlanPhase, Unapproved, "Nothing is implemented until the plan is approved.")
}
