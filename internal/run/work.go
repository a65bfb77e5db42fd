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
	Setbacks  []Setback `json:"setbacks,omitempty"`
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

// Title names the work, in the builder's latest words.
func (r Run) Title() string {
	planned := strings.TrimSpace(cmp.Or(r.Work.Plan, &Plan{}).Title)
	return cmp.Or(r.Work.Description.Title, planned, r.Work.Heading, r.Request.Title)
}

// Summary says what the work is and why, likewise.
func (r Run) Summary() string {
	return cmp.Or(r.Work.Description.Text, cmp.Or(r.Work.Plan, &Plan{}).Summary, strings.Join(r.Work.Notes, "\n\n"))
}

// Changelog is the work's entry there.
func (r Run) Changelog() string {
	return cmp.Or(strings.TrimSpace(cmp.Or(r.Work.Plan, &Plan{}).Changelog), r.Work.ForUsers, r.Title())
}
