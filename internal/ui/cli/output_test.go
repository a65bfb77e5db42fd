package cli

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/ui/report"
)

func TestEachStopHasItsAdvice(t *testing.T) {
	const resume = "\n  colony run --resume 7 --sandbox none"
	for want, causes := range map[string][]run.Cause{
		"":                                    {run.BadSpec},
		"To see it:\n  git log -p abc..'a b'": {run.Branched},
		"To answer:" + resume + ` --answer "…"`: {run.Question, run.Obstacle, run.PlanRejected},
		"To build it:" + resume:                 {run.AwaitingApproval},
		"To carry on:" + resume:                 {run.Tripped, ""},

		"To build it:" + resume + "\n\nTo have the plan changed:" + resume + ` --answer "…"`: {run.Unapproved},
		"To carry on with a higher cap:" + resume + " --budget 31": {
			run.OverBudget, run.OverCallCap, run.OverTokens,
		},
		"To give it more tries:" + resume + "\n\nTo have the work as it is:" + resume + " --deliver": {
			run.RedGates, run.Unmet, run.Circling, run.NoGo,
		},
		"To let exactly those changes through:" + resume + ` --waive "why"` +
			"\n\nTo have them undone:" + resume + ` --answer "…"`: {run.Held},
	} {
		for _, cause := range causes {
			r := run.Run{ID: 7, Flow: run.BuildFlow, State: run.Blocked, Cause: cause}
			r.Work.Start.SHA, r.Work.PullRequest = "abc", &run.PullRequest{Branch: "a b"}
			d := report.Detail{Row: report.Row{ID: r.ID}, Entry: store.Entry{Run: r}, Cap: 30 * money.Dollar}
			got := output("advice", advice(d, " --sandbox none"))
			if strings.TrimSpace(got) != want {
				t.Errorf("for %q the advice is %q, want %q", cause, got, want)
			}
		}
	}
}

func TestACheckupShowsBothEndsOfALongOutput(t *testing.T) {
	got := output("checkup", checkup.Report{Subject: "shop", Notes: []checkup.Note{
		{Check: "git", Health: checkup.OK, Detail: "2.50"},
		{Check: "gate", Health: checkup.Warning, Detail: "red" + strings.Repeat("\nx", 2*outputEnds+1), Fix: "Repair it."},
	}})
	end := strings.Repeat("      x\n", outputEnds)
	want := "shop: ready, with warnings\n  ✓ git: 2.50\n  ! gate: red\n" +
		end + "      …\n" + end + "    Fix: Repair it.\n"
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestTheEvidenceAndWhatFellShort(t *testing.T) {
	held := evidence.Violation{Guard: evidence.ProtectedGuard, Patch: "+a\n-b\n"}
	got := output("evidence", report.Detail{
		Checks: []evidence.Check{{Name: "lint"}, {Name: "test", Output: strings.Repeat("x\n", 31)}},
		Work:   run.Work{Verification: &evidence.Verification{Violations: []evidence.Violation{held}}},
	}) + output("caveats", []string{"It is red."}) +
		output("submodules", []vcs.Submodule{{Path: "a"}, {Path: "b", Problem: "it is\ngone"}})
	want := "test printed:\n" + strings.Repeat("  x\n", 30) +
		"\n  +a\n  -b\n  ! It is red.\n! The submodule b was left empty: it is gone.\n"
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestAnAddedCheckThatFailsFailsTheGatesCommand(t *testing.T) {
	r := run.Run{Flow: run.GatesFlow, Work: run.Work{Verification: &evidence.Verification{Others: []evidence.Check{
		{Name: "a", Status: evidence.CheckDoubt}, {Name: "b", Status: evidence.CheckFailed},
	}}}}
	if got := shortfalls(r, false); !slices.Equal(got, []string{"b failed."}) {
		t.Errorf("got %q", got)
	}
	if got := shortfalls(r, true); !slices.Contains(got, "a is in doubt.") {
		t.Errorf("with --strict, got %q", got)
	}
}
