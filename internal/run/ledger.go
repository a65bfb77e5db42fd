package run

import (
	"time"

	"colony.example/colony/internal/run/money"
)

// Account says who pays for a model request.
type Account struct {
	RunID   int64
	Phase   Phase
	Persona string
	Call    string // unique to one agent process
}

// Spend is what one phase of a run has cost so far, over all its attempts.
type Spend struct {
	Phase     Phase
	Cost      money.Amount
	Estimated bool
	Reported  bool
	Time      time.Duration
	Sent      int64 // tokens of prompts
	Cached    int64 // those of them that the provider read from its cache
}

// TotalSpend adds up the phases.
func TotalSpend(phases []Spend) (total Spend) {
	for _, s := range phases {
		total.Cost += s.Cost
		total.Time += s.Time
		total.Sent, total.Cached = total.Sent+s.Sent, total.Cached+s.Cached
		total.Estimated, total.Reported = total.Estimated || s.Estimated, total.Reported || s.Reported
	}
	return total
}

// Report is what was recorded about a run outside its transitions.
type Report struct {
	Spend        []Spend      // in the order in which the phases first ran
	Spent        money.Amount // towards its cap, which automatic runs share with the run that they follow
	Epic         *Run         // whose budget that is
	RefusedHosts []string
}
