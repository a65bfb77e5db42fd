package message

import (
	"strings"
	"testing"

	"colony.example/colony/internal/run"
)

func TestAllAdviceToStartAgainKeepsTheOptions(t *testing.T) {
	var prepared run.Work
	prepared.PullRequest = &run.PullRequest{Number: 2}
	prepared.MergeBase.SHA = "c0ffee"
	stops := map[string]run.Run{
		"cancelled in the backlog": {State: run.Cancelled},
		"cancelled at work":        {State: run.Cancelled, Work: prepared},
		"not ready":                {State: run.Blocked, Cause: run.NotReady, Work: prepared},
		"a bad spec":               {State: run.Blocked, Cause: run.BadSpec},
		"no change":                {State: run.Done, Cause: run.Empty},
		"only a plan":              {State: run.Done, Cause: run.PlanOnly},
		"already open":             {State: run.Done, Cause: run.AlreadyOpen, Work: prepared},
	}
	for name, r := range stops {
		r.Flow, r.Request = run.BuildFlow, run.Request{Base: "v1", Approval: true}
		got := Renderer{}.Announcement(run.Change{}, r, run.Report{})
		if !strings.Contains(got, "`/colony plan --base v1`") {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestABranchInAdviceStaysText(t *testing.T) {
	r := run.Run{Flow: run.BuildFlow, State: run.Cancelled, Request: run.Request{Base: "a`<b>"}}
	got := (Renderer{}).Announcement(run.Change{}, r, run.Report{})
	if !strings.Contains(got, "/colony build --base a&#96;") || strings.Contains(got, "<b>") {
		t.Error(got)
	}
}
