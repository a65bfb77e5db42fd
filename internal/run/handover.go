package run

import (
	"cmp"
	"strings"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// Handover is what one task of a batch leaves for those that follow it.
type Handover struct {
	Title   string `json:"title"`
	Outcome string `json:"outcome"` // a few words
	Notes   string `json:"notes"`   // may quote an agent
}

// InSeries reports whether the run is one of several that were asked for together.
// Requests from Slack share only a cap.
func (r Run) InSeries() bool {
	here := r.Request.Checkout()
	batched := r.Request.Batch != 0 && (r.Request.Actor == "" || r.Source() == FromProposal)
	return here.Stacked || here.Trailer != "" || r.Request.PartOf != "" || (batched && r.Source() != FromSlack)
}

// Follows reports whether another build is of the same series. On a checkout that outlasts the command that began it.
func (r Run) Follows(other Run) bool {
	ours, theirs := r.Request.Checkout(), other.Request.Checkout()
	switch {
	case other.ID == r.ID || !other.Flow.OpensPull():
		return false
	case ours.Trailer != "":
		return theirs.Onto == ours.Onto
	case ours.Stacked:
		return theirs.Stacked && theirs.Home == ours.Home
	case r.Request.PartOf != "":
		return other.Request.Account == r.Request.Account
	}
	return r.Request.Batch != 0 && other.Request.Batch == r.Request.Batch
}

// Handover is what the run has to pass on, if it has got far enough to have anything.
func (r Run) Handover() (_ Handover, ok bool) {
	h, notes := Handover{Title: r.Request.Title}, r.BuildersNotes()
	switch {
	case r.Work.Delivered:
		h.Outcome, h.Notes = "built", cmp.Or(notes, r.Summary())
	case r.Cause == Unapproved && r.Work.Plan != nil:
		h.Outcome, h.Notes = "planned, and not built yet", r.Work.Plan.Summary+"\n\n"+r.Work.Plan.PRD
	case r.Prepared() && (r.Failed() || r.Cause == Question):
		h.Outcome, h.Notes = "stuck, so nothing of it was kept", r.Reason
		for _, c := range r.Failing() {
			h.Notes += "\n- " + cmp.Or(c.Command, c.Name) + ": " + c.Summary
		}
		h.Notes += "\n" + notes
	default:
		return h, false
	}
	h.Notes = strings.TrimSpace(h.Notes)
	return h, true
}

// BuildersNotes are what the builder wrote for whoever does the next task.
func (r Run) BuildersNotes() string { return strings.Join(r.Work.ForLater, "\n") }

// Failing lists the checks that failed when the work was last verified.
func (r Run) Failing() []evidence.Check {
	return collect.Filter(r.Work.Checks(), func(c evidence.Check) bool { return c.Status == evidence.CheckFailed })
}
