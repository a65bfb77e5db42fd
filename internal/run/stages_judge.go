package run

import (
	"fmt"
	"strings"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/words"
)

// These stages judge a change, and send it back while the policy allows.

func verified(r Run) *step {
	if v := r.Work.CurrentVerification(); v != nil && v.Partial == r.BetweenTasks() {
		return nil
	}
	if r.BetweenTasks() {
		return enter(VerifyPhase, "Running the spec's verification commands.")
	}
	return enter(VerifyPhase, "Running the gates on the commit.")
}

// BetweenTasks reports whether there are tasks still to come, so that only the spec's verification commands apply.
func (r Run) BetweenTasks() bool {
	return r.Flow == BuildFlow && !r.Work.Salvage && len(r.Work.Notes) < len(r.Tasks())
}

func green(r Run) *step {
	v := r.Work.CurrentVerification()
	if red := v.Naming(evidence.Failed); len(red) > 0 {
		return sendToFix(r, RedGates, "Red gates: "+strings.Join(red, ", ")+".")
	}
	if unmet := v.Owed(); len(unmet) > 0 {
		return sendToFix(r, Unmet, fmt.Sprintf("Acceptance criteria that do not hold: %d of %d.", len(unmet), len(v.Criteria)))
	}
	return nil
}

func safe(r Run) *step {
	if len(r.Work.Forbidden()) == 0 {
		return nil
	}
	return sendToFix(r, Unsafe, "The work holds something that Colony will not push.")
}

// sendToFix sends what verify found to fix, for as long as the policy allows and the fixes get somewhere.
func sendToFix(r Run, cause Cause, problem string) *step {
	switch {
	case r.Work.Salvage || r.Work.GateFixes >= r.Policy.MaxFixes:
		return block(VerifyPhase, cause, problem)
	case r.Work.Spinning != "":
		return block(VerifyPhase, cause, problem+" Stopped early: "+r.Work.Spinning+".")
	}
	return enter(FixPhase, "%s Fix %d of %d.", problem, r.Work.GateFixes+1, r.Policy.MaxFixes)
}

// honest sends each sign of tampering back once. One that stays is for a person: see cleared.
func honest(r Run) *step {
	fresh := r.Work.FreshTampering()
	if len(fresh) == 0 || r.Work.TamperFixes >= max(r.Policy.MaxFixes, 1) {
		return nil
	}
	return enter(FixPhase, "The change weakens its checks in %s.", words.Count(len(fresh), "place"))
}

func reviewed(r Run) *step {
	round := r.Work.CurrentRound()
	switch {
	case !r.Reviews():
		return nil
	case round == nil:
		return enter(ReviewPhase, "Review round %d.", len(r.Work.Rounds)+1)
	case !mayFix(r) || r.Work.ReviewFixes >= r.Policy.MaxFixes:
		return nil
	case len(round.Blockers()) > 0 && r.Work.Circling():
		return block(ReviewPhase, Circling, "Stopped early: the fixes have brought the files back to a state that review had already turned down.")
	case len(round.Blockers()) > 0:
		return enter(FixPhase, "Review found %s. Fix %d of %d.", words.Count(len(round.Blockers()), "blocker"), r.Work.ReviewFixes+1, r.Policy.MaxFixes)
	case r.Flow == ReviewFlow && len(r.Work.Rounds) == 1 && len(round.Findings) > 0:
		return enter(FixPhase, "Applying the review's suggestions.")
	}
	return nil
}

// Reviews reports whether the run has reviewers. A person who asks for a review gets one whatever the settings say.
func (r Run) Reviews() bool { return r.Policy.Phases.Review || r.Flow == ReviewFlow }

// accepted keeps the decision from overruling a criterion that a reviewer found unmet.
func accepted(r Run) *step {
	round := r.Work.CurrentRound()
	if round == nil || len(round.Unmet()) == 0 {
		return nil
	}
	return block(ReviewPhase, Unmet, "Review found that this does not hold: "+round.Unmet()[0].Text)
}

func decided(r Run) *step {
	switch decision := r.Work.CurrentDecision(); {
	case decision == nil:
		return enter(DecidePhase, "Deciding whether the work is ready.")
	case decision.Go || !r.Work.Changed(): // a verdict on other people's work is only reported
		return nil
	case decision.Appealed:
		return enter(FixPhase, "Working on the reasons for the NO-GO.")
	default:
		return block(DecidePhase, NoGo, decision.Summary)
	}
}
