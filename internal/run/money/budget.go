package money

import (
	"fmt"
	"time"
)

// Budget holds a repository's spending caps.
type Budget struct {
	PerCall   Amount `json:"per_call"`
	PerRun    Amount `json:"per_run"`
	PerDay    Amount `json:"per_day"`
	MaxTokens int64  `json:"max_tokens"` // for a run; zero is no cap

	// A proposal loop's limits, unless its command line has others.
	LoopCost Amount        `json:"loop_cost"`
	LoopTime time.Duration `json:"loop_time"`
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
	Limit  int64     // tokens for TokenCap and BatchTokenCap, otherwise an Amount
	Resets time.Time // zero unless the cap is a daily one
}

func (e *CapError) Error() string {
	switch limit := Amount(e.Limit).String(); e.Cap {
	case CallCap:
		return "one agent call reached its cap of " + limit
	case TokenCap:
		return fmt.Sprintf("the run reached its cap of %d tokens", e.Limit)
	case BatchCap:
		return "the loop, queue, folder of specs or Slack allowance that this run is part of reached its cap of " + limit
	case BatchTokenCap:
		return fmt.Sprintf("the runs together reached their cap of %d tokens", e.Limit)
	case RepositoryCap:
		return "the repository reached its daily cap of " + limit
	case ServerCap:
		return "the server reached its daily cap of " + limit
	default:
		return "the run reached its cap of " + limit
	}
}
