package run

import (
	"fmt"
	"time"
)

// Provider is a model API that the gateway speaks.
type Provider string

// The providers.
const (
	Anthropic Provider = "anthropic"
	OpenAI    Provider = "openai"
)

// Usage counts the tokens of model responses. The four kinds do not overlap.
type Usage struct {
	Input      int64
	CacheWrite int64
	CacheRead  int64
	Output     int64
}

// Total is the number of tokens of every kind.
func (u Usage) Total() int64 { return u.Input + u.CacheWrite + u.CacheRead + u.Output }

// Account says who pays for a model request.
type Account struct {
	RunID   int64
	Phase   Phase
	Persona string
	Call    string // unique to one agent process
}

// Charge is what one model request cost, or at most will cost.
type Charge struct {
	Provider  Provider
	Model     string
	Usage     Usage
	Cost      Money
	Reported  bool // by the agent's own program
	Estimated bool // the usage or the price is an upper bound, not a reading
}

// Cap names a spending limit.
type Cap string

// The caps, from the narrowest to the widest.
const (
	CallCap       Cap = "call"
	RunCap        Cap = "run"
	TokenCap      Cap = "tokens"
	BatchCap      Cap = "batch"
	BatchTokenCap Cap = "batch-tokens"
	RepositoryCap Cap = "repository-day"
	ServerCap     Cap = "server-day"
)

// CapError is the refusal of a model request because a cap has been reached.
type CapError struct {
	Cap    Cap
	Limit  int64     // tokens for TokenCap and BatchTokenCap, otherwise Money
	Resets time.Time // zero unless the cap is a daily one
}

func (e *CapError) Error() string {
	switch e.Cap {
	case CallCap:
		return fmt.Sprintf("one agent call reached its cap of %s", Money(e.Limit))
	case TokenCap:
		return fmt.Sprintf("the run reached its cap of %d tokens", e.Limit)
	case BatchCap:
		return fmt.Sprintf("the loop, queue, folder of specs or Slack allowance that this run is part of reached its cap of %s", Money(e.Limit))
	case BatchTokenCap:
		return fmt.Sprintf("the runs together reached their cap of %d tokens", e.Limit)
	case RepositoryCap:
		return fmt.Sprintf("the repository reached its daily cap of %s", Money(e.Limit))
	case ServerCap:
		return fmt.Sprintf("the server reached its daily cap of %s", Money(e.Limit))
	default:
		return fmt.Sprintf("the run reached its cap of %s", Money(e.Limit))
	}
}

// Spend is what one phase of a run has cost so far, over all its attempts.
type Spend struct {
	Phase     Phase
	Cost      Money
	Estimated bool
	Reported  bool
	Time      time.Duration
}

// TotalSpend adds up the phases.
func TotalSpend(phases []Spend) (total Spend) {
	for _, s := range phases {
		total.Cost += s.Cost
		total.Time += s.Time
		total.Estimated, total.Reported = total.Estimated || s.Estimated, total.Reported || s.Reported
	}
	return total
}
