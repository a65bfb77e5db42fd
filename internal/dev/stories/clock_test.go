package stories

import (
	"sync/atomic"
	"time"
)

// calendar is a clock for the ledger that stands at noon, so that no story meets a midnight by chance.
// Its days are yet to come, so that a run that waits for the next one goes on waiting.
type calendar struct{ days atomic.Int32 }

func (c *calendar) now() time.Time {
	return time.Date(2200, time.January, 1+int(c.days.Load()), 12, 0, 0, 0, time.UTC)
}

func (c *calendar) nextDay() { c.days.Add(1) }

// thisMonth reads a report of the current month, which goes by the real clock. It first moves the story's
// records into that month, and starts again if the month ends meanwhile. They must all be of one day.
func (w *world) thisMonth(report func() string) string {
	w.Helper()
	for db := w.database(); ; {
		now := time.Now().UTC()
		today := now.Truncate(24 * time.Hour).UnixMilli()
		must(db.Exec(`UPDATE spend SET day_ms = $1`, today))
		must(db.Exec(`UPDATE outcome SET closed_ms = $1`, today))
		if text := report(); time.Now().UTC().Month() == now.Month() {
			return text
		}
	}
}
