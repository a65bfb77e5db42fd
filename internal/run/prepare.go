package run

import (
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
)

// Base is what prepare finds for a run to stand on.
type Base struct {
	Author     vcs.Author      `json:"author"`
	Trusted    vcs.Commit      `json:"trusted"` // the default branch, which alone configures
	BaseBranch string          `json:"base_branch"`
	MergeBase  vcs.Commit      `json:"base"`  // the merge base
	Start      vcs.Commit      `json:"start"` // what the run's own commits follow: the base, or a pull request's head
	Baseline   evidence.Gates  `json:"baseline"`
	Spec       Spec            `json:"spec"`
	Signed     bool            `json:"signed"` // rules want signed commits
	Submodules []vcs.Submodule `json:"submodules"`
	LFS        bool            `json:"lfs"`
	SideBranch bool            `json:"side_branch"` // a build's base is not the default branch
	Granted    bool            `json:"granted"`     // setup gets the operator's credentials

	Earlier []Handover `json:"earlier,omitempty"` // from the tasks before it in its batch, oldest first

	Unready string `json:"unready,omitempty"` // onboard: why the base commit is not green

	MessageRules Patterns `json:"message_rules,omitempty"` // of the branch that it will push to

	// For a run on a pull request.
	Branch        string                   `json:"branch"`
	Fork          bool                     `json:"fork"`
	Incoming      vcs.Commit               `json:"incoming"`          // the base branch's tip, when the run merges it in
	StartApproved bool                     `json:"start_approved"`    // all of the pull request up to Start has a GO
	AllOwn        bool                     `json:"all_own,omitempty"` // only Colony has pushed to it
	LastReview    *evidence.PreviousReview `json:"last_review"`

	Description Description `json:"description,omitzero"` // of Colony's own pull request, once the builder has revised it
	Discussion
}

func prepared(r Run) *step {
	switch {
	case r.Prepared() && !r.Work.Stale:
		return nil
	case r.Work.Overtaken > 0 && r.Request.Local != nil && r.Flow.Branches():
		return enter(PreparePhase, "Moving onto what has been built meanwhile.")
	case r.Work.Overtaken > 0 && r.Flow.Branches():
		return enter(PreparePhase,
			"The base branch was rewritten, or its workflows have changed. Moving the work onto it as it is now.")
	case r.Work.Overtaken > 0:
		return enter(PreparePhase, "Somebody pushed to the branch. Starting again from their commits.")
	case !r.Flow.has(branches | onPull): // it makes only texts
		return enter(PreparePhase, "Reading the settings.")
	}
	return enter(PreparePhase, "Reading the settings and running the gates on the base commit.")
}

// Prepared is the outcome of prepare.
type Prepared struct {
	Policy Policy
	Informed
}

func (o Prepared) record(r *Run) {
	r.Policy, r.Work.Head, r.Work.Stale = o.Policy, o.Start, false
	o.Informed.record(r)
	if r.Work.Route == "" {
		r.Work.Routing = r.firstRoute()
	}
}

// Duplicate is the outcome of finding that the issue already has a pull request from Colony.
type Duplicate struct{ PullRequest PullRequest }

func (o Duplicate) record(r *Run) {
	r.Work.PullRequest = &o.PullRequest
	r.stop(Done, AlreadyOpen, "Colony's pull request for this issue is still open.")
}

// FetchedSubmodules leaves out those that stay empty.
func (b Base) FetchedSubmodules() []vcs.Submodule {
	return collect.Filter(b.Submodules, func(s vcs.Submodule) bool { return s.Problem == "" })
}
