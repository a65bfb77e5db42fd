package run

import (
	"cmp"
	"strings"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
)

// Work is everything that a run has produced or been told. Flows read it to see what is missing.
// Each part is declared beside the stages that read it and the outcomes that write it. They are stored as one object.
type Work struct {
	Base
	Routing
	Planning
	Edits
	Combination
	Assignment
	Verification *evidence.Verification `json:"verification"`
	Judgement
	Tries
	Steering
	Stoppage
	Delivery
	Auditing
	Proposal  *Proposal `json:"proposal"`
	InBacklog bool      `json:"in_line"` // the store has yet to admit it
}

// Subject identifies the work as it stands.
func (w Work) Subject() evidence.Subject {
	return evidence.Subject{Tree: w.Head.Tree, MergeBase: w.MergeBase.SHA}
}

// Merging reports whether the run's first commit is a merge of the base branch.
func (w Work) Merging() bool { return w.Incoming != vcs.Commit{} }

// Changed reports whether the run has commits worth pushing. A merge is, even if it changes no file.
func (w Work) Changed() bool {
	return w.Head.Tree != w.Start.Tree || (w.Merging() && w.Head != w.Start)
}

// Title names the work: in the words of the plan, or else of the builder.
func (r Run) Title() string {
	if r.Work.Plan != nil && strings.TrimSpace(r.Work.Plan.Title) != "" {
		return r.Work.Plan.Title
	}
	return cmp.Or(r.Work.Heading, r.Request.Title)
}

// Summary says what the work is and why: from the plan, or else from whoever made it.
func (r Run) Summary() string {
	if r.Work.Plan != nil {
		return r.Work.Plan.Summary
	}
	return strings.Join(r.Work.Notes, "\n\n")
}

// Changelog is the work's entry there.
func (r Run) Changelog() string {
	return cmp.Or(strings.TrimSpace(cmp.Or(r.Work.Plan, &Plan{}).Changelog), r.Work.ForUsers, r.Title())
}
