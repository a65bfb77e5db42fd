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
	"colony.example/colony/internal/run/lists"
	"colony.example/colony/internal/text/words"
)

// Reconciler is the question of what a pull request needs now. Events only prompt
// it: the answer comes from the current facts, so a late event, or ten for one
// matrix, changes nothing.
type Reconciler struct {
	Status
	Policy   run.Policy
	Active   *run.Run // unless the pull request's runs have all ended
	InQueue  bool     // read only once Colony has put it in the merge queue
	Now      time.Time
	Patience time.Duration // for CI to start; it gets twice that to finish once a check is red, and otherwise four times
	Breaker  run.Breaker
}

// Reconcile decides what to do about a pull request: at most one run at a time.
func (l Reconciler) Reconcile(p State) Actions {
	if p.Settling(l.Facts) {
		p.Polls++
		return Actions{Pull: p, RequeueAt: l.Now.Add(l.Breaker.Pause(p.Polls))}
	}
	r := &Actions{Pull: p.Seen(l.Facts, l.Now)}
	if !l.Open {
		l.close(r)
		return *r
	}
	if l.InQueue {
		r.Pull.Dequeue = r.Pull.Enqueued && len(l.holds(r.Pull)) > 0
	}
	if active := l.Active; active != nil {
		// A revision is a person's request, which stands: it carries its work over when it delivers.
		outdated := active.Work.Start.SHA != l.Head && active.Prepared() && !active.Work.Delivered
		if active.State == run.Blocked && outdated && active.Flow != run.ReviseFlow {
			r.Cancel = "Somebody pushed to the branch while the run was stopped."
		}
		return *r // it will look again when the runs have ended
	}
	for _, consider := range []func(*Actions){l.followQueue, l.lapse, l.revise, l.sync, l.followCI, l.markReady, l.overdue, l.merge} {
		if r.Start == "" && r.Pull.Followed() && !l.InQueue {
			consider(r)
		}
	}
	return *r
}

func (l Reconciler) close(r *Actions) {
	p := &r.Pull
	switch p.FixCI, p.CIFailed, p.Enqueued, p.MergeHead = false, false, false, ""; {
	case p.Outcome == WasReverted:
	case l.Merged:
		p.Outcome, p.MergeCommit = WasMerged, l.MergeCommit
	default:
		p.Outcome = WasClosed
	}
	// The news of Colony's own merge can arrive before its run has recorded it.
	if l.Active != nil && (l.Active.Phase != run.MergePhase || !l.Merged) {
		r.Cancel = "The pull request was " + string(p.Outcome) + "."
	}
}

func (l Reconciler) followQueue(r *Actions) {
	if p := &r.Pull; p.Enqueued {
		switch p.Enqueued, p.Landing = false, false; {
		case p.Dequeue && (p.Hold != "" || p.WantsMerge(l.Policy)): // it was held, which has been or will be told
			p.MergeTried = ""
		case p.MergeTried != "":
			r.tell(fmt.Sprint("dequeued-", p.Account), "This has left the merge queue without being merged. `/colony merge` asks again.")
		}
		p.Dequeue = false
	}
}

func (l Reconciler) readiness() Readiness { return l.Readiness(l.Policy, l.Now, l.Patience) }

// holds lists what people have done to keep Colony from merging.
func (l Reconciler) holds(p State) []string {
	if p.Hold != "" {
		return append(l.readiness().Holds, p.Hold)
	}
	return l.readiness().Holds
}

func (Reconciler) revise(r *Actions) {
	if r.Pull.MoreThreads {
		r.Pull.MoreThreads, r.Start = false, run.ReviseFlow
	}
}

// lapse leaves the refusal to a merge run, which spends nothing on it, so that the status stops promising a merge.
func (l Reconciler) lapse(r *Actions) {
	if r.Pull.MergeHead != "" && l.Lapsed(r.Pull.Automatic(run.MergeFlow, l.Now)) != "" {
		r.Start = run.MergeFlow
	}
}

// sync comes before CI, because GitHub runs no CI for a pull request that conflicts.
func (l Reconciler) sync(r *Actions) {
	p := &r.Pull
	merging := p.WantsMerge(l.Policy)
	if l.Mergeable == nil && (p.Own || merging) && p.Polls < maxPolls {
		p.Polls++
		r.requeue(l.Now.Add(l.Breaker.Pause(p.Polls)))
	} else if l.Mergeable != nil {
		p.Polls = 0
	}
	ready := l.readiness()
	onlyBehind := ready.NeedsSync && len(ready.Refusals)+len(l.holds(*p)) == 0
	if wanted := (p.Own && l.Conflicts()) || (merging && onlyBehind); wanted && p.Synced != l.Head {
		p.Synced, r.Start = l.Head, run.SyncFlow
	}
}

func (l Reconciler) followCI(r *Actions) {
	p := &r.Pull
	code := l.CI.AboutCode(l.Policy.CI)
	failed, since := code.Culprits(), time.UnixMilli(p.Since)
	absent := l.AwaitsCI(l.Policy.CI) && len(l.CI.In(ci.Failed)) == 0
	skipped := l.skippedCI(l.Policy.CI)
	switch unapproved := l.CI.In(ci.Unapproved); {
	case len(unapproved) > 0:
		r.tell("ci-unapproved", "CI waits for a maintainer to approve it: %s.", unapproved.Names())
	case absent && len(skipped) > 0 && l.Draft: // many skip drafts
	case absent && l.Now.Before(since.Add(l.Patience)):
		r.requeue(since.Add(l.Patience))
	case absent && len(skipped) > 0:
		r.tell("ci-absent", "All of CI was skipped on %.7s, which is no success: %s. If those are not your CI, name them in `ci_fix.ignore`.",
			l.Head, skipped.Names())
	case absent:
		r.tell("ci-absent", "CI has not started on %.7s. Check that its workflows run for this branch and these paths.", l.Head)
	case len(code.In(ci.Pending)) > 0 && len(failed) == 0:
	case len(code.In(ci.Pending)) > 0 && l.Now.Before(since.Add(2*l.Patience)): // so that a matrix is one run
		r.requeue(since.Add(2 * l.Patience))
	case len(failed) > 0:
		l.fix(r, code)
	case len(l.CI.In(ci.Failed)) > 0:
		p.FixCI, p.CIFixes = false, 0
		r.tell("ci-paperwork", "What is red on %.7s is not something that a change to the code can fix: %s.", l.Head, l.CI.In(ci.Failed).Names())
	case len(code) > 0:
		if p.CIFailed {
			r.tell("ci-green", "CI is green on %.7s.", l.Head)
		}
		p.FixCI, p.CIFailed, p.CIFixes = false, false, 0
	}
}

// markReady ends the wait of a draft that was opened only to wait for CI.
func (l Reconciler) markReady(r *Actions) {
	if p := &r.Pull; p.Draft != NoDraft {
		code := l.CI.AboutCode(l.Policy.CI)
		started := !l.AwaitsCI(l.Policy.CI) || len(l.skippedCI(l.Policy.CI)) > 0 // CI that skips drafts runs only after this
		if p.Draft = UntilGreen; p.Approved != (evidence.Subject{}) && started && code.Clear() {
			p.Draft = ReadyForReview
		}
	}
}

// overdue tells of checks that stay queued, or that the rules require and nothing starts. No event would.
func (l Reconciler) overdue(r *Actions) {
	p, awaited := &r.Pull, l.CI.In(ci.Pending)
	if !p.WantsMerge(l.Policy) {
		awaited = awaited.AboutCode(l.Policy.CI)
	}
	for _, name := range l.unreported() {
		awaited = append(awaited, ci.Check{Name: name})
	}
	if len(awaited) == 0 || len(l.CI.In(ci.Unapproved)) > 0 || l.AwaitsCI(l.Policy.CI) { // followCI tells of those
		p.Awaited = 0
		return
	}
	if p.Awaited == 0 {
		p.Awaited = l.Now.UnixMilli()
	}
	if deadline := time.UnixMilli(p.Awaited).Add(4 * l.Patience); l.Now.Before(deadline) {
		r.requeue(deadline)
	} else {
		r.tell("ci-overdue", "Colony is still waiting for these checks on %.7s: %s. Check that they run for this branch, and that a runner is free.",
			l.Head, awaited.Names())
	}
}

func (l Reconciler) fix(r *Actions, code ci.Checks) {
	p := &r.Pull
	switch {
	case !p.FixCI && (!p.Own || !l.Policy.CI.Auto), p.FailedCI == code.Failures():
	case p.CIFixes > l.Policy.CI.MaxRetries:
		r.tell("ci-gave-up", "CI is still red (%s) after %s, so Colony has stopped. `/colony fix-ci` starts afresh.",
			code.Culprits().Names(), words.Count(p.CIFixes, "attempt"))
	default:
		p.FailedCI, p.CIFailed, r.Start = code.Failures(), true, run.FixCIFlow
	}
}

func (l Reconciler) merge(r *Actions) {
	p, ready := &r.Pull, l.readiness()
	if !p.WantsMerge(l.Policy) || p.Draft == ReadyForReview {
		return
	}
	holds := l.holds(*p)
	// Once these have gone, a refused merge is worth another try. Any push to the base makes GitHub unsure for a moment.
	if len(holds)+len(ready.Refusals)+len(ready.Waits) > 0 && l.Mergeable != nil {
		p.MergeFacts = ""
	}
	if !ready.Until.IsZero() {
		r.requeue(ready.Until)
	}
	switch {
	case len(holds) > 0:
		r.tellObstacles(holds)
	case p.MergeHead != "" && len(ready.Refusals) > 0:
		r.Start = run.MergeFlow // to refuse, as in lapse
	case ready.Blocked:
		r.tellObstacles(ready.Waits)
	case len(ready.Waits) > 0 || len(l.CI.In(ci.Failed))+len(l.CI.In(ci.Unapproved)) > 0:
	case len(ready.Refusals) > 0:
		r.tellObstacles(ready.Refusals)
	case p.MergeTried != l.Head || (p.MergeRefused && p.MergeFacts != l.fingerprint()):
		p.MergeTried, p.MergeRefused, p.MergeFacts, r.Start = l.Head, false, l.fingerprint(), run.MergeFlow
	}
}

// Actions is the answer to a Look. Most of it is usually empty.
type Actions struct {
	Pull      State
	Cancel    string // the reason to cancel the active run, and on a closed pull request the queued ones
	Start     run.Flow
	News      []News
	RequeueAt time.Time
}

func (r *Actions) tell(what, format string, args ...any) {
	r.News = append(r.News, News{Key: what + "-" + r.Pull.Head, Text: fmt.Sprintf(format, args...)})
}

func (r *Actions) requeue(at time.Time) {
	if r.RequeueAt.IsZero() || at.Before(r.RequeueAt) {
		r.RequeueAt = at
	}
}

// tellObstacles speaks when there is a new one, and not when one goes or only its count changes.
func (r *Actions) tellObstacles(refusals []string) {
	p, told := &r.Pull, len(r.Pull.Obstacles)
	for _, refusal := range refusals {
		if obstacle := obstacleIn(refusal); !slices.Contains(p.Obstacles, obstacle) {
			p.Obstacles = lists.Append(p.Obstacles, obstacle)
		}
	}
	if len(p.Obstacles) > told {
		r.tell(fmt.Sprint("merge-waits-", told), "Colony will merge this by itself once nothing stands in the way. %s", strings.Join(refusals, " "))
	}
}

// News is something to tell the person whom Colony follows a pull request for, once for each key. It is plain text.
type News struct{ Key, Text string }

// These bound the waits for GitHub to work out whether a pull request conflicts, and to show a push.
const maxPolls, maxLagPolls = 8, 3

// Settling reports whether GitHub has yet to show Colony's push, or to say whether it conflicts. Until then nothing else is worth reading.
func (p State) Settling(facts Facts) bool {
	return p.Since == 0 && facts.Open && p.Polls < maxLagPolls && (p.Head != facts.Head || (p.Own && facts.Mergeable == nil))
}

// WantsMerge reports whether Colony is to merge the pull request once it is ready.
func (p State) WantsMerge(policy run.Policy) bool {
	return p.MergeHead != "" || (p.Own && policy.Merge.Auto)
}

var counts = regexp.MustCompile(`\b\d+\b`)

func obstacleIn(refusal string) string { return counts.ReplaceAllString(refusal, "") }
