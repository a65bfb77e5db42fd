package pr

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/words"
)

// Status is all that bears on merging a pull request.
type Status struct {
	Facts
	CI        ci.Checks
	Workflows Expectation // this and BaseCI are read for a merge, and where CI may be missing
	BaseCI    ci.Checks

	Rules         Rules
	Approvers     []string // with write access, like Objectors
	Objectors     []string
	ApprovedHeads []string // by the approvers
	Approvals     int      // reviews that ever approved, whoever wrote them
	NeedsReview   bool     // GitHub says that the approvals do not satisfy the rules
	OpenThreads   int
	Unchecked     bool      // the head lacks a passing check run of Colony's; read only where the rules require one
	Readied       time.Time // when it last stopped being a draft
}

// Readiness says why a pull request cannot be merged yet, if it cannot.
type Readiness struct {
	Refusals  []string  // for a person to put right
	Holds     []string  // for a person to release
	Waits     []string  // time may put these right
	Until     time.Time // when one of the waits ends by itself
	Blocked   bool      // the only wait is for a rule that nobody may know of
	NeedsSync bool
}

// CheckName is the name of Colony's own check run.
const CheckName = "Colony"

// unreported lists the checks that the rules require, and that have not started.
func (s Status) unreported() []string {
	return collect.Filter(s.Rules.Checks, func(name string) bool { return name != CheckName && !s.CI.Has(name) })
}

// Readiness checks CI, the labels, the reviews and the branch's rules. Patience is how long CI may take to start.
// The refusals and holds are stored as they are worded: see obstacleIn.
func (s Status) Readiness(policy run.Policy, now time.Time, patience time.Duration) (r Readiness) {
	refuse := func(when bool, format string, args ...any) {
		if when {
			r.Refusals = append(r.Refusals, fmt.Sprintf(format, args...))
		}
	}
	wait := func(when bool, format string, args ...any) {
		if when {
			r.Waits = append(r.Waits, fmt.Sprintf(format, args...))
		}
	}
	failed, pending, unapproved := s.CI.In(ci.Failed), s.CI.In(ci.Pending), s.CI.In(ci.Unapproved)
	missing := s.unreported()
	r.NeedsSync = s.Conflicts() || s.Behind
	for _, label := range collect.Filter(s.Labels, policy.Merge.HeldBy) {
		r.Holds = append(r.Holds, fmt.Sprintf("The label `%s` holds it. Remove the label to release it.", label))
	}

	refuse(s.Draft, "It is a draft.")
	refuse(len(s.Objectors) > 0, "Changes are requested by %s.", strings.Join(s.Objectors, ", "))
	refuse(len(s.Approvers) < s.Rules.Approvals, "The branch's rules require %s, and it has %d.",
		words.Count(s.Rules.Approvals, "approval"), len(s.Approvers))
	refuse(s.Rules.ResolveThreads && s.OpenThreads > 0,
		"The branch's rules require every thread to be resolved, and it has %d open.", s.OpenThreads)
	refuse(len(failed) > 0, "CI is red: %s.", failed.Names())
	refuse(len(unapproved) > 0, "CI waits for a maintainer's approval: %s.", unapproved.Names())
	refuse(r.NeedsSync && s.Fork, "It must be brought up to date with %s, and Colony cannot push to a fork.", s.Base)

	wait(r.NeedsSync, "The branch must be synced with %s first.", s.Base)
	wait(s.Mergeable == nil, "GitHub is still working out whether it can be merged.")
	wait(len(pending) > 0, "CI is still running: %s.", pending.Names())
	wait(len(missing) > 0, "The branch's rules require checks that have not reported: %s.", strings.Join(missing, ", "))
	if skipped := s.skippedCI(policy.CI); len(skipped) > 0 {
		wait(true, "CI was skipped: %s.", skipped.Names())
	} else {
		wait(len(missing) == 0 && s.AwaitsCI(policy.CI), "CI has not started.")
	}
	if until := s.moreCIBy(policy.CI, patience); now.Before(until) {
		r.Until = until
		wait(true, "More of CI may yet start.")
	}
	r.Blocked = len(r.Refusals)+len(r.Waits) == 0 && s.blocked()
	wait(r.Blocked, "%s", s.whyBlocked())
	return r
}

// blocked reports whether GitHub would refuse the merge for a rule that Colony cannot evaluate.
// GitHub's "blocked" means nothing while Colony's own check is missing, which a merge run supplies,
// nor where it may only mean "use the merge queue".
func (s Status) blocked() bool {
	return s.NeedsReview || (s.Blocked && !s.Unchecked && !s.Rules.MergeQueue)
}

func (s Status) whyBlocked() string {
	var required []string
	if s.Rules.CodeOwners {
		required = append(required, "a code owner's approval")
	}
	if s.Rules.LastPush {
		required = append(required, "someone else's approval of the latest push")
	}
	if len(s.Rules.Deployments) > 0 && !s.NeedsReview {
		required = append(required, "a deployment to "+strings.Join(s.Rules.Deployments, " and "))
	}
	switch {
	case len(required) > 0:
		return "GitHub says that the branch's rules are not met. They require " + strings.Join(required, ", and ") + "."
	case s.NeedsReview:
		return "The branch's rules require a further approval, such as a code owner's."
	}
	return "GitHub says that the branch's rules are not met. The foot of the pull request's page shows which."
}

// fingerprint changes with whatever may turn GitHub's refusal of a merge into consent.
func (s Status) fingerprint() string {
	var results []int64
	for _, check := range s.CI {
		results = append(results, check.ID)
	}
	slices.Sort(results)
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, s.Base, s.Blocked, s.Approvals, s.Rules, results)))
}

// Objection is how a run that was to merge must end instead, if it must. Until its final look, it lets pass what
// time alone may put right.
func (s Status) Objection(policy run.Policy, ready Readiness, hold string, final bool) (run.Cause, []string) {
	switch gates, noCI := policy.Build.Gates, !s.HasCI(policy.CI); {
	case len(ready.Refusals) > 0:
		return run.NotMerged, ready.Refusals
	case noCI && len(gates) == 0:
		return run.NotMerged, []string{"The repository has neither gates nor CI, so nothing has verified it."}
	case noCI && slices.ContainsFunc(gates, func(g evidence.Gate) bool { return g.CI }):
		return run.NotMerged, []string{"The settings leave a gate to CI, and the repository has no CI."}
	case hold != "":
		return run.MergeLater, []string{hold}
	case len(ready.Holds) > 0:
		return run.MergeLater, ready.Holds
	case ready.NeedsSync || (final && len(ready.Waits) > 0):
		return run.MergeLater, ready.Waits
	}
	return "", nil
}
