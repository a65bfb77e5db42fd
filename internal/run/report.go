package run

import (
	"colony.example/colony/internal/run/money"
)

// Report is what was recorded about a run outside its transitions.
type Report struct {
	Spend        []Spend      // in the order in which the phases first ran
	Spent        money.Amount // towards its cap, which automatic runs share with the run that they follow
	Epic         *Run         // whose budget that is
	RefusedHosts []string
}
