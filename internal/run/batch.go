package run

import (
	"errors"
	"fmt"
	"strconv"
	"time"
)

// Errand is a request for a build that did not come from GitHub.
type Errand struct {
	Key    string `json:"key"`    // there is one errand for each
	Number int    `json:"number"` // of an issue that exists; otherwise one is filed
	Title  string `json:"title"`
	Body   string `json:"body"`
	Via    string `json:"via"` // where it came from, in words for people

	Batch      int64 `json:"batch"`
	Shelved    bool  `json:"shelved"`
	Unendorsed bool  `json:"unendorsed"`

	Local *OnCheckout `json:"local,omitempty"`
}

// Errand files what a proposal run has drafted. It is nil for any other run.
func (r Run) Errand() *Errand {
	if r.Flow != ProposeFlow || r.Cause != Proposed {
		return nil
	}
	proposal := r.Work.Proposal
	key := fmt.Sprintf("proposal-%d-%d", r.ID, r.Request.At.Unix())
	errand := &Errand{Key: key, Title: proposal.Title, Body: proposal.Text, Via: "a proposal", Batch: r.Request.Batch}
	switch r.Request.Consent {
	case ProposeOnly:
		errand.Unendorsed, errand.Batch = true, 0
	case AskFirst:
		errand.Unendorsed = !r.Policy.AutoApprove
	case Unasked:
	}
	return errand
}

// Consent says what it takes for a proposal to be built.
type Consent string

// The kinds of consent.
const (
	AskFirst    Consent = ""             // approval, unless the settings waive it
	Unasked     Consent = "no-confirm"   // nothing
	ProposeOnly Consent = "propose-only" // approval, for which a loop does not wait
)

// Batch is work under shared limits.
type Batch struct {
	ID        int64     `json:"id"`
	Kind      BatchKind `json:"kind"`
	RepoID    int64     `json:"-"` // a loop's
	Consent   Consent   `json:"-"`
	Rounds    int       `json:"rounds"` // proposals begun
	MaxRounds int       `json:"max_rounds"`
	Spent     Money     `json:"spent_microdollars"`
	MaxCost   Money     `json:"max_microdollars"`
	Tokens    int64     `json:"tokens"`
	MaxTokens int64     `json:"-"` // zero is no cap
	Deadline  time.Time `json:"deadline,omitzero"`
	Ended     Ending    `json:"ended"` // from then on it starts nothing
}

// BatchKind says what starts a batch's work.
type BatchKind string

// The kinds of batch.
const (
	Loop      BatchKind = "loop"      // colony auto
	Line      BatchKind = "queue"     // colony queue start
	Allowance BatchKind = "allowance" // only a cap on spending
)

// Ending is why a batch starts nothing more.
type Ending string

// The endings.
const (
	Finished    Ending = "finished"
	OutOfMoney  Ending = "reached its budget"
	OutOfTime   Ending = "reached its deadline"
	OutOfIdeas  Ending = "had no proposal"
	Interrupted Ending = "was interrupted"
)

// Over says why the batch must end now, if it must. busy is whether any of its work is still to be done.
func (b Batch) Over(busy bool, now time.Time) Ending {
	switch {
	case b.Spent >= b.MaxCost:
		return OutOfMoney
	case !busy && b.Rounds >= b.MaxRounds:
		return Finished
	case !now.Before(b.Deadline):
		return OutOfTime
	}
	return ""
}

// OutOfTokens reports whether it has reached its cap on them.
func (b Batch) OutOfTokens() bool { return b.MaxTokens > 0 && b.Tokens >= b.MaxTokens }

// ParseHours reads how long a batch may last.
func ParseHours(text string) (time.Duration, error) {
	hours, err := strconv.ParseFloat(text, 64)
	if inRange := 0 < hours && hours <= 365*24; err != nil || !inRange {
		return 0, errors.New("expected a number of hours above zero and at most 8760")
	}
	return time.Duration(hours * float64(time.Hour)), nil
}

// KnownIssue is one that a proposal must not repeat.
type KnownIssue struct {
	Number   int
	Title    string
	Standing string // open, closed or turned down
}
