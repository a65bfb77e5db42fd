package run

import (
	"slices"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/lists"
)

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
	case r.Flow != BuildFlow:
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

// Spec is what the work is held to. Only prepare and plan write it, so it is
// frozen before anything is implemented.
type Spec struct {
	Criteria     []evidence.Criterion       `json:"criteria"`
	OnBase       []evidence.CriterionResult `json:"on_base"`
	Exclusions   []string                   `json:"exclusions"`
	Excluded     []string                   `json:"excluded"` // the globs among the exclusions
	Verification []string                   `json:"verification"`
	Warnings     []string                   `json:"warnings"`
}

// Commands lists the criteria that Colony runs.
func (s Spec) Commands() []evidence.Criterion {
	return lists.Filter(s.Criteria, func(c evidence.Criterion) bool { return c.Command != "" })
}

// HeldOnBase reports whether a criterion held before any work was done.
func (s Spec) HeldOnBase(c evidence.Criterion) bool {
	return slices.ContainsFunc(s.OnBase, func(r evidence.CriterionResult) bool { return r.Criterion == c && r.Holds })
}

// Prose lists the criteria that reviewers judge.
func (s Spec) Prose() []evidence.Criterion {
	return lists.Filter(s.Criteria, func(c evidence.Criterion) bool { return c.Command == "" })
}

// Proposal is a text that Colony drafted for people to adopt.
type Proposal struct {
	Title     string   `json:"title"` // of a new issue
	Summary   string   `json:"summary"`
	Text      string   `json:"text"`
	Questions []string `json:"questions"`
}
