package publish

import (
	"strings"
	"testing"

	"colony.example/colony/internal/run"
)

func TestTestsPassOnlyIfEveryKindOfThemWasSeenTo(t *testing.T) {
	for status, want := range map[run.GateStatus]string{run.Passed: "[x]", run.Skipped: "[x]", run.LeftToCI: "[ ]", run.Inherited: "[ ]"} {
		d := run.Delivery{Template: "- [ ] Tests pass\n"}
		d.Run.Work.Verification = &run.Verification{Gates: []run.GateResult{
			{Gate: run.Gate{Name: "test"}, Status: run.Passed}, {Gate: run.Gate{Name: "e2e"}, Status: status},
		}}
		if got := new(Publisher).fillTemplate(d); !strings.Contains(got, want+" Tests pass") {
			t.Errorf("with e2e %s, got %q", status, got)
		}
	}
}
