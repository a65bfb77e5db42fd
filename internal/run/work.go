package run

import (
	"strings"

	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
)

// Work is everything that a run has produced or been told. Flows read it to
// see what is missing.
type Work struct {
	Base
	Head Commit `json:"head"`

	InBacklog bool     `json:"in_line"` // the store has yet to admit it
	Stale     bool     `json:"stale"`   // the ground must be read again, under the same policy
	Audit     *Audited `json:"audit"`
	Audits    int      `json:"audits"`

	Research   *string   `json:"research"`
	Plan       *Plan     `json:"plan"`
	PlanReview *Critique `json:"plan_review"`
	Replan     bool      `json:"replan"`
	Revised    bool      `json:"revised"` // the plan has had its one revision
	ApprovedBy string    `json:"approved_by"`
	Notes      []string  `json:"notes"` // from each finished task, for the calls that follow

	Diagnosis *Diagnosis `json:"diagnosis"`
	Assigned  bool       `json:"assigned"` // the fix that the flow exists for has been made
	Replies   []Reply    `json:"replies"`
	Conflicts []string   `json:"conflicts"`
	Combined  Commit     `json:"combined"` // git's own result, before any agent touched it
	Carried   *Carried   `json:"carried"`
	Overtaken int        `json:"overtaken"`

	Verification *evidence.Verification `json:"verification"`
	Rounds       []evidence.Round       `json:"rounds"`
	Decision     *evidence.Decision     `json:"decision"`
	Tries

	Answers  []Exchange        `json:"answers"` // from people
	Waivers  []evidence.Waiver `json:"waivers"`
	Objected bool              `json:"objected"` // a person wants what is held taken out, not waived
	Override BudgetOverride    `json:"grant"`
	Salvage  bool              `json:"salvage"` // a person wants the work as it is

	Writing   bool  `json:"writing,omitempty"`    // the phase may have written to GitHub, and has yet to say what
	Stop      *Stop `json:"stop,omitempty"`       // that waits for that, or that came too late
	BlockedBy Cause `json:"blocked_by,omitempty"` // what it had stopped for when it was cancelled
	Unusable  bool  `json:"spoilt,omitempty"`     // it was cancelled, and nothing of it may be used

	LeftOut     []string     `json:"left_out,omitempty"` // ignored paths that the agents wrote to
	Guidance    []string     `json:"guidance"`           // agents' edits to AGENTS.md, as patches, left out of the change
	Recorded    string       `json:"recorded"`           // the tree that has the records in it
	Delivered   bool         `json:"delivered"`
	PullRequest *PullRequest `json:"pull_request"`
	Offer       *Offer       `json:"offer"`
	Proposal    *Proposal    `json:"proposal"`
	Learnt      bool         `json:"learnt"`
}

// Base is what prepare finds for a run to stand on.
type Base struct {
	Author     Author                `json:"author"`
	Trusted    Commit                `json:"trusted"` // the default branch, which alone configures
	BaseBranch string                `json:"base_branch"`
	MergeBase  Commit                `json:"base"`  // the merge base
	Start      Commit                `json:"start"` // what the run's own commits follow: the base, or a pull request's head
	Baseline   []evidence.GateResult `json:"baseline"`
	Spec       Spec                  `json:"spec"`
	Images     []Image               `json:"images"`
	Signed     bool                  `json:"signed"` // rules want signed commits
	Submodules []Submodule           `json:"submodules"`
	LFS        bool                  `json:"lfs"`
	SideBranch bool                  `json:"side_branch"` // a build's base is not the default branch
	Granted    bool                  `json:"granted"`     // setup gets the operator's credentials

	MessageRules Patterns `json:"message_rules,omitempty"` // of the branch that it will push to

	// For a run on a pull request.
	Branch        string                   `json:"branch"`
	Fork          bool                     `json:"fork"`
	Incoming      Commit                   `json:"incoming"`       // the base branch's tip, when the run merges it in
	StartApproved bool                     `json:"start_approved"` // all of the pull request up to Start has a GO
	Threads       []Thread                 `json:"threads"`
	LastReview    *evidence.PreviousReview `json:"last_review"`
}

// Subject identifies the work as it stands.
func (w Work) Subject() evidence.Subject {
	return evidence.Subject{Tree: w.Head.Tree, MergeBase: w.MergeBase.SHA}
}

// Merging reports whether the run's first commit is a merge of the base branch.
func (w Work) Merging() bool { return w.Incoming != Commit{} }

// Changed reports whether the run has commits worth pushing. A merge is, even if it changes no file.
func (w Work) Changed() bool {
	return w.Head.Tree != w.Start.Tree || (w.Merging() && w.Head != w.Start)
}

// Exchange is a question and its answer.
type Exchange struct {
	AskedBy    string `json:"asked_by"`
	Question   string `json:"question"`
	AnsweredBy string `json:"answered_by"`
	Answer     string `json:"answer"`
}

// BudgetOverride is a person's amendment to a run's budget.
type BudgetOverride struct {
	PerRun        money.Amount `json:"per_run"`
	LiftsCallCap  bool         `json:"lifts_call_cap"`
	LiftsTokenCap bool         `json:"lifts_token_cap"`
}

// Title names the work: in the plan's words if there is one.
func (r Run) Title() string {
	if r.Work.Plan != nil && strings.TrimSpace(r.Work.Plan.Title) != "" {
		return r.Work.Plan.Title
	}
	return r.Request.Title
}

// Summary says what the work is and why: from the plan, or else from whoever made it.
func (r Run) Summary() string {
	if r.Work.Plan != nil {
		return r.Work.Plan.Summary
	}
	return strings.Join(r.Work.Notes, "\n\n")
}

// Diagnosis is why CI failed, when the code is to blame.
type Diagnosis struct {
	Failures ci.Checks `json:"failures"`
	Excerpts string    `json:"excerpts"`
	Summary  string    `json:"summary"`
}
