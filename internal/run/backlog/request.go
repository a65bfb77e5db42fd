package backlog

import (
	"fmt"

	"colony.example/colony/internal/run"
)

// ExternalRequest is a request for a build that did not come from GitHub.
type ExternalRequest struct {
	Key    string `json:"key"`    // each is filed once
	Number int    `json:"number"` // of an issue that exists; otherwise one is filed
	Title  string `json:"title"`
	Body   string `json:"body"`
	Via    string `json:"via"` // where it came from, in words for people

	Source run.Source `json:"source,omitempty"`
	Why    string     `json:"why,omitempty"`

	Batch            int64 `json:"batch"`
	OnHold           bool  `json:"shelved"`
	AwaitingApproval bool  `json:"unendorsed"`

	// These are for a checkout, which does not read the issue again.
	Local    *run.OnCheckout `json:"local,omitempty"`
	Comments []run.Comment   `json:"comments,omitempty"`
	Withheld []run.Withheld  `json:"withheld,omitempty"`
}

// FromProposal files what a proposal run has drafted. It is nil for any other run.
func FromProposal(r run.Run) *ExternalRequest {
	if r.Flow != run.ProposeFlow || r.Cause != run.Proposed {
		return nil
	}
	proposal := r.Work.Proposal
	key := fmt.Sprintf("proposal-%d-%d", r.ID, r.Request.At.Unix())
	e := &ExternalRequest{
		Key: key, Title: proposal.Title, Body: proposal.Text, Via: "a proposal", Batch: r.Request.Batch,
		Source: run.FromProposal, Why: proposal.Summary, Local: r.Request.Local,
	}
	switch r.Request.Consent {
	case run.ProposeOnly:
		e.AwaitingApproval, e.Batch = true, 0
	case run.AskFirst:
		e.AwaitingApproval = !r.Policy.AutoApprove
	case run.Unasked:
	}
	return e
}

// Into gives a build's request all that this one says besides its text.
func (e ExternalRequest) Into(task run.Request) run.Request {
	task.Via, task.Source, task.Why = e.Via, e.Source, e.Why
	task.Batch, task.OnHold, task.AwaitingApproval = e.Batch, e.OnHold, e.AwaitingApproval
	return task
}

// KnownIssue is one that a proposal must not repeat.
type KnownIssue struct {
	Number int
	Title  string
	State  string // open, closed or turned down
}
