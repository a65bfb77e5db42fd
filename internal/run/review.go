package run

import (
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/words"
)

// Judgement is what agents that did not write the work think of it.
type Judgement struct {
	Rounds   []evidence.Round   `json:"rounds"`
	Decision *evidence.Decision `json:"decision"`
}

func wantsDecision(r Run) bool { return r.Flow != ReviewFlow || r.Request.Decide || r.Work.Changed() }
func needsJudging(r Run) bool  { return !r.OnlyMerges() }

// OnlyMerges reports whether the run merges a pull request that has its GO already.
func (r Run) OnlyMerges() bool { return r.Flow.Merges() && r.Work.StartApproved }

// JudgedFrom is where the change that the run answers for begins.
func (r Run) JudgedFrom() vcs.Commit {
	if r.JudgesWhole() {
		return r.Work.MergeBase
	}
	return r.Work.Start
}

// CriteriaToJudge lists the prose criteria, unless the run cannot give a GO: they may not have held before it.
func (r Run) CriteriaToJudge() []evidence.Criterion {
	if !r.CanApprove() {
		return nil
	}
	return r.Work.Spec.Prose()
}

// Unfixed is the run as it stood before its first fix, without the gates' results.
func (r Run) Unfixed() Run {
	w, rounds := &r.Work, r.Work.Rounds
	w.Head, w.Rounds, w.Verification, w.Decision = w.Start, nil, nil, nil
	if len(rounds) > 0 && rounds[0].Commit == w.Start.SHA {
		w.Rounds = []evidence.Round{rounds[0]}
		w.Rounds[0].Replied = false
	}
	return r
}

func reviewed(r Run) *step {
	round, fixes := r.Work.CurrentRound(), r.Policy.MaxFixes
	if r.Request.Fix {
		fixes = max(fixes, 1) // whoever asks for a fix gets one
	}
	switch {
	case !r.Reviews():
		return nil
	case round == nil:
		return enter(ReviewPhase, "Review round %d.", len(r.Work.Rounds)+1)
	case !r.MayPush() || r.Work.ReviewFixes >= fixes:
		return nil
	case len(round.Blockers()) > 0 && r.Work.Circling():
		return block(ReviewPhase, Circling,
			"Stopped early: the fixes have brought the files back to a state that review had already turned down.")
	case len(round.Blockers()) > 0:
		return enter(FixPhase, "Review found %s. Fix %d of %d.", words.Count(len(round.Blockers()), "blocker"),
			r.Work.ReviewFixes+1, fixes)
	case r.Flow == ReviewFlow && len(r.Work.Rounds) == 1 && len(round.Findings) > 0:
		return enter(FixPhase, "Applying the review's suggestions.")
	}
	return nil
}

// Reviews reports whether the run has reviewers. A person who asks for a review gets one whatever the settings say.
func (r Run) Reviews() bool { return r.Policy.Phases.Review || r.Flow == ReviewFlow }

// Reviewed is the outcome of review.
type Reviewed struct{ Round evidence.Round }

func (o Reviewed) record(r *Run) {
	o.Round.Criteria = r.giveWay(o.Round.Criteria)
	r.Work.Rounds = collect.Append(r.Work.Rounds, o.Round)
}

// accepted keeps the decision from overruling a criterion that a reviewer found unmet.
func accepted(r Run) *step {
	round := r.Work.CurrentRound()
	if round == nil || len(round.Criteria.Unmet()) == 0 {
		return nil
	}
	return block(ReviewPhase, Unmet, "Review found that this does not hold: "+round.Criteria.Unmet()[0].Text)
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

// Decided is the outcome of decide.
type Decided struct{ Decision evidence.Decision }

func (o Decided) record(r *Run) { r.Work.Decision = &o.Decision }

// CurrentRound is the review of the work as it stands, or nil. A round that a
// fix has replied to is spent, even if the fix changed nothing.
func (w Work) CurrentRound() *evidence.Round {
	if len(w.Rounds) == 0 {
		return nil
	}
	last := &w.Rounds[len(w.Rounds)-1]
	if last.Subject != w.Subject() || last.Replied {
		return nil
	}
	return last
}

// EarlierBlockers lists the blockers that were sent to a fix.
func (w Work) EarlierBlockers() []evidence.Finding {
	var blockers []evidence.Finding
	for _, round := range w.Rounds {
		if round.Replied {
			blockers = append(blockers, round.Blockers()...)
		}
	}
	return blockers
}

// CurrentDecision is the decision on the work as it stands, or nil.
func (w Work) CurrentDecision() *evidence.Decision {
	if w.Decision == nil || w.Decision.Subject != w.Subject() {
		return nil
	}
	return w.Decision
}

// ForegoneDecision is the one for which no model need be asked, or nil. None overrules a check, and only a person
// may ask for a second opinion on files that were rejected before.
func (r Run) ForegoneDecision(rejected evidence.Subject) *evidence.Decision {
	decision := &evidence.Decision{Subject: r.Work.Subject()}
	v, round := r.Work.CurrentVerification(), r.Work.CurrentRound()
	switch failures := v.DescribeFailures(); {
	case failures != "":
		decision.Summary = failures
	case r.Flow.Merges() && r.Request.Automatic && rejected == decision.Subject:
		decision.Summary = "These same files have been judged NO-GO. `/colony merge` asks for a new decision."
	case r.Work.Full() || rejected == decision.Subject || len(v.Tampering)+len(v.Criteria.Unmet()) > 0,
		len(v.With(evidence.Unverified)) > 0, r.Work.unruled():
		return nil
	case round == nil:
		decision.Go, decision.Summary = true, "No check failed. Review is turned off, so no other agent has read it."
	case len(round.Blockers()) == 0:
		decision.Go, decision.Summary = true, "No check failed, and review left no blocker."
	default:
		return nil
	}
	return decision
}
