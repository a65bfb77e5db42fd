package run

import (
	"slices"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// Spec is what the work is held to. Only prepare and plan write it, so it is
// frozen before anything is implemented.
type Spec struct {
	Criteria     []evidence.Criterion `json:"criteria"`
	OnBase       evidence.Criteria    `json:"on_base"`
	Exclusions   []string             `json:"exclusions"`
	Excluded     []string             `json:"excluded"` // the globs among the exclusions
	Verification []string             `json:"verification"`
	Warnings     []string             `json:"warnings"`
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
