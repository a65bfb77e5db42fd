package message

import (
	"strings"
	"testing"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/pr"
)

func TestTestsPassOnlyIfEveryKindOfThemWasSeenTo(t *testing.T) {
	for status, want := range map[evidence.GateStatus]string{
		evidence.Passed: "[x]", evidence.Skipped: "[x]", evidence.LeftToCI: "[ ]", evidence.Inherited: "[ ]",
	} {
		d := pr.Delivery{Template: "- [ ] Tests pass\n"}
		d.Run.Work.Verification = &evidence.Verification{Gates: []evidence.GateResult{
			{Gate: evidence.Gate{Name: "test"}, Status: evidence.Passed}, {Gate: evidence.Gate{Name: "e2e"}, Status: status},
		}}
		if got := (Renderer{}).fillTemplate(d, ""); !strings.Contains(got, want+" Tests pass") {
			t.Errorf("with e2e %s, got %q", status, got)
		}
	}
}
