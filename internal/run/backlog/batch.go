package backlog

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/words"
)

// Batch is work under shared limits.
type Batch struct {
	ID        int64        `json:"id"`
	Kind      BatchKind    `json:"kind"`
	RepoID    int64        `json:"-"` // a loop's
	Consent   run.Consent  `json:"-"`
	Rounds    int          `json:"rounds"` // proposals begun
	MaxRounds int          `json:"max_rounds"`
	Spent     money.Amount `json:"spent_microdollars"`
	MaxCost   money.Amount `json:"max_microdollars"`
	Tokens    int64        `json:"tokens"`
	MaxTokens int64        `json:"-"` // zero is no cap
	Deadline  time.Time    `json:"deadline,omitzero"`
	Ended     Ending       `json:"ended"` // from then on it starts nothing

	Local *run.OnCheckout `json:"-"` // for its runs; nil on a server
}

// Extended is a loop with the limits that another has in place of its own, and open again.
// It refuses one that would end at once for a limit that was not the reason to extend it.
func (b Batch) Extended(with Batch, now time.Time) (Batch, error) {
	raised := with.MaxCost > 0 || with.MaxRounds > 0 || !with.Deadline.IsZero()
	b.MaxCost, b.MaxRounds = cmp.Or(with.MaxCost, b.MaxCost), cmp.Or(with.MaxRounds, b.MaxRounds)
	b.Deadline, b.Local = cmp.Or(with.Deadline, b.Deadline), cmp.Or(with.Local, b.Local)
	unfinished := b.Ended == "" || b.Ended == Interrupted
	var lacks []string
	if b.Spent >= b.MaxCost {
		lacks = append(lacks, fmt.Sprintf("it has spent %s, so give --max-budget a higher total", b.Spent))
	}
	if !now.Before(b.Deadline) {
		lacks = append(lacks, "its time is up, so give it more with --max-hours")
	}
	if b.Ended == Finished && b.Rounds >= b.MaxRounds {
		lacks = append(lacks, fmt.Sprintf("it has had its %s, so give --loop a higher total", words.Count(b.Rounds, "round")))
	}
	switch {
	case b.Ended == OutOfIdeas:
		return b, fault.Refusal("the last loop had nothing more to propose: `colony auto` starts a new one")
	case lacks != nil && (raised || !unfinished):
		return b, fault.Refusal("the last loop cannot go on: " + strings.Join(lacks, "; "))
	}
	b.Ended = ""
	return b, nil
}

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

// BatchKind says what starts a batch's work.
type BatchKind string

// The kinds of batch.
const (
	Loop      BatchKind = "loop"      // colony auto
	Queue     BatchKind = "queue"     // colony queue start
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

// ParseHours reads how long a batch may last.
func ParseHours(text string) (time.Duration, error) {
	hours, err := strconv.ParseFloat(text, 64)
	if inRange := 0 < hours && hours <= 365*24; err != nil || !inRange {
		return 0, errors.New("expected a number of hours above zero and at most 8760")
	}
	return time.Duration(hours * float64(time.Hour)), nil
}
