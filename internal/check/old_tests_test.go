package check

import (
	"testing"

	"colony.example/colony/internal/run/evidence"
)

func TestTamperingShowsItsLineButIsNotKnownByIt(t *testing.T) {
	at := func(line int) []evidence.Violation {
		return asViolations([]evidence.Tampering{
			{Kind: "test deleted", Path: "a_test.go", Line: line, Subject: "TestA", Detail: "was commented out"},
		})
	}
	const content = "test deleted: TestA was commented out"
	for line, want := range map[int]string{0: content, 7: content + " (line 7)"} {
		if got := at(line)[0]; got.Detail != want || got.Content != content {
			t.Errorf("line %d gives %+v, want the detail %q", line, got, want)
		}
	}
	if others := apartFrom(at(7), at(9)); len(others) > 0 {
		t.Errorf("the run's own finding is also taken for someone else's: %+v", others)
	}
}
