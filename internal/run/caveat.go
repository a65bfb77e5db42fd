package run

import (
	"fmt"
	"strings"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/words"
)

// Caveats lists what stands between the work and being ready for a maintainer.
// Work with any caveat opens only a draft, fails its check run, and is not merged.
func (r Run) Caveats() []string {
	if r.Flow == OnboardFlow { // it delivers only what has passed, and its reviewer is a person
		return nil
	}
	var caveats []string
	add := func(format string, args ...any) { caveats = append(caveats, fmt.Sprintf(format, args...)) }

	if tasks, done := len(r.Tasks()), len(r.Work.Notes); done < tasks {
		add("Only %d of %s finished.", done, words.Count(tasks, "task"))
	}
	unmet := 0
	if v := r.Work.CurrentVerification(); v == nil {
		add("The gates have not run on this commit.")
	} else {
		if failures := v.DescribeFailures(); failures != "" {
			add("%s", failures)
		}
		if unknown := v.With(evidence.Unverified); len(unknown) > 0 {
			add("Unverified: %s. Red on the base commit too, with no per-test results to show that this change adds no failure.",
				strings.Join(unknown, ", "))
		}
		unmet = len(v.Criteria.Unmet())
	}
	switch round := r.Work.CurrentRound(); {
	case round == nil && r.Reviews():
		add("This commit has not been reviewed.")
	case round != nil && len(round.Blockers()) > 0:
		add("Review left %s open.", words.Count(len(round.Blockers()), "blocker"))
		unmet += len(round.Criteria.Unmet())
	}
	if unmet > 0 {
		add("Acceptance criteria that do not hold: %d.", unmet)
	}
	switch decision := r.Work.CurrentDecision(); {
	case decision == nil && wantsDecision(r):
		add("There is no decision on this commit.")
	case decision != nil && !decision.Go:
		add("The decision was NO-GO.")
	}
	return caveats
}

// Draft reports whether a build may go out only as a draft.
func (r Run) Draft() bool { return r.Work.AsIs || len(r.Caveats()) > 0 }

// CanApprove reports whether a GO would be for all of the pull request. A run that posts no
// review does not weigh what earlier ones found, so it can only carry a GO forward.
func (r Run) CanApprove() bool { return r.PostsReview() || r.Work.StartApproved }

// Approves reports whether all of the pull request, as the run leaves it, has been verified and judged GO.
func (r Run) Approves() bool {
	return r.Work.CurrentDecision() != nil && len(r.Caveats()) == 0 && r.CanApprove()
}
