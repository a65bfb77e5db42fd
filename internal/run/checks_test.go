package run

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
)

func TestEveryKindOfEvidenceIsOneCheck(t *testing.T) {
	command, prose := evidence.Criterion{Text: "it runs", Command: "true"}, evidence.Criterion{Text: "it reads well"}
	protected := evidence.Violation{Guard: evidence.ProtectedGuard, Path: "Makefile"}
	gate := func(name string, status evidence.GateStatus) evidence.GateResult {
		return evidence.GateResult{Gate: evidence.Gate{Name: name}, Status: status}
	}
	w := Work{
		Base: Base{Spec: Spec{Criteria: []evidence.Criterion{command, prose}}}, Verification: &evidence.Verification{},
	}
	w.Head.Tree = "new"
	for _, result := range []evidence.Result{
		evidence.Gates{
			gate("a", evidence.Passed), gate("b", evidence.Failed), gate("c", evidence.Inherited),
			gate("d", evidence.Unverified),
			gate("e", evidence.LeftToCI), gate("f", evidence.Skipped), gate("g", evidence.Skipped),
		},
		evidence.Criteria{{Criterion: command, Holds: true, Already: true}},
		evidence.Violations{Own: []evidence.Violation{protected}},
		evidence.Violations{Others: []evidence.Violation{{Guard: evidence.TamperGuard}}},
		evidence.RedGreen{Verdict: evidence.RedByAssertion},
		evidence.Check{Name: "licence", Status: evidence.CheckPassed},
	} {
		result.AddTo(w.Verification)
	}
	list := func() (all string) {
		for _, c := range w.Checks() {
			all += fmt.Sprintf("%s: %s %d; ", c.Name, c.Status, len(c.Findings))
		}
		return all
	}
	const want = "a: passed 0; b: failed 0; c: doubt 0; d: doubt 0; e: skipped 0; Other gates: skipped 0; " +
		"it runs: doubt 0; it reads well: skipped 0; Guards: failed 1; Tampering: doubt 1; Red, then green: passed 0; " +
		"licence: passed 0; "
	if got := list(); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if w.Waivers = []evidence.Waiver{{Violations: []evidence.Violation{protected}}}; !strings.Contains(list(),
		"Guards: doubt 1") {
		t.Errorf("once it is waived: %s", list())
	}
}

// A new check gets all of this from its status alone.
func TestAnyFailedCheckSendsTheWorkBack(t *testing.T) {
	for status, want := range map[evidence.CheckStatus]Phase{
		evidence.CheckFailed: FixPhase, evidence.CheckDoubt: DecidePhase, evidence.CheckPassed: DecidePhase,
	} {
		policy := Policy{Phases: Switches{Implement: true}, MaxFixes: 1}
		r := Start(BuildFlow, Request{}).Run.Advance(Prepared{Policy: policy, Informed: Informed{Base: onBase}}).Run
		r = r.Advance(Implemented{Edit: Edit{Head: vcs.Commit{Tree: "new"}}}).Run
		verify := func() {
			v := evidence.Verification{Subject: r.Work.Subject()}
			evidence.Check{Name: "licence", Status: status}.AddTo(&v)
			r = r.Advance(Verified{v}).Run
		}
		if verify(); r.Phase != want {
			t.Fatalf("%s leads to %s", status, r.Phase)
		} else if want != FixPhase {
			continue
		}
		r = r.Advance(Fixed{Edit: Edit{Head: vcs.Commit{Tree: "newer"}}}).Run
		const said = `The check "licence" failed.`
		if verify(); r.State != Blocked || r.Reason != said || !slices.Contains(r.Caveats(), said) {
			t.Errorf("after its last fix it is %s (%s), with the caveats %q", r.State, r.Reason, r.Caveats())
		}
	}
}

func TestTheGuardsClaimNothingAboutOtherPeoplesCommits(t *testing.T) {
	for _, c := range (Work{Verification: &evidence.Verification{}}).Checks() {
		if c.Name == "Guards" && c.Status == evidence.CheckSkipped {
			return
		}
	}
	t.Error("the guards are not shown as skipped")
}
