package pr

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/words"
)

// Reconciler decides what a pull request needs now. Events only prompt it: it goes by
// the current facts, so a late event, or ten for one CI matrix, changes nothing.
type Reconciler struct {
	Status
	Policy     run.Policy
	Active     *run.Run // unless the pull request's runs have all ended
	InQueue    bool     // read only once Colony has put it in the merge queue
	Reviewable bool     // without being asked
	Now        time.Time
	Patience   time.Duration // for CI to start; it gets twice that to finish once a check is red, and otherwise four times
	Breaker    run.Breaker
}

// Reconcile decides what to do about a pull request: at most one run at a time.
func (r Reconciler) Reconcile(p State) Actions {
	if p.Settling(r.Facts) {
		p.Polls++
		return Actions{Pull: p, RequeueAt: r.Now.Add(r.Breaker.Pause(p.Polls))}
	}
	a := &Actions{Pull: p.Seen(r.Facts, r.Now)}
	if !r.Open {
		r.close(a)
		return *a
	}
	if r.InQueue {
		a.Pull.Dequeue = a.Pull.Enqueued && (a.Pull.Hold != "" || len(r.readiness().Holds) > 0)
	}
	if active := r.Active; active != nil {
		// A revision is a person's request, which stands: it carries its work over when it delivers.
		outdated := active.Work.Start.SHA != r.Head && active.Prepared() && !active.Work.Delivered
		if active.State == run.Blocked && outdated && active.Flow != run.ReviseFlow {
			a.Cancel = "Somebody pushed to the branch while the run was stopped."
		}
		r.review(a)
		return *a // it is reconciled again when the runs have ended
	}
	for _, consider := range []func(*Actions){
		r.followQueue, r.expireMerge, r.revise, r.sync, r.followCI, r.markReady, r.overdue, r.merge,
	} {
		if a.Start == "" && a.Pull.Followed() && !r.InQueue {
			consider(a)
		}
	}
	r.review(a)
	return *a
}

func (r Reconciler) close(a *Actions) {
	p := &a.Pull
	p.ReviewOwed = false
	switch p.FixCI, p.CIFailed, p.Enqueued, p.MergeHead = false, false, false, ""; {
	case p.Outcome == WasReverted:
	case r.Merged:
		p.Outcome, p.MergeCommit = WasMerged, r.MergeCommit
	default:
		p.Outcome = WasClosed
	}
	// The webhook for Colony's own merge can arrive before its run has recorded it.
	if r.Active != nil && (r.Active.Phase != run.MergePhase || !r.Merged) {
		a.Cancel = "The pull request was " + string(p.Outcome) + "."
	}
}

func (r Reconciler) followQueue(a *Actions) {
	if p := &a.Pull; p.Enqueued {
		switch p.Enqueued, p.Landing = false, false; {
		case p.Dequeue && (p.Hold != "" || p.WantsMerge(r.Policy)): // it was held, which has been or will be reported
			p.MergeTried = ""
		case p.MergeTried != "":
			a.notify(fmt.Sprint("dequeued-", p.Account),
				"This has left the merge queue without being merged. `/colony merge` asks again.")
		}
		p.Dequeue = false
	}
}

func (r Reconciler) readiness() Readiness { return r.Readiness(r.Policy, r.Now, r.Patience) }

// holds lists what people have done to keep Colony from merging.
func (r Reconciler) holds(p State) []string {
	if hold := p.WhyHeld(r.Status, false); hold != "" {
		return append(r.readiness().Holds, hold)
	}
	return r.readiness().Holds
}

func (Reconciler) revise(a *Actions) {
	if a.Pull.MoreThreads {
		a.Pull.MoreThreads, a.Start = false, run.ReviseFlow
	}
}

// expireMerge has a merge run refuse an outdated request, at no cost, so that the status stops promising a merge.
func (r Reconciler) expireMerge(a *Actions) {
	if a.Pull.MergeHead != "" && r.Lapsed(a.Pull.Automatic(run.MergeFlow, r.Now)) != "" {
		a.Start = run.MergeFlow
	}
}

// sync comes before CI, because GitHub runs no CI for a pull request that conflicts.
func (r Reconciler) sync(a *Actions) {
	p := &a.Pull
	merging := p.WantsMerge(r.Policy)
	if r.Mergeable == nil && (p.Own || merging) && p.Polls < maxPolls {
		p.Polls++
		a.requeue(r.Now.Add(r.Breaker.Pause(p.Polls)))
	} else if r.Mergeable != nil {
		p.Polls = 0
	}
	ready := r.readiness()
	onlyBehind := ready.NeedsSync && len(ready.Refusals)+len(r.holds(*p)) == 0
	if wanted := (p.Own && r.Conflicts()) || (merging && onlyBehind); wanted && p.Synced != r.Head {
		p.Synced, a.Start = r.Head, run.SyncFlow
	}
}

func (r Reconciler) followCI(a *Actions) {
	p := &a.Pull
	code := r.CI.AboutCode(r.Policy.CI)
	failed, since := code.Culprits(), time.UnixMilli(p.Since)
	absent := r.AwaitsCI(r.Policy.CI) && len(r.CI.In(ci.Failed)) == 0
	skipped := r.skippedCI(r.Policy.CI)
	switch unapproved := r.CI.In(ci.Unapproved); {
	case len(unapproved) > 0:
		a.notify("ci-unapproved", "CI waits for a maintainer to approve it: %s.", unapproved.Names())
	case absent && len(skipped) > 0 && r.Draft: // many skip drafts
	case absent && r.Now.Before(since.Add(r.Patience)):
		a.requeue(since.Add(r.Patience))
	case absent && len(skipped) > 0:
		a.notify("ci-absent", "All of CI was skipped on %.7s, which does not count as passing: %s. "+
			"If those are not your CI, name them in `ci_fix.ignore`.", r.Head, skipped.Names())
	case absent:
		a.notify("ci-absent", "CI has not started on %.7s. "+
			"Check that its workflows run for this branch and these paths.", r.Head)
	case len(code.In(ci.Pending)) > 0 && len(failed) == 0:
	case len(code.In(ci.Pending)) > 0 && r.Now.Before(since.Add(2*r.Patience)): // so that a matrix is one run
		a.requeue(since.Add(2 * r.Patience))
	case len(failed) > 0:
		r.fix(a, code)
	case len(r.CI.In(ci.Failed)) > 0:
		p.FixCI, p.CIFixes = false, 0
		a.notify("ci-paperwork", "No change to the code can fix the checks that have failed on %.7s: %s.",
			r.Head, r.CI.In(ci.Failed).Names())
	case len(code) > 0:
		if p.CIFailed {
			a.notify("ci-green", "CI is green on %.7s.", r.Head)
		}
		p.FixCI, p.CIFailed, p.CIFixes = false, false, 0
	}
}

// markReady ends the wait of a draft that was opened only to wait for CI.
func (r Reconciler) markReady(a *Actions) {
	if p := &a.Pull; p.Draft != NoDraft {
		code := r.CI.AboutCode(r.Policy.CI)
		// CI that skips drafts runs only after this.
		started := !r.AwaitsCI(r.Policy.CI) || len(r.skippedCI(r.Policy.CI)) > 0
		if p.Draft = UntilGreen; p.Approved != (evidence.Subject{}) && started && code.Clear() {
			p.Draft = ReadyForReview
		}
	}
}

// overdue reports checks that stay queued, or that the rules require and nothing starts. No event would.
func (r Reconciler) overdue(a *Actions) {
	p, awaited := &a.Pull, r.CI.In(ci.Pending)
	if !p.WantsMerge(r.Policy) {
		awaited = awaited.AboutCode(r.Policy.CI)
	}
	for _, name := range r.unreported() {
		awaited = append(awaited, ci.Check{Name: name})
	}
	if len(awaited) == 0 || len(r.CI.In(ci.Unapproved)) > 0 || r.AwaitsCI(r.Policy.CI) { // followCI reports those
		p.Awaited = 0
		return
	}
	if p.Awaited == 0 {
		p.Awaited = r.Now.UnixMilli()
	}
	if deadline := time.UnixMilli(p.Awaited).Add(4 * r.Patience); r.Now.Before(deadline) {
		a.requeue(deadline)
	} else {
		a.notify("ci-overdue", "Colony is still waiting for these checks on %.7s: %s. "+
			"Check that they run for this branch, and that a runner is free.", r.Head, awaited.Names())
	}
}

func (r Reconciler) fix(a *Actions, code ci.Checks) {
	p := &a.Pull
	switch {
	case !p.FixCI && (!p.Own || !r.Policy.CI.Auto), p.FailedCI == code.Failures():
	case p.CIFixes > r.Policy.CI.MaxRetries:
		a.notify("ci-gave-up", "CI is still red (%s) after %s, so Colony has stopped. `/colony fix-ci` tries again.",
			code.Culprits().Names(), words.Count(p.CIFixes, "attempt"))
	default:
		p.FailedCI, p.CIFailed, a.Start = code.Failures(), true, run.FixCIFlow
	}
}

func (r Reconciler) merge(a *Actions) {
	p, ready := &a.Pull, r.readiness()
	if !p.WantsMerge(r.Policy) || p.Draft == ReadyForReview {
		return
	}
	holds := r.holds(*p)
	// Once these have gone, a refused merge is worth retrying. A push to the base briefly unsets Mergeable.
	if len(holds)+len(ready.Refusals)+len(ready.Waits) > 0 && r.Mergeable != nil {
		p.MergeFacts = ""
	}
	if !ready.Until.IsZero() {
		a.requeue(ready.Until)
	}
	switch {
	case len(holds) > 0:
		a.reportObstacles(holds)
	case p.MergeHead != "" && len(ready.Refusals) > 0:
		a.Start = run.MergeFlow // to refuse, as in expireMerge
	case ready.Blocked:
		a.reportObstacles(ready.Waits)
	case len(ready.Waits) > 0 || len(r.CI.In(ci.Failed))+len(r.CI.In(ci.Unapproved)) > 0:
	case len(ready.Refusals) > 0:
		a.reportObstacles(ready.Refusals)
	case p.MergeTried != r.Head || (p.MergeRefused && p.MergeFacts != r.fingerprint()):
		p.MergeTried, p.MergeRefused, p.MergeFacts, a.Start = r.Head, false, r.fingerprint(), run.MergeFlow
	}
}

// Actions is what Reconcile decides. Most of it is usually empty.
type Actions struct {
	Pull      State
	Cancel    string // the reason to cancel the active run, and on a closed pull request the queued ones
	Start     run.Flow
	Notices   []Notice
	RequeueAt time.Time
}

func (a *Actions) notify(what, format string, args ...any) {
	a.Notices = append(a.Notices, Notice{Key: what + "-" + a.Pull.Head, Text: fmt.Sprintf(format, args...)})
}

func (a *Actions) requeue(at time.Time) {
	if a.RequeueAt.IsZero() || at.Before(a.RequeueAt) {
		a.RequeueAt = at
	}
}

// reportObstacles comments when there is a new one, and not when one goes or only its count changes.
func (a *Actions) reportObstacles(refusals []string) {
	p, told := &a.Pull, len(a.Pull.Obstacles)
	for _, refusal := range refusals {
		if obstacle := obstacleIn(refusal); !slices.Contains(p.Obstacles, obstacle) {
			p.Obstacles = collect.Append(p.Obstacles, obstacle)
		}
	}
	if len(p.Obstacles) > told {
		a.notify(fmt.Sprint("merge-waits-", told),
			"Colony will merge this by itself once nothing stands in the way. %s", strings.Join(refusals, " "))
	}
}

// Notice is plain text for the person whom Colony follows a pull request for. Each key is posted once.
type Notice struct{ Key, Text string }

// These bound the waits for GitHub to work out whether a pull request conflicts, and to show a push.
const maxPolls, maxLagPolls = 8, 3

// Settling reports whether GitHub has yet to show Colony's push, or to say whether it conflicts.
// Until then nothing else is worth reading.
func (p State) Settling(facts Facts) bool {
	return p.Since == 0 && facts.Open && p.Polls < maxLagPolls &&
		(p.Head != facts.Head || (p.Own && facts.Mergeable == nil))
}

// WantsMerge reports whether Colony is to merge the pull request once it is ready.
func (p State) WantsMerge(policy run.Policy) bool {
	return p.MergeHead != "" || (p.Own && policy.Merge.Auto)
}

var counts = regexp.MustCompile(`\b\d+\b`)

// obstacleIn is what is stored of an obstacle once it has been reported. Since that is its text, rewording
// one would have every waiting pull request told again after the upgrade.
func obstacleIn(refusal string) string { return counts.ReplaceAllString(refusal, "") }
