package evidence

import (
	"encoding/json"
	"strings"
	"testing"
	"time"
)

func TestConcerns(t *testing.T) {
	for _, c := range []struct {
		paths, changed string
		want           bool
	}{
		{"", "", true},
		{"", "elsewhere/a.go", true},
		{"api/**", "", false},
		{"api/**", "web/a.ts api/v1/a.go", true},
		{"api/**", "apis/a.go", false},
		{"api/** !**/*.md", "api/README.md", false},
		{"api/** !**/*.md", "api/README.md api/a.go", true},
		{"!docs/**", "a.go", true},
		{"!docs/**", "docs/a.md", false},
		{"** !pkg/** pkg/a/**", "pkg/a/x", true},
		{"** !pkg/** pkg/a/**", "pkg/b/x", false},
	} {
		if got := (Gate{Dir: "api", Paths: strings.Fields(c.paths)}).Concerns(strings.Fields(c.changed)); got != c.want {
			t.Errorf("%q concerns %q: %t", c.paths, c.changed, got)
		}
	}
}

func TestAStoredGateIsStillTheSame(t *testing.T) {
	var stored Gate
	if err := json.Unmarshal([]byte(`{"name": "a", "command": "b"}`), &stored); err != nil ||
		!stored.Same(Gate{Name: "a", Command: "b", Paths: []string{}}) {
		t.Errorf("got %+v, %v", stored, err)
	}
	for _, other := range []Gate{{Name: "a"}, {Command: "a"}, {Dir: "a"}, {Paths: []string{"a"}},
		{Timeout: time.Second}, {CI: true}} {
		if other.Same(Gate{}) {
			t.Errorf("%+v is taken for an empty gate", other)
		}
	}
}

func TestAGateThatDidNotRunIsNeitherRedNorAnExcuse(t *testing.T) {
	for _, c := range []struct {
		base, head GateStatus
		want       string
	}{
		{Failed, Skipped, "skipped: nothing that it covers has changed"},
		{Failed, LeftToCI, "left to the repository's CI"},
		{Skipped, Failed, "failed with exit code 0"},
		{LeftToCI, Failed, "failed with exit code 0"},
		{Failed, Failed, "unverified: red, and red on the base commit too"},
	} {
		if got := (GateResult{Status: c.head}).Against([]GateResult{{Status: c.base}}).Describe(); got != c.want {
			t.Errorf("%s against %s: %s", c.head, c.base, got)
		}
	}
}
