package run

import "slices"

// Blueprint is the result of the plan phase.
type Blueprint struct {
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
	Approve  bool      `json:"approve"`
	Summary  string    `json:"summary"`
	Findings []Finding `json:"findings"`
}

// Spec is what the work is held to. Only prepare and plan write it, so it is
// frozen before anything is implemented.
type Spec struct {
	Criteria     []Criterion       `json:"criteria"`
	OnBase       []CriterionResult `json:"on_base"`
	Exclusions   []string          `json:"exclusions"`
	Excluded     []string          `json:"excluded"` // the globs among the exclusions
	Verification []string          `json:"verification"`
	Warnings     []string          `json:"warnings"`
}

// Commands lists the criteria that Colony runs.
func (s Spec) Commands() []Criterion {
	return only(s.Criteria, func(c Criterion) bool { return c.Command != "" })
}

// HeldOnBase reports whether a criterion held before any work was done.
func (s Spec) HeldOnBase(c Criterion) bool {
	return slices.ContainsFunc(s.OnBase, func(r CriterionResult) bool { return r.Criterion == c && r.Holds })
}

// Prose lists the criteria that reviewers judge.
func (s Spec) Prose() []Criterion {
	return only(s.Criteria, func(c Criterion) bool { return c.Command == "" })
}

// CriterionResult is whether a criterion holds on one tree.
type CriterionResult struct {
	Criterion
	Holds  bool   `json:"holds"`
	Got    string `json:"got"` // what the command did, or the reviewer's evidence
	Output string `json:"output"`

	Inherited bool `json:"inherited"`         // it did not hold on the pull request before this run either
	Already   bool `json:"already,omitempty"` // it held on the base commit too
}

// Word says the result as a verb.
func (c CriterionResult) Word() string {
	switch {
	case c.Shows():
		return "holds"
	case c.Holds:
		return "holds, but did on the base commit too, so it is no evidence of the change"
	}
	return "does not hold"
}

// Shows reports whether the result is evidence that the change does what was asked.
func (c CriterionResult) Shows() bool { return c.Holds && !c.Already }

// Proposal is a text that Colony drafted for people to adopt.
type Proposal struct {
	Title     string   `json:"title"` // of a new issue
	Summary   string   `json:"summary"`
	Text      string   `json:"text"`
	Questions []string `json:"questions"`
}
