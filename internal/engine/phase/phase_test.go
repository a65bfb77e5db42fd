package phase

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/evidence"
)

func TestEveryPhaseIsDefined(t *testing.T) {
	got, want := slices.Sorted(maps.Keys(defined)), slices.Sorted(slices.Values(run.Phases()))
	if !slices.Equal(got, want) {
		t.Errorf("these are defined: %v\nand these are in the table: %v", got, want)
	}
}

func TestPrepareStopsBeforeAnythingIsSpent(t *testing.T) {
	for settings, reason := range map[string]string{
		"max_fixez: 1":          `unknown key "max_fixez"`,
		"base: mian":            "The nearest is `main`",
		"image: '--privileged'": "image",
	} {
		t.Run(settings, func(t *testing.T) {
			b := newBench(t)
			b.settings += settings
			b.expectStop(run.NotReady, reason)
			if b.run.Phase != run.PreparePhase || b.calls(run.ImplementPhase) > 0 {
				t.Errorf("it got as far as %s", b.run.Phase)
			}
		})
	}
}

func TestAnAgentsQuestionBlocksTheRunAndKeepsItsEdits(t *testing.T) {
	b := newBench(t)
	b.agent(run.ImplementPhase, "echo salut > greeting", `{"status":"question","summary":"Formal?"}`)
	b.expectStop(run.Question, "Formal?")

	b.commit(store.Next{Moves: []run.Move{must(b.run.Answer(run.Remark{Author: "ann", Text: "No."}))}})
	b.agent(run.ImplementPhase, "", `{"status":"done","summary":"Informal."}`)
	b.expectStop(run.Opened, "")
	b.expectPrompt(run.ImplementPhase, "ann answered: No.", "## Work so far")
	if got := b.sh("git -C repo show colony/7-greet-in-french:greeting"); got != "salut" {
		t.Errorf("the branch has %q", got)
	}
}

func TestTheRunStopsAfterThreeAnswersThatDoNotFit(t *testing.T) {
	for answer, fault := range map[string]string{
		`{"status":"finished","summary":""}`:               "/status",
		`{"status":"needs_plan","summary":"It is large."}`: "cannot be needs_plan", // planning is off
	} {
		t.Run(fault, func(t *testing.T) {
			b := newBench(t)
			b.agent(run.ImplementPhase, "", answer)
			b.expectStop(run.Tripped, fault)
			if b.calls(run.ImplementPhase) != 3 {
				t.Errorf("there were %d calls", b.calls(run.ImplementPhase))
			}
			b.expectPrompt(run.ImplementPhase, "## Your last try", fault)
		})
	}
}

func TestARepeatedPhaseDoesNotPayForItsCallAgain(t *testing.T) {
	b := newBench(t)
	b.until(run.ImplementPhase)
	first, second := must(b.try()).Outcome.(run.Implemented), must(b.try()).Outcome.(run.Implemented)
	if b.calls(run.ImplementPhase) != 1 || first.Head != second.Head || first.Head == b.run.Work.Head {
		t.Errorf("%d calls gave %v and %v", b.calls(run.ImplementPhase), first.Head, second.Head)
	}
}

func TestVerifyReportsEveryCheckAndFixIsToldOfTheRedOne(t *testing.T) {
	b := newBench(t)
	b.agent(run.ImplementPhase, "echo broken > greeting; ln -s /etc out", `{"status":"done","summary":"Done."}`)
	b.agent(run.FixPhase, "echo bonjour > greeting; rm out", `{"status":"done","summary":"Fixed."}`)
	statuses := func() (all []string) {
		for _, c := range b.run.Work.Checks() {
			all = append(all, c.Name+" "+string(c.Status))
		}
		return all
	}
	b.until(run.FixPhase)
	if want := []string{"test failed", "Guards failed", "Tampering passed"}; !slices.Equal(statuses(), want) {
		t.Errorf("got %q, want %q", statuses(), want)
	}
	b.until(run.DecidePhase)
	b.expectPrompt(run.FixPhase, "[failed] test: failed with exit code 1\n$ ! grep broken greeting\nbroken",
		"- out is a symbolic link")
	b.expectPrompt(run.ReviewPhase, "[passed] test: passed\n[passed] Guards:", "+bonjour")
}

func TestAReviewThatContradictsItselfDoesNotApprove(t *testing.T) {
	for answer, want := range map[string]string{
		`{"verdict":"approve","summary":"","findings":[{"severity":"blocker","message":"Wrong."}]}`: "Wrong.",
		`{"verdict":"request_changes","summary":"Not this way."}`:                                   "Not this way.",
	} {
		t.Run(want, func(t *testing.T) {
			b := newBench(t)
			b.agent(run.ReviewPhase, "", answer)
			b.until(run.FixPhase)
			round := b.run.Work.Rounds[0]
			if blockers := round.Blockers(); round.Verdicts[0].Approve || len(blockers) != 1 || blockers[0].Message != want {
				t.Errorf("the round is %+v", round)
			}
		})
	}
}

func TestAPlanReviewThatContradictsItselfDoesNotApprove(t *testing.T) {
	for severity, want := range map[string]bool{"suggestion": true, "blocker": false} {
		t.Run(severity, func(t *testing.T) {
			b := newBench(t)
			b.until(run.ImplementPhase)
			b.run.Phase, b.run.Work.Plan = run.PlanReviewPhase, new(run.Plan)
			b.agent(run.PlanReviewPhase, "",
				`{"verdict":"approve","summary":"","findings":[{"severity":"`+severity+`","message":"Wrong."}]}`)
			if got := must(b.try()).Outcome.(run.PlanReviewed).Critique; got.Approve != want {
				t.Errorf("the critique is %+v", got)
			}
		})
	}
}

func TestDecideAsksNoModelAboutARedGate(t *testing.T) {
	b := newBench(t)
	b.until(run.DecidePhase)
	b.run.Work.Verification.Gates[0].Status = evidence.Failed
	decision := must(b.try()).Outcome.(run.Decided).Decision
	if decision.Go || decision.Summary != "Red gates: test." || b.calls(run.DecidePhase) > 0 {
		t.Errorf("%d calls gave %+v", b.calls(run.DecidePhase), decision)
	}
}

func TestDeliverCanBeRepeatedAndTakesNobodysBranch(t *testing.T) {
	b := newBench(t)
	b.until(run.DeliverPhase)
	b.sh("git -C repo branch colony/7-greet-in-french")
	must(b.try())
	must(b.try())
	const want = "colony/7-greet-in-french Begin\ncolony/7-greet-in-french-2 Greet in French\nmain Begin"
	if got := b.sh("git -C repo branch --format '%(refname:short) %(subject)'"); got != want {
		t.Errorf("the branches are\n%s", got)
	}
	if d := b.deliveries; len(d) != 2 || d[0].Branch != d[1].Branch || d[1].Head != b.run.Work.Head {
		t.Errorf("the deliveries are %+v", d)
	}
}

func TestDeliverRefusesATreeThatWasNotVerified(t *testing.T) {
	b := newBench(t)
	b.until(run.DeliverPhase)
	b.run.Work.Verification.Subject.Tree = b.run.Work.Start.Tree
	if _, err := b.try(); err == nil || b.sh("git -C repo branch") != "* main" {
		t.Errorf("it ended with %v", err)
	}
}

func TestDiagnoseDoesNotBlameAChangeForItsBase(t *testing.T) {
	b := newBench(t)
	b.until(run.VerifyPhase)
	red := ci.Checks{{Name: "test", State: ci.Failed}}
	b.run.Flow, b.run.Phase, b.run.Work.Start = run.FixCIFlow, run.DiagnosePhase, b.run.Work.Head
	b.ci = map[string]ci.Checks{b.run.Work.Start.SHA: red, b.run.Work.MergeBase.SHA: red}
	j := b.job()
	_, err := ownFailures(t.Context(), attempt{Job: j})
	if exit, _ := errors.AsType[job.Exit](err); !strings.Contains(fmt.Sprint(exit.Outcome), "is red on `main` too: test") {
		t.Errorf("it ended with %v", err)
	}
	delete(b.ci, b.run.Work.MergeBase.SHA)
	if own, err := ownFailures(t.Context(), attempt{Job: j}); len(own) != 1 || err != nil {
		t.Errorf("with a green base, the failures are %v, %v", own, err)
	}
}
