package run

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"
)

// Pull is what Colony remembers of a pull request between runs.
type Pull struct {
	Number int    `json:"number"`
	Own    bool   `json:"own"`
	Origin int64  `json:"origin"` // the build that opened it
	Branch string `json:"branch"`
	Base   string `json:"base"`
	Head   string `json:"head"`
	Since  int64  `json:"since"` // when that head was first seen, in Unix milliseconds

	// Automatic runs work for the person, and on the budget, of the last run that a person asked for.
	Actor   string   `json:"actor"`
	Asked   *Request `json:"asked"`
	Account int64    `json:"account"`
	Grant   Grant    `json:"grant"`

	Approved Subject       `json:"approved"`
	Rejected Subject       `json:"rejected"` // the last decision was a NO-GO on this
	Reviewed *Hearsay      `json:"reviewed"`
	Answered map[int64]int `json:"answered"` // by thread: how many of people's comments Colony has answered

	MoreThreads bool `json:"more_threads"` // may be waiting than the last revision could take

	FixCI    bool   `json:"fix_ci"`    // a person wants it followed to green
	Troubled bool   `json:"troubled"`  // CI has been red since it was last green
	CIFixes  int    `json:"ci_fixes"`  // pushed since then
	FailedCI string `json:"failed_ci"` // the failures that a run was last started for
	Synced   string `json:"synced"`    // the head that a sync was last started for
	Awaited  int64  `json:"awaited"`   // since when checks on the head have been outstanding, in Unix milliseconds
	Polls    int    `json:"polls"`     // of a mergeability that GitHub has yet to work out

	MergeHead    string   `json:"merge_head"`    // a person wants this head merged when it is ready
	MergeInto    string   `json:"merge_into"`    // into this branch
	MergeTried   string   `json:"merge_tried"`   // the head that an automatic merge was last started for
	MergeRefused bool     `json:"merge_refused"` // that merge was refused for something other than its code
	MergeFacts   string   `json:"merge_facts"`   // the fingerprint of how it stood then
	Hold         string   `json:"hold"`          // why Colony may not merge it until a person says so, and how they do
	Dequeue      bool     `json:"dequeue"`       // for the publisher to take out of the merge queue
	Landing      bool     `json:"landing"`       // Colony has merged it, or queued it
	Enqueued     bool     `json:"enqueued"`      // and it has not been seen to leave the queue
	Obstacles    []string `json:"obstacles"`     // to an automatic merge of the head, that have been told of

	Draft Draftness `json:"draft"`

	Outcome     Fate      `json:"outcome"`
	MergeCommit string    `json:"merge_commit"`
	Closed      time.Time `json:"closed,omitzero"`
	Reworked    bool      `json:"reworked"` // a person has pushed to it
}

// Draftness is how a pull request stands that the settings keep a draft until CI is green.
type Draftness string

// The ways of standing.
const (
	NoDraft    Draftness = ""
	UntilGreen Draftness = "until-green"
	Ripe       Draftness = "ripe" // for the publisher to mark as ready
)

// Fate is what became of a pull request.
type Fate string

// The fates.
const (
	StillOpen   Fate = ""
	WasMerged   Fate = "merged"
	WasClosed   Fate = "closed"
	WasReverted Fate = "reverted"
)

// Followed reports whether Colony acts on the pull request without being asked each time.
func (p Pull) Followed() bool {
	return p.Outcome == StillOpen && (p.Own || p.FixCI || p.Troubled || p.MergeHead != "" || p.Enqueued || p.MoreThreads)
}

// Hearsay is the latest review that Colony has posted on a pull request.
type Hearsay struct {
	Round    Round     `json:"round"`
	Findings []Finding `json:"findings"` // of that review and all before it
	Resolved []string  `json:"resolved"` // the IDs of those whose threads a person has resolved
}

// Open lists the latest review's findings that nobody has resolved.
func (h Hearsay) Open() []Finding {
	return only(h.Round.Findings, func(f Finding) bool { return !slices.Contains(h.Resolved, f.ID) })
}

// Settled lists the findings that a person has resolved.
func (h Hearsay) Settled() []Finding {
	return only(h.Findings, func(f Finding) bool { return slices.Contains(h.Resolved, f.ID) })
}

// maxRemembered bounds the findings that are kept for one pull request.
const maxRemembered = 200

// After is the pull request once one of its runs has made a move.
func (p Pull) After(before, r Run) Pull {
	p = p.askedOf(r)
	if r.Work.Delivered && !before.Work.Delivered {
		p = p.delivered(r)
	}
	switch r.Cause {
	case Offered:
		p = p.reviewedBy(r.Unfixed())
	case Merged, Enqueued:
		p.Landing, p.Enqueued, p.MergeHead, p.MergeTried = true, r.Cause == Enqueued, "", r.Request.Head
		p.MergeRefused = false
	case MergeLater:
		if p.MergeTried = ""; !r.Request.Automatic {
			p.MergeHead, p.MergeInto, p.Synced = r.Request.Head, r.Request.Base, "" // an earlier sync may have come to nothing
		}
	case NotMerged:
		p.MergeHead, p.MergeTried, p.MergeRefused = "", r.Request.Head, r.Phase != Decide
	default:
	}
	if stop := r.Work.Stop; r.StoppedTooLate() && r.Cause != Merged && (p.Own || p.Enqueued) {
		p = p.Held("Colony was asked to " + stop.Verb() + " a run on this, so it does not merge it.")
	}
	return p
}

func (p Pull) delivered(r Run) Pull {
	pushed := r.Work.PullRequest
	if r.Flow == BuildFlow {
		p = Pull{Number: pushed.Number, Own: true, Origin: r.ID, Base: r.Work.BaseBranch, Branch: pushed.Branch}.askedOf(r)
		if r.Policy.PR.Draft && !r.Draft() {
			p.Draft = UntilGreen
		}
	}
	if r.Work.Changed() { // so that CI's results for it are recognised at once
		p.Head, p.Since, p.Polls = pushed.Head, 0, 0
	}
	if r.Flow == SyncFlow && p.MergeHead == r.Work.Start.SHA {
		p.MergeHead = pushed.Head
	}
	if r.Flow == FixCIFlow {
		p.CIFixes++
	}
	if len(r.Work.Threads) > 0 {
		answered := map[int64]int{}
		maps.Copy(answered, p.Answered)
		for _, thread := range r.Work.Threads {
			answered[thread.ID] = thread.byPeople()
		}
		p.Answered, p.MoreThreads = answered, len(r.Work.Threads) == MaxThreads
	}
	if r.Approves() {
		p.Approved = r.Work.Subject()
	} else if r.Work.CurrentDecision() != nil || (r.Work.CurrentVerification() != nil && len(r.Caveats()) > 0) {
		p.Approved = Subject{}
	}
	if decision := r.Work.CurrentDecision(); decision != nil {
		if p.Rejected = (Subject{}); !decision.Go {
			p.Rejected = decision.Subject
		}
	}
	return p.reviewedBy(r)
}

// reviewedBy notes the review that a run has posted, if any.
func (p Pull) reviewedBy(r Run) Pull {
	round := r.Work.CurrentRound()
	if round == nil || !r.PostsReview() {
		return p
	}
	if len(round.Blockers()) > 0 {
		p.Approved = Subject{}
	}
	var known []Finding
	if p.Reviewed != nil {
		known = p.Reviewed.Findings
	}
	known = slices.Concat(known, only(round.Findings, func(f Finding) bool { return !f.Repeated }))
	p.Reviewed = &Hearsay{Round: *round, Findings: known[max(len(known)-maxRemembered, 0):]}
	return p
}

// askedOf makes a run the one that automatic runs follow on from.
func (p Pull) askedOf(r Run) Pull {
	p.Actor, p.Asked, p.Account, p.Grant = r.Request.Actor, new(r.Request.Background()), r.Account(), r.Work.Grant
	return p
}

// Automatic is the request for a run that Colony starts by itself.
func (p Pull) Automatic(flow Flow, now time.Time) Request {
	request := cmp.Or(p.Asked, &Request{}).Background()
	request.Actor, request.At, request.Automatic, request.Account, request.Grant = p.Actor, now, true, p.Account, p.Grant
	if flow == MergeFlow {
		request.Head, request.Base = p.Head, p.Base
		if p.MergeHead != "" {
			request.Head, request.Base = p.MergeHead, p.MergeInto
		}
	}
	return request
}

// PushedByPerson notes a push. A bot's does not count: one that reformats each of Colony's fixes would keep them coming for ever.
func (p Pull) PushedByPerson() Pull {
	p.Reworked, p.CIFixes = p.Own, 0
	return p
}

// IsBot reports whether a login is an App's.
func IsBot(login string) bool { return strings.HasSuffix(login, "[bot]") }

// Seen is the pull request with GitHub's latest word on where it is.
func (p Pull) Seen(facts PullFacts, now time.Time) Pull {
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

// MaxThreads is how many threads one revision takes.
const MaxThreads = 50

// Unanswered leaves out the threads in which nobody has spoken since Colony's reply.
func (p Pull) Unanswered(threads []Thread) []Thread {
	return only(threads, func(t Thread) bool {
		answered, replied := p.Answered[t.ID]
		return !replied || t.byPeople() > answered
	})
}

func (t Thread) byPeople() int {
	return len(only(t.Comments, func(c Comment) bool { return !IsBot(c.Author) }))
}

// PostsReview reports whether the run's delivery includes a review.
func (r Run) PostsReview() bool {
	return r.Flow == BuildFlow || r.Flow == ReviewFlow || r.Flow == MergeFlow
}

// Unfulfilled is what a stopped revision was asked for, with what people have answered since, for the run that takes its place.
func (r Run) Unfulfilled() string {
	parts := []string{r.Request.Instruction}
	for _, exchange := range r.Work.Answers {
		parts = append(parts, exchange.Answer)
	}
	return strings.TrimSpace(strings.Join(parts, "\n\n"))
}
