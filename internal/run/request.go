package run

import (
	"cmp"
	"time"
)

// Request is what a person asked for, as it stood when they asked, and with
// nothing that they could not see.
type Request struct {
	Actor    string     `json:"actor"` // empty for an external request
	Via      string     `json:"via"`   // where that came from
	Source   Source     `json:"source,omitempty"`
	Why      string     `json:"why,omitempty"` // Colony's reason for proposing it
	At       time.Time  `json:"at"`
	Number   int        `json:"number"` // of the issue or pull request that the text is from
	Title    string     `json:"title"`
	Body     string     `json:"body"`
	Comments []Comment  `json:"comments"`
	Withheld []Withheld `json:"withheld"`

	Instruction string `json:"instruction"`        // revise: what to change
	Replaces    int64  `json:"replaces,omitempty"` // revise: the stopped run whose edits it starts from
	Remarked    bool   `json:"remarked,omitempty"` // revise, ask: a remark started it, and is in its work
	Head        string `json:"head"`               // merge: the commit that is meant
	Base        string `json:"base"`               // build, merge: the branch that it is meant for
	Approval    bool   `json:"approval"`           // build: stop at the plan
	Fix         bool   `json:"fix"`                // review: apply the findings
	Decide      bool   `json:"decide"`             // review: say GO or NO-GO

	PartOf           string  `json:"part_of"`    // the epic's text
	Priority         int     `json:"priority"`   // the lowest is the most urgent
	Batch            int64   `json:"batch"`      // whose limits it is under
	OnHold           bool    `json:"shelved"`    // until `colony queue start`
	AwaitingApproval bool    `json:"unendorsed"` // Colony proposed it, and nobody has agreed
	Consent          Consent `json:"consent"`    // propose: what it takes to build the proposal

	Revived time.Time `json:"revived,omitzero"` // when a person last took it up again after a cancellation

	Local *OnCheckout `json:"local,omitempty"` // nil for a request on GitHub

	Automatic bool           `json:"automatic"` // Colony started it, for Actor
	Account   int64          `json:"account"`   // on this run's budget
	Override  BudgetOverride `json:"grant"`     // as people have amended it
}

// Text is the title and the body together.
func (r Request) Text() string { return r.Title + "\n\n" + r.Body }

// LastAsked is when a person last asked for the run.
func (r Request) LastAsked() time.Time {
	if r.Revived.IsZero() {
		return r.At
	}
	return r.Revived
}

// Asker names whoever, or whatever, asked.
func (r Request) Asker() string { return cmp.Or(r.Actor, r.Via) }

// Background is what the request says of the task, without who asked for what.
func (r Request) Background() Request {
	return Request{Via: r.Via, Number: r.Number, Title: r.Title, Body: r.Body, Comments: r.Comments}
}

// Consent says what it takes for a proposal to be built.
type Consent string

// The kinds of consent.
const (
	AskFirst    Consent = ""             // approval, unless the settings waive it
	Unasked     Consent = "no-confirm"   // nothing
	ProposeOnly Consent = "propose-only" // approval, for which a loop does not wait
)
