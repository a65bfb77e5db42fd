package run

import (
	"fmt"
	"strings"
	"testing"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
)

var onBase = Base{MergeBase: vcs.Commit{SHA: "base", Tree: "base"}, Start: vcs.Commit{SHA: "base", Tree: "base"}}

// The random adversary is seldom stubborn for long. This one never gives an inch.
func TestAPhaseThatNeverSucceedsStopsTheRun(t *testing.T) {
	newTree := func(r Run) vcs.Commit { return vcs.Commit{SHA: fmt.Sprint(r.Step), Tree: fmt.Sprint(r.Step)} }
	for name, c := range map[string]struct {
		gate  evidence.GateStatus
		fixes int
		cause Cause
	}{
		"gates that stay red":     {evidence.Failed, 2, RedGates},
		"blockers that never end": {evidence.Passed, 2, NoGo},
	} {
		t.Run(name, func(t *testing.T) {
			r := Start(BuildFlow, Request{}).Run.Advance(Prepared{
				Policy:   Policy{Phases: Switches{Implement: true, Review: true, Deliver: true}, MaxFixes: 2},
				Informed: Informed{Base: onBase},
			}).Run
			for r.State == Running && r.Step < 100 {
				r = r.Advance(map[Phase]Outcome{
					ImplementPhase: Implemented{Edit: Edit{Head: newTree(r)}},
					FixPhase:       Fixed{Edit: Edit{Head: newTree(r)}},
					VerifyPhase: Verified{
						evidence.Verification{
							Subject: r.Work.Subject(), Gates: []evidence.GateResult{{Status: c.gate, Excerpt: strings.Repeat("x", r.Step)}},
						},
					},
					ReviewPhase: Reviewed{evidence.Round{Subject: r.Work.Subject(), Findings: []evidence.Finding{{Blocker: true}}}},
					DecidePhase: Decided{evidence.Decision{Subject: r.Work.Subject()}},
				}[r.Phase]).Run
			}
			if r.Cause != c.cause || r.Work.Fixes != c.fixes {
				t.Errorf("it is %s (%s) after %d fixes, want %s after %d", r.State, r.Cause, r.Work.Fixes, c.cause, c.fixes)
			}
		})
	}
}

func TestFixesThatGetNowhereStopEarly(t *testing.T) {
	type try struct{ tree, output string }
	for want, tries := range map[string][]try{
		"the last fix changed nothing":     {{"a", "x"}, {"a", "y"}},
		"a state that had already failed":  {{"a", "x"}, {"b", "y"}, {"a", "z"}},
		"fails in exactly the same way as": {{"a", "a_test.go:12: got 3 (0.01s)"}, {"b", "a_test.go:14: got 3 (0.52s)"}},
		"Fix 2 of 9":                       {{"a", "a_test.go:12: got 3"}, {"b", "a_test.go:12: got 4"}},
	} {
		r := Start(BuildFlow, Request{}).Run.Advance(Prepared{
			Policy: Policy{Phases: Switches{Implement: true}, MaxFixes: 9}, Informed: Informed{Base: onBase},
		}).Run
		for _, try := range tries {
			edit := Edit{Head: vcs.Commit{Tree: try.tree}}
			r = r.Advance(map[Phase]Outcome{ImplementPhase: Implemented{Edit: edit}, FixPhase: Fixed{Edit: edit}}[r.Phase]).Run
			r = r.Advance(Verified{
				evidence.Verification{
					Subject: r.Work.Subject(), Gates: []evidence.GateResult{{Status: evidence.Failed, Excerpt: try.output}},
				},
			}).Run
		}
		if !strings.Contains(r.Reason, want) {
			t.Errorf("after %v it is %s: %s", tries, r.State, r.Reason)
		}
	}
}

func TestReviewFixesThatUndoEachOtherStopEarly(t *testing.T) {
	r := Start(BuildFlow, Request{}).Run.Advance(Prepared{
		Policy: Policy{Phases: Switches{Implement: true, Review: true}, MaxFixes: 9}, Informed: Informed{Base: onBase},
	}).Run
	for _, tree := range []string{"a", "b", "a"} {
		edit := Edit{Head: vcs.Commit{Tree: tree}}
		r = r.Advance(map[Phase]Outcome{ImplementPhase: Implemented{Edit: edit}, FixPhase: Fixed{Edit: edit}}[r.Phase]).Run
		r = r.Advance(Verified{evidence.Verification{Subject: r.Work.Subject()}}).Run
		r = r.Advance(Reviewed{evidence.Round{Subject: r.Work.Subject(), Findings: []evidence.Finding{{Blocker: true}}}}).Run
	}
	if r.Cause != Circling {
		t.Errorf("it is %s: %s", r.State, r.Reason)
	}
}
