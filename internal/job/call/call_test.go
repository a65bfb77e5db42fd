package call

import (
	"strings"
	"testing"

	"colony.example/colony/internal/run"
)

func TestAPanicInOneReviewerFailsOnlyThePhase(t *testing.T) {
	_, err := AskPanel(make([]run.Persona, 2), func(run.Persona) (Progress, error) { panic("no such line") })
	if err == nil || !strings.Contains(err.Error(), "no such line") {
		t.Errorf("the error is %v", err)
	}
}
