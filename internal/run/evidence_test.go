package run

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
)

func TestAGateIsReadAgainstTheBase(t *testing.T) {
	red := func(complete bool, failed ...string) evidence.GateResult {
		return evidence.GateResult{
			Status: evidence.Failed, ExitCode: 1, Tests: &evidence.Tests{Failed: failed, Complete: complete},
		}
	}
	green, opaque, timedOut := evidence.GateResult{Status: evidence.Passed}, evidence.GateResult{Status: evidence.Failed,
		ExitCode: 1}, red(true, "a")
	timedOut.TimedOut = true

	for name, c := range map[string]struct {
		base, head evidence.GateResult
		want       evidence.GateStatus
	}{
		"fixed":                          {red(true, "a"), green, evidence.Passed},
		"broken":                         {green, red(true, "a"), evidence.Failed},
		"the same failures":              {red(true, "a", "b"), red(true, "a"), evidence.Inherited},
		"a new failure beside an old":    {red(true, "a"), red(true, "a", "b"), evidence.Failed},
		"a new failure with an old name": {red(true, "a"), red(true, "a", "a"), evidence.Failed},
		"a crash beside an old failure":  {red(true, "a"), red(false, "a"), evidence.Failed},
		"no longer compiles":             {red(true, "a"), opaque, evidence.Failed},
		"now hangs":                      {red(true, "a"), timedOut, evidence.Failed},
		"red on both with no tests":      {opaque, opaque, evidence.Unverified},
		"the base crashed":               {red(false, "a"), red(true, "a"), evidence.Unverified},
	} {
		if got := c.head.Against([]evidence.GateResult{c.base}).Status; got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestMergeFindings(t *testing.T) {
	got := evidence.MergeFindings([]evidence.Finding{
		{Path: "a.go", Line: 3, Message: "This panics when the cart is empty.", Personas: []string{"one"}},
		{Path: "a.go", Line: 3, Message: "The name says nothing.", Personas: []string{"one"}},
		{Path: "b.go", Line: 1, Message: "It leaks.", Blocker: true, Personas: []string{"one"}},
		{
			Path: "a.go", Line: 3, Message: "It panics when the cart is empty: check first.", Blocker: true,
			Personas: []string{"two"},
		},
	})
	want := []evidence.Finding{
		{
			Path: "a.go", Line: 3, Message: "It panics when the cart is empty: check first.", Blocker: true,
			Personas: []string{"two", "one"},
		},
		{Path: "b.go", Line: 1, Message: "It leaks.", Blocker: true, Personas: []string{"one"}},
		{Path: "a.go", Line: 3, Message: "The name says nothing.", Personas: []string{"one"}},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestMergingLosesNoBlockersWords(t *testing.T) {
	got := evidence.MergeFindings([]evidence.Finding{
		{Path: "a.go", Line: 3, Message: "The error from Close is lost.", Blocker: true, Personas: []string{"one"}},
		{Path: "a.go", Line: 3, Message: "The error from Charge is lost.", Blocker: true, Personas: []string{"two"}},
	})
	if want := "The error from Close is lost.\n\ntwo: The error from Charge is lost."; len(got) != 1 ||
		got[0].Message != want {
		t.Errorf("got %+v", got)
	}
}

func TestMoney(t *testing.T) {
	for text, want := range map[string]string{
		"15": "$15.00", "$2.5": "$2.50", "20 usd": "$20.00", ".07": "$0.07", "0.004": "$0.0040", "0.000001": "$0.0001",
		"1.995": "$2.00", "0": "$0.00",
	} {
		if got, err := money.Parse(text); err != nil || got.String() != want {
			t.Errorf("%q is %s (%v), want %s", text, got, err, want)
		}
	}
	for _, text := range []string{"", "1,500", "-3", "1e3", "NaN", "€5", "99999999999"} {
		if got, err := money.Parse(text); err == nil {
			t.Errorf("%q was read as %s", text, got)
		}
	}
}
