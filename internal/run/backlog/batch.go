package backlog

import (
	"errors"
	"strconv"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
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
