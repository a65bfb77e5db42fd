package pr

import (
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
)

var (
	pushedAt = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	cla      = ci.Check{Name: "license/cla", State: ci.Passed}
)

// readyToMerge is Colony's own pull request under merge.auto, with nothing in its way.
func readyToMerge() (Reconciler, State) {
	facts := Facts{Open: true, Own: true, Head: "head", Base: "main", Mergeable: new(true)}
	rec := Reconciler{Now: pushedAt, Patience: 15 * time.Minute}
	rec.Facts, rec.CI, rec.Policy.Merge.Auto = facts, ci.Checks{{Name: "test", State: ci.Passed}}, true
	return rec, State{}.Seen(facts, pushedAt)
}

func told(r Actions) (text string) {
	for _, notice := range r.Notices {
		text += notice.Text
	}
	return text
}

func TestWhatReconcilingStartsAndTells(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*Reconciler, *State)
		start   run.Flow
		later   string // what is told when it is reconciled again
	}{
		"green CI": {func(*Reconciler, *State) {}, run.MergeFlow, ""},
		"a CLA, and no CI anywhere": {func(r *Reconciler, _ *State) {
			r.CI, r.BaseCI = ci.Checks{cla}, ci.Checks{cla}
		}, run.MergeFlow, ""},
		"only a CLA so far": {func(r *Reconciler, _ *State) {
			r.CI, r.Workflows = ci.Checks{cla}, SurelyWorkflow
		}, "", "CI has not started"},
		"only an ignored check so far": {func(r *Reconciler, _ *State) {
			r.BaseCI, r.Policy.CI.Ignore = ci.Checks{{Name: "build"}}, []string{"test"}
		}, "", "CI has not started"},
		"a job that stays queued": {func(r *Reconciler, _ *State) {
			r.CI[0].State = ci.Pending
		}, "", "still waiting for these checks on head: test."},
		"a required check that never reports": {func(r *Reconciler, _ *State) {
			r.Rules.Checks = []string{"e2e", CheckName}
		}, "", "on head: e2e."},
		"behind, in the merge queue": {func(r *Reconciler, p *State) {
			r.Behind, r.InQueue, p.Enqueued = true, true, true
		}, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			rec, pull := readyToMerge()
			c.arrange(&rec, &pull)
			r := rec.Reconcile(pull)
			if r.Start != c.start || len(r.Notices) > 0 || r.RequeueAt.IsZero() != (c.later == "") {
				t.Fatalf("got %+v", r)
			}
			if rec.Now = r.RequeueAt; c.later != "" {
				if r = rec.Reconcile(r.Pull); len(r.Notices) != 1 || !strings.Contains(told(r), c.later) || !r.RequeueAt.IsZero() {
					t.Errorf("later, got %+v", r)
				}
			}
		})
	}
}

func TestARequestToMergeIsForOneHeadAndBase(t *testing.T) {
	for want, change := range map[string]func(*Reconciler){
		"":                                     func(*Reconciler) {},
		"The head is no longer head.":          func(r *Reconciler) { r.Head = "other" },
		"The base branch is no longer `main`.": func(r *Reconciler) { r.Base = "release" },
	} {
		rec, pull := readyToMerge()
		waiting := run.Run{Flow: run.MergeFlow, Cause: run.MergeLater, Request: run.Request{Head: "head", Base: "main"}}
		change(&rec)
		r := rec.Reconcile(pull.After(waiting, waiting))
		if got := rec.Lapsed(r.Pull.Automatic(r.Start, rec.Now)); r.Start != run.MergeFlow || got != want {
			t.Errorf("it starts %q, which finds %q, want %q", r.Start, got, want)
		}
	}
}

func TestOnlyANewObstacleToMergingIsNews(t *testing.T) {
	rec, pull := readyToMerge()
	rec.Rules = Rules{Approvals: 1, ResolveThreads: true}
	keys := map[string]bool{}
	for i, step := range []struct {
		change func()
		told   int
	}{
		{func() {}, 1},
		{func() { rec.OpenThreads = 2 }, 2},
		{func() { rec.OpenThreads = 1 }, 2},
		{func() { rec.Approvers = []string{"ann"} }, 2},
		{func() { rec.Draft = true }, 3},
	} {
		step.change()
		r := rec.Reconcile(pull)
		for _, notice := range r.Notices {
			keys[notice.Key] = true
		}
		if pull = r.Pull; len(keys) != step.told {
			t.Fatalf("after step %d the notices are %v, want %d", i, keys, step.told)
		}
	}
}

func TestOnlyAPersonsRequestToMergeTriesASyncAgain(t *testing.T) {
	for automatic, want := range map[bool]run.Flow{false: run.SyncFlow, true: ""} {
		rec, pull := readyToMerge()
		rec.Mergeable, pull.Synced = new(false), "head"
		waiting := run.Run{
			Flow: run.MergeFlow, Cause: run.MergeLater, Request: run.Request{Head: "head", Automatic: automatic},
		}
		if got := rec.Reconcile(pull.After(waiting, waiting)).Start; got != want {
			t.Errorf("automatic %t: it starts %q, want %q", automatic, got, want)
		}
	}
}

// An obstacle that has been reported is stored as its text, so these are as earlier releases wrote them.
func TestAnUpgradeReportsNoObstacleAgain(t *testing.T) {
	const unmet = "GitHub says that the branch's rules are not met. "
	for stored, arrange := range map[string]func(*Reconciler){
		"It is a draft.": func(r *Reconciler) {
			r.Draft = true
		},
		"Changes are requested by ann.": func(r *Reconciler) {
			r.Objectors = []string{"ann"}
		},
		"The branch's rules require  approval, and it has .": func(r *Reconciler) {
			r.Rules.Approvals = 1
		},
		"The branch's rules require every thread to be resolved, and it has  open.": func(r *Reconciler) {
			r.Rules.ResolveThreads, r.OpenThreads = true, 2
		},
		"The label `wip` holds it. Remove the label to release it.": func(r *Reconciler) {
			r.Labels = []string{"wip"}
		},
		"The branch's rules require a further approval, such as a code owner's.": func(r *Reconciler) {
			r.NeedsReview = true
		},
		unmet + "The foot of the pull request's page shows which.": func(r *Reconciler) {
			r.Blocked = true
		},
		unmet + "They require a code owner's approval, and someone else's approval of the latest push.": func(r *Reconciler) {
			r.Blocked, r.Rules.CodeOwners, r.Rules.LastPush = true, true, true
		},
		unmet + "They require a deployment to staging.": func(r *Reconciler) {
			r.Blocked, r.Rules.Deployments = true, []string{"staging"}
		},
	} {
		rec, pull := readyToMerge()
		arrange(&rec)
		if first := rec.Reconcile(pull); len(first.Notices) != 1 {
			t.Errorf("%q is reported as %q", stored, told(first))
		}
		pull.Obstacles = []string{stored}
		if again := told(rec.Reconcile(pull)); again != "" {
			t.Errorf("%q is reported again, as %q", stored, again)
		}
	}
}
