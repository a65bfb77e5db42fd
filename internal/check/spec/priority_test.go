package spec_test

import (
	"strings"
	"testing"

	"colony.example/colony/internal/check/spec"
)

func TestPriority(t *testing.T) {
	for _, c := range []struct {
		text     string
		want     int
		problems string
	}{
		{"", spec.Normal, ""},
		{"## Priority\nNone", spec.Normal, ""},
		{"## Priority\nP0", spec.Critical, ""},
		{"## Priority\n- **Urgent**", spec.Critical, ""},
		{"## Priority\n3", spec.Low, ""},
		{"## Priority: low", spec.Low, ""},
		{"Priority: 1", spec.High, ""},
		{"**Priority:** high\n\nTotals go negative.", spec.High, ""},
		{"## Priority\nP4", 4, ""},
		{"Priority: 5", 5, ""},
		{"## Priority: 10 (nice to have)", 10, ""},
		{"**Priority:** **High** - blocks the release", spec.High, ""},
		{"Priority: -1", spec.Normal, "error"},
		{"Priority: 99999999999999999999", spec.Normal, "error"},
		{"## Priority\nnot high", spec.Normal, "error"},
		{"## Priority\n- high\n- low", spec.High, "error"},
	} {
		t.Run(c.text, func(t *testing.T) {
			got := spec.Parse(c.text, exists)
			equal(t, got.Priority, c.want)
			equal(t, severities(got), c.problems)
		})
	}
}

func TestLabelPriority(t *testing.T) {
	for _, c := range []struct {
		labels string
		want   int
		found  bool
	}{
		{"bug,P1", spec.High, true},
		{"Priority: High", spec.High, true},
		{"priority/low", spec.Low, true},
		{"P4", 4, true},
		{"priority-p2", spec.Normal, true},
		{"low priority,priority:0", spec.Critical, true},
		{"high,1,P,risk/high,priority: soon", spec.Normal, false},
	} {
		if got, found := spec.LabelPriority(strings.Split(c.labels, ",")); got != c.want || found != c.found {
			t.Errorf("%s: got %d, %t", c.labels, got, found)
		}
	}
}
