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
