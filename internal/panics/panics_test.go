package panics_test

import (
	"log/slog"
	"strings"
	"testing"

	"colony.example/colony/internal/panics"
)

func TestALoopThatPanicsIsLoggedAndStartedAgain(t *testing.T) {
	var log strings.Builder
	starts := 0
	panics.Restart(t.Context(), slog.New(slog.NewTextHandler(&log, nil)), 0, func() {
		if starts++; starts < 3 {
			panic("no such row")
		}
	})
	if starts != 3 || strings.Count(log.String(), "no such row") != 2 ||
		!strings.Contains(log.String(), "panics_test.go") {
		t.Errorf("it started %d times, and logged:\n%s", starts, &log)
	}
}
