package pr

import (
	"testing"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
)

func TestWhichDeliveriesTakeAGoAway(t *testing.T) {
	head := vcs.Commit{SHA: "head", Tree: "tree"}
	subject := evidence.Subject{Tree: head.Tree}
	reviewed := func(gate evidence.GateStatus, findings ...evidence.Finding) run.Run {
		return run.Run{Flow: run.ReviewFlow, Work: run.Work{
			Verification: &evidence.Verification{Subject: subject, Gates: []evidence.GateResult{{Status: gate}}},
			Judgement:    run.Judgement{Rounds: []evidence.Round{{Subject: subject, Findings: findings}}},
		}}
	}
	for name, c := range map[string]struct {
		run  run.Run
		kept bool
	}{
		"a review with a suggestion":      {reviewed(evidence.Passed, evidence.Finding{}), true},
		"a review with a blocker":         {reviewed(evidence.Passed, evidence.Finding{Blocker: true}), false},
		"a review with a red gate":        {reviewed(evidence.Failed), false},
		"a revision that changed nothing": {run.Run{Flow: run.ReviseFlow}, true},
	} {
		r := c.run
		r.Work.Start, r.Work.Head, r.Work.PullRequest, r.Work.Delivered = head, head, &run.PullRequest{Head: head.SHA}, true
		if kept := (State{Reviews: Reviews{Approved: subject}}).After(run.Run{}, r).Approved == subject; kept != c.kept {
			t.Errorf("%s: the GO is kept: %t", name, kept)
		}
	}
}

func TestAnApprovalOfAChangeOfBehaviourOutlastsOnlyACleanSync(t *testing.T) {
	approved, next := vcs.Commit{SHA: "approved", Tree: "a"}, vcs.Commit{SHA: "next", Tree: "b"}
	for name, c := range map[string]struct {
		incoming  vcs.Commit
		conflicts []string
		held      bool
	}{"a fix": {held: true}, "a clean sync": {incoming: next}, "a resolution": {next, []string{"a.go"}, true}} {
		var r run.Run
		r.Work.Start, r.Work.Head, r.Work.Incoming, r.Work.Conflicts = approved, next, c.incoming, c.conflicts
		r.Work.PullRequest, r.Work.Delivered = &run.PullRequest{Head: next.SHA}, true
		r.Work.Verification = &evidence.Verification{
			Subject: r.Work.Subject(), OldTests: &evidence.OldTests{Changes: []evidence.CheckFinding{{}}},
		}
		p := State{Merging: Merging{Behaviour: []string{approved.SHA}}}.After(run.Run{}, r)
		if held := p.WhyHeld(Status{ApprovedHeads: []string{approved.SHA}}, false) != ""; held != c.held {
			t.Errorf("%s: it is held: %t", name, held)
		}
	}
}
