package run

import (
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/run/money"
)

func TestAnAuditFilesFollowUpsTwiceAndThenAsks(t *testing.T) {
	prepared := Prepared{
		Policy: Policy{AutoApprove: true, Budget: money.Budget{PerRun: money.Dollar}}, Informed: Informed{Base: onBase},
	}
	r := Enqueue(EpicFlow, Request{}).Run.Admit().Run.Advance(prepared).Run
	r = r.Advance(Planned{Plan: Plan{Parts: make([]Part, 2)}}).Run.Advance(PlanReviewed{Critique{Approve: true}}).Run

	r = r.Hear(Remark{Key: "note", Author: "maintainer", Text: "Use cents.", Passive: true}).Run

	var children []Child
	for r.Phase == DeliverPhase {
		parts := slices.Clone(r.Parts())
		for i := range parts {
			parts[i].Number = 10 + i
		}
		waiting := r.Advance(Filed{parts}).Run
		if children = waiting.Children(r); waiting.State != Backlogged || len(children) != 2 {
			t.Fatalf("after filing, the epic is %s with %d new children", waiting.State, len(children))
		}
		if whole := children[0].Request.PartOf; !strings.HasSuffix(whole, "maintainer added: Use cents.") {
			t.Errorf("a child is not told of the note on its epic: %q", whole)
		}
		r = waiting.Admit().Run.Advance(prepared).Run.Advance(Audited{Gaps: []Part{{}, {DependsOn: []int{1}}}}).Run
	}
	if r.Cause != Unfinished || len(r.Parts()) != 6 || r.Budget().PerRun != 3*money.Dollar ||
		!slices.Equal(children[1].Blockers, []int{14}) {
		t.Errorf("it is %s (%s) with %d parts and %s; the last waited for %v", r.State, r.Cause, len(r.Parts()),
			r.Budget().PerRun, children[1].Blockers)
	}
	if move, err := r.Retry("maintainer"); err != nil || move.Run.Phase != DeliverPhase || len(move.Run.Parts()) != 8 {
		t.Errorf("a retry led to %s with %d parts (%v)", move.Run.Phase, len(move.Run.Parts()), err)
	}
}
