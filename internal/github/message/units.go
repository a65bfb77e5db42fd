package message

import (
	"fmt"
	"time"

	"colony.example/colony/internal/run"
)

// Duration writes a length of time in at most two units.
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm %02ds", d/time.Minute, d%time.Minute/time.Second)
	case d < 2*day:
		return fmt.Sprintf("%dh %02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd %02dh", d/day, d%day/time.Hour)
}

// Cost writes an amount, and says so if it is not the gateway's own reading.
func Cost(s run.Spend) string {
	if s.Reported {
		return s.Cost.String() + " by the agent's own report"
	}
	if s.Estimated {
		return "at most " + s.Cost.String()
	}
	return s.Cost.String()
}
