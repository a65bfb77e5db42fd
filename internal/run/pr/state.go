// Package pr holds what Colony knows of a pull request between runs, and decides what it needs next. It does no I/O.
package pr

import (
	"cmp"
	"maps"
	"strings"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// State is what Colony remembers of a pull request between runs.
type State struct {
	Number int        `json:"number"`
	Own    bool       `json:"own"`
	Origin int64      `json:"origin"` // the build that opened it
	Branch string     `json:"branch"`
	Base   string     `json:"base"`
	Head   string     `json:"head"`
	Since  int64      `json:"since"` // when that head was first seen, in Unix milliseconds
	Draft  DraftState `json:"draft"`

	// Of Colony's own, as its last push left them.
	Description run.Description `json:"description,omitzero"`
	Spec        *run.Spec       `json:"spec,omitempty"` // nil while it is still the build's

	Sponsor
	Reviews
	Upkeep
	Merging
	Ending
}

// Sponsor is from the last run that a person asked for. Automatic runs work for that person, on that budget.
type Sponsor struct {
	Actor    string             `json:"actor"`
	Asked    *run.Request       `json:"asked"`
	Account  int64              `json:"account"`
	Override run.BudgetOverride `json:"grant"`
}

// Reviews are Colony's own, and its answers to people's.
type Reviews struct {
	Approved    evidence.Subject         `json:"approved"`
	Rejected    evidence.Subject         `json:"rejected"` // by the last decision
	Reviewed    *evidence.PreviousReview `json:"reviewed"`
	Answered    map[int64]int            `json:"answered"`               // by thread: people's comments
	MoreThreads bool                     `json:"more_threads"`           // than the last revision could take
	ReviewOwed  bool                     `json:"review_owed,omitempty"`  // an automatic one, of the head
	ReviewTried string                   `json:"review_tried,omitempty"` // the head that one was for
	Findings    Findings                 `json:"findings,omitzero"`      // once it is closed
}

// Upkeep is the work of keeping it green and up to date.
type Upkeep struct {
	FixCI    bool   `json:"fix_ci"`    // a person wants it followed to green
	CIFailed bool   `json:"troubled"`  // CI has been red since it was last green
	CIFixes  int    `json:"ci_fixes"`  // pushed since then
	FailedCI string `json:"failed_ci"` // the failures that a run was last started for
	Synced   string `json:"synced"`    // the head that a sync was last started for
	Awaited  int64  `json:"awaited"`   // since when checks on the head have been outstanding, in Unix milliseconds
	Polls    int    `json:"polls"`     // of a mergeability that GitHub has yet to work out
}

// Merging is how far it is from being merged.
type Merging struct {
	MergeHead    string   `json:"merge_head"`    // a person wants this head merged when it is ready
	MergeInto    string   `json:"merge_into"`    // into this branch
	MergeTried   string   `json:"merge_tried"`   // the head that an automatic merge was last started for
	MergeRefused bool     `json:"merge_refused"` // that merge was refused for something other than its code
	MergeFacts   string   `json:"merge_facts"`   // the fingerprint of how it stood then
	Hold         string   `json:"hold"`          // why Colony may not merge it until a person says so, and how they do
	Dequeue      bool     `json:"dequeue"`       // for the publisher to take out of the merge queue
	Landing      bool     `json:"landing"`       // Colony has merged it, or queued it
	Enqueued     bool     `json:"enqueued"`      // and it has not been seen to leave the queue
	Obstacles    []string `json:"obstacles"`     // to an automatic merge of the head, that have been reported

	// Behaviour is set while an old test fails: it has the heads of which a person's approval allows merge.auto.
	Behaviour []string `json:"behaviour,omitempty"`
}

// Ending is what became of it.
type Ending struct {
	Outcome     Outcome   `json:"outcome"`
	MergeCommit string    `json:"merge_commit"`
	Closed      time.Time `json:"closed,omitzero"`
	Reworked    bool      `json:"reworked"` // a person has pushed to it
}

// Followed reports whether Colony acts on the pull request without being asked each time.
func (p State) Followed() bool {
	return p.Outcome == StillOpen &&
		(p.Own || p.FixCI || p.CIFailed || p.MergeHead != "" || p.Enqueued || p.MoreThreads)
}

// After is the pull request once one of its runs has made a move.
func (p State) After(before, r run.Run) State {
	p.Sponsor = sponsorOf(r)
	if r.Work.Delivered && !before.Work.Delivered {
		p = p.delivered(r)
	}
	switch r.Cause {
	case run.Offered:
		p = p.reviewedBy(r.Unfixed())
	case run.Merged, run.Enqueued:
		p.Landing, p.Enqueued, p.MergeHead, p.MergeTried = true, r.Cause == run.Enqueued, "", r.Request.Head
		p.MergeRefused = false
	case run.MergeLater:
		if p.MergeTried = ""; !r.Request.Automatic {
			p.MergeHead, p.MergeInto, p.Synced = r.Request.Head, r.Request.Base, "" // an earlier sync may have failed
		}
	case run.NotMerged:
		p.MergeHead, p.MergeTried, p.MergeRefused = "", r.Request.Head, r.Phase != run.DecidePhase
	default:
	}
	if stop := r.Work.Stop; r.StoppedTooLate() && r.Cause != run.Merged && (p.Own || p.Enqueued) {
		p = p.Held("Colony was asked to " + stop.Verb() + " a run on this, so it does not merge it.")
	}
	return p
}

func (p State) delivered(r run.Run) State {
	pushed := r.Work.PullRequest
	if r.Flow.OpensPull() {
		p = State{Number: pushed.Number, Own: true, Origin: r.ID, Base: r.Work.BaseBranch, Branch: pushed.Branch}
		p.Sponsor = sponsorOf(r)
		if r.Policy.PR.Draft && !r.Draft() {
			p.Draft = UntilGreen
		}
	}
	if r.Work.Changed() { // so that CI's results for it are recognised at once
		p.Head, p.Since, p.Polls = pushed.Head, 0, 0
		if r.Describes() {
			p.Description = run.Description{Title: r.Title(), Text: r.Summary()}
		}
		if p.Origin != 0 && r.Flow.OnPull() && r.Steered() {
			p.Spec = &r.Work.Spec
		}
	}
	if r.Flow == run.SyncFlow && p.MergeHead == r.Work.Start.SHA {
		p.MergeHead = pushed.Head
	}
	if r.Flow == run.FixCIFlow {
		p.CIFixes++
	}
	if len(r.Work.Threads) > 0 {
		answered := map[int64]int{}
		maps.Copy(answered, p.Answered)
		for _, thread := range r.Work.Threads {
			answered[thread.ID] = thread.ByPeople()
		}
		p.Answered, p.MoreThreads = answered, len(r.Work.Threads) >= run.MaxThreads && !r.Request.Remarked
	}
	p.Behaviour = p.behaviourAfter(r)
	if r.Approves() {
		p.Approved = r.Work.Subject()
	} else if r.Work.CurrentDecision() != nil || (r.Work.CurrentVerification() != nil && len(r.Caveats()) > 0) {
		p.Approved = evidence.Subject{}
	}
	if decision := r.Work.CurrentDecision(); decision != nil {
		if p.Rejected = (evidence.Subject{}); !decision.Go {
			p.Rejected = decision.Subject
		}
	}
	return p.reviewedBy(r)
}

// reviewedBy notes the review that a run has posted, if any.
func (p State) reviewedBy(r run.Run) State {
	round := r.Work.CurrentRound()
	if round == nil || !r.PostsReview() {
		return p
	}
	if len(round.Blockers()) > 0 {
		p.Approved = evidence.Subject{}
	}
	var known []evidence.Finding
	if p.Reviewed != nil {
		known = p.Reviewed.Findings
	}
	for _, f := range round.Findings {
		if f.Repro = nil; !f.Repeated {
			known = collect.Append(known, f)
		}
	}
	p.Reviewed = &evidence.PreviousReview{Round: *round, Findings: known[max(len(known)-maxRemembered, 0):]}
	return p
}

func sponsorOf(r run.Run) Sponsor {
	return Sponsor{r.Request.Actor, new(r.Request.Background()), r.Account(), r.Work.Override}
}

// Automatic is the request for a run that Colony starts by itself.
func (p State) Automatic(flow run.Flow, now time.Time) run.Request {
	request := cmp.Or(p.Asked, &run.Request{}).Background()
	request.Actor, request.At, request.Automatic = p.Actor, now, true
	request.Account, request.Override = p.Account, p.Override
	if flow == run.MergeFlow {
		request.Head, request.Base = p.Head, p.Base
		if p.MergeHead != "" {
			request.Head, request.Base = p.MergeHead, p.MergeInto
		}
	}
	return request
}

// PushedByPerson notes a push. A bot's does not count: one that reformats each fix would cause fixes for ever.
func (p State) PushedByPerson() State {
	p.Reworked, p.CIFixes = p.Own, 0
	return p
}

// Seen is the pull request, updated with GitHub's current facts.
func (p State) Seen(facts Facts, now time.Time) State {
	p.Number, p.Own, p.Branch, p.Base = facts.Number, facts.Own, facts.Branch, facts.Base
	if p.Head != facts.Head || p.Since == 0 {
		p.Head, p.Since, p.Polls, p.Awaited, p.Obstacles = facts.Head, now.UnixMilli(), 0, 0, nil
	}
	if !facts.Draft && p.Draft != NoDraft { // CI that waited for this gets its time to start
		p.Draft, p.Since = NoDraft, now.UnixMilli()
	}
	if p.Closed = facts.Closed; facts.Open {
		p.Outcome = StillOpen
	}
	return p
}

// DraftState is the state of a pull request that the settings keep a draft until CI is green.
type DraftState string

// The draft states.
const (
	NoDraft        DraftState = ""
	UntilGreen     DraftState = "until-green"
	ReadyForReview DraftState = "ripe" // for the publisher to mark as ready
)

// Outcome is what became of a pull request.
type Outcome string

// The outcomes.
const (
	StillOpen   Outcome = ""
	WasMerged   Outcome = "merged"
	WasClosed   Outcome = "closed"
	WasReverted Outcome = "reverted"
)

// maxRemembered bounds the findings that are kept for one pull request.
const maxRemembered = 200

// IsBot reports whether a login is an App's.
func IsBot(login string) bool { return strings.HasSuffix(login, "[bot]") }

// Adopted records the build of a pull request that the database had lost. It is held, as people may have asked.
func (p State) Adopted(r run.Run) State {
	p.Origin, p.Sponsor = r.ID, sponsorOf(r)
	return p.Held(LostHold)
}

// Held is the pull request once Colony may not merge it until a person says so. The reason is a sentence.
func (p State) Held(reason string) State {
	p.Hold, p.Dequeue = reason+" `/colony merge` or `/colony resume` releases it.", p.Enqueued
	return p
}

// HoldReported notes that the answer to a command has mentioned the hold, so that no second comment does.
func (p State) HoldReported() State {
	p.Obstacles = collect.Append(p.Obstacles, obstacleIn(p.Hold))
	return p
}

// Released undoes Held. It also allows another try at a head whose merge was called off.
func (p State) Released() State {
	if p.Hold != "" {
		p.Hold, p.Dequeue, p.MergeTried = "", false, ""
	}
	return p
}

// LostHold is why a pull request is held when the database may be behind.
const LostHold = "Colony's database was restored or is new, so it may lack a request not to merge this."

// MergePutOff is the pull request once a merge run has been ended so that another can go first.
func (p State) MergePutOff(merge run.Run) State {
	if p.MergeTried = ""; !merge.Request.Automatic {
		p.MergeHead, p.MergeInto = merge.Request.Head, merge.Request.Base
	}
	return p
}
