// Package report answers what Colony is doing, what it cost and what came of
// it. The command line and the dashboard both show these answers, and no others.
package report

import (
	"fmt"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/message"
)

// Reader makes reports about some repositories.
type Reader struct {
	Store *store.Store
	Scope store.Scope
}

// Rate is a share from 0 to 1.
type Rate float64

func (r Rate) String() string { return fmt.Sprintf("%.0f%%", 100*r) }

// rate is nil where there is nothing to take a share of.
func rate[T ~int | ~int64](part, whole T) *Rate {
	if whole == 0 {
		return nil
	}
	return new(Rate(part) / Rate(whole))
}

// Seconds is a duration as JSON and CSV have it.
type Seconds float64

func seconds(d time.Duration) Seconds { return Seconds(d.Seconds()) }

func (s Seconds) String() string { return message.Duration(time.Duration(s * Seconds(time.Second))) }
