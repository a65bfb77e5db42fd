package run

import (
	"colony.example/colony/internal/text/words"
)

// These stages get a change made.

func prepared(r Run) *step {
	switch {
	case r.Prepared() && !r.Work.Stale:
		return nil
	case r.Work.Overtaken > 0 && r.Flow == BuildFlow:
		return enter(PreparePhase, "The base branch was rewritten, or its workflows have changed. Moving the work onto it as it is now.")
	case r.Work.Overtaken > 0:
		return enter(PreparePhase, "Somebody pushed to the branch. Starting again from their commits.")
	case r.Flow.Proposes():
		return enter(PreparePhase, "Reading the settings.")
	}
	return enter(PreparePhase, "Reading the settings and running the gates on the base commit.")
}

func researched(r Run) *step {
	if r.Work.Research != nil || !r.Policy.Phases.Research {
		return nil
	}
	return enter(ResearchPhase, "Finding out how the code works today.")
}

func planned(r Run) *step {
	switch {
	case r.Work.Plan != nil && !r.Work.Replan, (!r.Policy.Phases.Plan || r.Request.Checkout().SkipPlan) && !r.Request.Approval:
		return nil
	case r.Work.Replan:
		return enter(PlanPhase, "Revising the plan.")
	}
	return enter(PlanPhase, "Reading the code and writing a plan.")
}

func planReviewed(r Run) *step {
	switch review := r.Work.PlanReview; {
	case r.Work.Plan == nil || (!r.Policy.Phases.PlanReview && r.Flow != EpicFlow):
		return nil
	case review == nil:
		return enter(PlanReviewPhase, "A fresh agent is checking the plan.")
	case !review.Approve:
		return block(PlanReviewPhase, PlanRejected, review.Summary)
	}
	return nil
}

func approved(r Run) *step {
	if r.Work.ApprovedBy != "" || !r.Policy.Phases.Implement || (!r.Policy.PlanApproval && !r.Request.Approval) {
		return nil
	}
	return block(PlanPhase, Unapproved, "Nothing is implemented until the plan is approved.")
}

func implemented(r Run) *step {
	tasks, done := r.Tasks(), len(r.Work.Notes)
	switch {
	case !r.Policy.Phases.Implement:
		return finish(r.Phase, PlanOnly, "The settings turn implementing off, so the run ends here.")
	case done == len(tasks):
		return nil
	}
	if done > 0 && len(r.Work.Spec.Verification) > 0 {
		if next := all(verified, green)(r); next != nil {
			return next
		}
	}
	return enter(ImplementPhase, "Task %d of %d: %s", done+1, len(tasks), tasks[done].Title)
}

// combined merges the base branch in, or puts the run's work on top of what a person has pushed.
func combined(r Run) *step {
	switch {
	case r.Work.Carried != nil:
		return enter(ResolvePhase, "Putting Colony's work on top of the new commits.")
	case r.Flow == SyncFlow && !r.Work.Changed():
		return enter(ResolvePhase, "Merging %s into the branch.", r.Work.BaseBranch)
	}
	return nil
}

func diagnosed(r Run) *step {
	if r.Work.Diagnosis != nil {
		return nil
	}
	return enter(DiagnosePhase, "Finding out what failed in CI, and whether this change is to blame.")
}

// assigned is the first fix of a flow that exists to make one.
func assigned(r Run) *step {
	switch {
	case r.Work.Assigned:
		return nil
	case r.Flow == FixCIFlow:
		return enter(FixPhase, "Fixing what failed in CI.")
	}
	return enter(FixPhase, "Working on the requested changes, with %s.", words.Count(len(r.Work.Threads), "open thread"))
}

func changed(r Run) *step {
	if r.Work.Changed() {
		return nil
	}
	return finish(r.Phase, Empty, "The agent finished without changing anything.")
}

func proposed(r Run) *step {
	if r.Work.Proposal == nil {
		return enter(ProposePhase, "Reading the repository and drafting a proposal.")
	}
	return finish(ProposePhase, Proposed, r.Work.Proposal.Summary)
}
