package run

import "testing"

func TestWhichDeliveriesTakeAGoAway(t *testing.T) {
	head := Commit{SHA: "head", Tree: "tree"}
	subject := Subject{Tree: head.Tree}
	reviewed := func(gate GateStatus, findings ...Finding) Run {
		return Run{Flow: ReviewFlow, Work: Work{
			Verification: &Verification{Subject: subject, Gates: []GateResult{{Status: gate}}},
			Rounds:       []Round{{Subject: subject, Findings: findings}},
		}}
	}
	for name, c := range map[string]struct {
		run  Run
		kept bool
	}{
		"a review with a suggestion":      {reviewed(Passed, Finding{}), true},
		"a review with a blocker":         {reviewed(Passed, Finding{Blocker: true}), false},
		"a review with a red gate":        {reviewed(Failed), false},
		"a revision that changed nothing": {Run{Flow: ReviseFlow}, true},
	} {
		r := c.run
		r.Work.Start, r.Work.Head, r.Work.PullRequest, r.Work.Delivered = head, head, &PullRequest{Head: head.SHA}, true
		if kept := (Pull{Approved: subject}).After(Run{}, r).Approved == subject; kept != c.kept {
			t.Errorf("%s: the GO is kept: %t", name, kept)
		}
	}
}
