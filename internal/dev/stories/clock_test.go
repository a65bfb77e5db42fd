package stories

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jonboulle/clockwork"
)

// storyMonth is the month of a stopped clock. It is yet to come, so that a run that waits for the next day
// goes on waiting.
const storyMonth = "2200-01"

var noon = time.Date(2200, time.January, 1, 12, 0, 0, 0, time.UTC)

// stoppedClock moves only when a story moves it.
func stoppedClock() *clockwork.FakeClock { return clockwork.NewFakeClockAt(noon) }

// passTime moves the clock by a step at a time until something has happened.
// A step is far shorter than the limit that it is to reach, so that one too many does no harm.
func (w *world) passTime(step time.Duration, what string, happened func() bool) {
	w.Helper()
	w.await(what, func() bool {
		w.clock.Advance(step)
		return happened()
	})
}

// awaitIdleTimeout lets the time pass for which a hung agent is allowed to be silent.
func (w *world) awaitIdleTimeout() {
	w.Helper()
	w.passTime(time.Minute, "the idle timeout", w.logs("no sign of life for 15m0s"))
}

func (w *world) logs(text string) func() bool {
	return func() bool { return strings.Contains(w.log.String(), text) }
}

// timeOutHungGates moves the clock past the timeout of each command that has run hangingCommand, until Colony is idle.
func (w *world) timeOutHungGates() {
	w.Helper()
	w.await("Colony to be idle", func() bool {
		for _, mark := range must(filepath.Glob(filepath.Join(w.config.DataDir, "scratch/*/checkout-*/files/hung"))) {
			w.check(os.Remove(mark))
			w.clock.Advance(time.Hour)
		}
		return must(w.colony.Idle(w.Context()))
	})
}

const hangingCommand = "touch hung; tail -f /dev/null"

// dateOutcomes puts the pull requests that have ended, which GitHub dates, on the stopped clock's day.
func (w *world) dateOutcomes() {
	must(w.database().Exec(`UPDATE outcome SET closed_ms = $1`, noon.UnixMilli()))
}
