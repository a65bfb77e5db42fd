package run

import (
	"cmp"
	"fmt"
	"strings"

	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/words"
)

// Delivery is how far the judged work has got on its way out.
type Delivery struct {
	Recorded    string       `json:"recorded"` // the tree that has the records in it
	Delivered   bool         `json:"delivered"`
	PullRequest *PullRequest `json:"pull_request"`
	Offer       *Offer       `json:"offer"`
	Learnt      bool         `json:"learnt"`
}

// PullRequest is where a run's work went.
type PullRequest struct {
	Number int    `json:"number"`
	Branch string `json:"branch"`
	Head   string `json:"head"`
	Draft  bool   `json:"draft"`
	Base   string `json:"base"`
	Local  string `json:"local,omitempty"` // the checkout's branch, whose name GitHub's need not have
}

// OnCheckout is the branch that has the work where it was asked for.
func (p PullRequest) OnCheckout() string { return cmp.Or(p.Local, p.Branch) }

// Offer is work that Colony could not push, as a patch that survives a comment.
type Offer struct {
	Patch   string `json:"patch"`   // empty when it is too large
	Encoded bool   `json:"encoded"` // with gzip and base64
}

func recorded(r Run) *step {
	if r.Policy.Records == (Records{}) || r.Work.Recorded == r.Work.Head.Tree {
		return nil
	}
	return enter(RecordPhase, "Adding the changelog entry and the records that the settings ask for.")
}

// Recorded is the outcome of record. Colony's own code wrote that commit, from
// the verdicts themselves, so they carry over to it. The gates run again.
type Recorded struct{ Head vcs.Commit }

func (o Recorded) record(r *Run) {
	r.Work.carryVerdicts(r.Work.Subject(), o.Head)
	r.Work.Recorded = o.Head.Tree
}

func released(r Run) *step {
	if r.Policy.Phases.Deliver || r.Work.Released {
		return nil
	}
	return block(DeliverPhase, DeliveryOff, "The work is ready, and the settings leave its delivery to a person.")
}

func cleared(r Run) *step {
	held := r.Work.Unwaived()
	switch {
	case len(held) == 0:
		return nil
	case r.Work.Objected:
		return enter(FixPhase, "Working on what was held.")
	}
	return block(DeliverPhase, Held, "The work has "+words.Count(len(held), "change")+" that only a person may allow.")
}

func delivered(r Run) *step {
	switch {
	case r.Work.Delivered:
		return nil
	case r.Request.Local != nil && r.Flow != FixCIFlow:
		return enter(DeliverPhase, "Handing the result over.")
	case r.Flow.Branches():
		return enter(DeliverPhase, "Opening the pull request.")
	case r.Work.Changed():
		return enter(DeliverPhase, "Pushing to the pull request.")
	}
	return enter(DeliverPhase, "Posting the result.")
}

// Delivered is the outcome of deliver.
type Delivered struct{ PullRequest PullRequest }

func (o Delivered) record(r *Run) { r.Work.PullRequest, r.Work.Delivered = &o.PullRequest, true }

// Undeliverable is the outcome of deliver where Colony cannot push.
type Undeliverable struct {
	Reason string
	Offer  Offer
}

func (o Undeliverable) record(r *Run) {
	if r.Work.Offer = &o.Offer; r.Work.Fork {
		r.stop(Done, Offered, o.Reason)
	} else {
		r.stop(Blocked, PushRefused, o.Reason)
	}
}

func ended(r Run) *step {
	switch {
	case r.Work.PullRequest.Number <= 0 && r.Work.Changed():
		return finish(DeliverPhase, Branched, "The work is on the branch "+r.Work.PullRequest.Branch+".")
	case r.Flow.Branches():
		return finish(DeliverPhase, Opened, "The pull request is open.")
	case r.Work.Changed():
		return finish(DeliverPhase, Pushed, fmt.Sprintf("Pushed %.7s.", r.Work.PullRequest.Head))
	case r.Request.Remarked:
		return replied(r)
	case r.Flow == ReviseFlow:
		return finish(DeliverPhase, Empty, "The agent finished without changing anything.")
	}
	return finish(DeliverPhase, Posted, fmt.Sprintf("Reviewed %.7s.", r.Work.PullRequest.Head))
}

func mergeable(r Run) *step {
	if caveats := r.Caveats(); len(caveats) > 0 {
		return finish(DecidePhase, NotMerged, strings.Join(caveats, " "))
	}
	return nil
}

// merged has no other answer, because every outcome of the merge phase ends the run.
func merged(Run) *step { return enter(MergePhase, "Checking CI and the branch's rules, and merging.") }

// Adopt records a build that Colony has delivered and whose end the database lacks, because it was restored or is new.
// The run is that build as the database last knew it, or else a new one.
func (r Run) Adopt(pull PullRequest) Move {
	r.Flow, r.Phase, r.Work.InBacklog, r.Work.Delivered = BuildFlow, DeliverPhase, false, true
	r.Work.PullRequest = &pull
	r.stop(Done, Adopted, "The database had no record of that pull request, "+
		"and has none of what was spent since its last backup.")
	return Move{Run: r, Event: "adopted"}
}
