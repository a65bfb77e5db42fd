package run

import (
	"slices"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// Spec is what the work is held to. It is frozen before anything is implemented,
// and changes afterwards only on a person's word.
type Spec struct {
	Criteria     []evidence.Criterion `json:"criteria"`
	OnBase       evidence.Criteria    `json:"on_base"`
	Exclusions   []string             `json:"exclusions"`
	Excluded     []string             `json:"excluded"` // the globs among the exclusions
	Verification []string             `json:"verification"`
	Warnings     []string             `json:"warnings"`
	ByAgent      ByAgent              `json:"by_agent,omitzero"`
	SetAside     []string             `json:"set_aside,omitempty"` // criteria that gave way
}

// ByAgent says which parts of a spec came from a plan, and so give way to what people ask for later.
type ByAgent struct {
	Criteria   bool `json:"criteria"`
	Exclusions bool `json:"exclusions"`
	After      int  `json:"after"` // so many of the run's remarks
}

// CriteriaGiveWay reports whether a criterion that does not hold is set aside, and does not stop the work.
func (r Run) CriteriaGiveWay() bool { return r.Work.Spec.ByAgent.Criteria && r.Steered() }

// giveWay returns the results that still count.
func (r *Run) giveWay(results evidence.Criteria) evidence.Criteria {
	if !r.CriteriaGiveWay() {
		return results
	}
	s := &r.Work.Spec
	for _, unmet := range results.Unmet() {
		s.Criteria = collect.Filter(s.Criteria, func(c evidence.Criterion) bool { return c != unmet.Criterion })
		s.SetAside = collect.Append(s.SetAside, unmet.Text)
	}
	return collect.Filter(results, func(c evidence.CriterionResult) bool { return c.Holds })
}

// Commands lists the criteria that Colony runs.
func (s Spec) Commands() []evidence.Criterion {
	return collect.Filter(s.Criteria, func(c evidence.Criterion) bool { return c.Command != "" })
}

// HeldOnBase reports whether a criterion held before any work was done.
func (s Spec) HeldOnBase(c evidence.Criterion) bool {
	return slices.ContainsFunc(s.OnBase, func(r evidence.CriterionResult) bool { return r.Criterion == c && r.Holds })
}

// Prose lists the criteria that reviewers judge.
func (s Spec) Prose() []evidence.Criterion {
	return collect.Filter(s.Criteria, func(c evidence.Criterion) bool { return c.Command == "" })
}

// HoldsAlready begins the reason of a run whose spec asks for nothing.
const HoldsAlready = "Every acceptance criterion holds already on the base commit, " +
	"so none can show that the work was done."

// AsksNothing reports whether that is so.
func (s Spec) AsksNothing() bool {
	return len(s.OnBase) > 0 && len(s.Prose())+len(s.OnBase.Unmet()) == 0
}
