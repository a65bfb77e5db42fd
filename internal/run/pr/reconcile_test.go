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
	look := Reconciler{Now: pushedAt, Patience: 15 * time.Minute}
	look.Facts, look.CI, look.Policy.Merge.Auto = facts, ci.Checks{{Name: "test", State: ci.Passed}}, true
	return look, State{}.Seen(facts, pushedAt)
}

func told(r Actions) (text string) {
	for _, news := range r.News {
		text += news.Text
	}
	return text
}

func TestWhatALookStartsAndTells(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*Reconciler, *State)
		start   run.Flow
		later   string // what is told when the look that it asks for comes
	}{
		"green CI":                  {func(*Reconciler, *State) {}, run.MergeFlow, ""},
		"a CLA, and no CI anywhere": {func(l *Reconciler, _ *State) { l.CI, l.BaseCI = ci.Checks{cla}, ci.Checks{cla} }, run.MergeFlow, ""},
		"only a CLA so far":         {func(l *Reconciler, _ *State) { l.CI, l.Workflows = ci.Checks{cla}, SurelyWorkflow }, "", "CI has not started"},
		"only an ignored check so far": {func(l *Reconciler, _ *State) {
			l.BaseCI, l.Policy.CI.Ignore = ci.Checks{{Name: "build"}}, []string{"test"}
		}, "", "CI has not started"},
		"a job that stays queued":             {func(l *Reconciler, _ *State) { l.CI[0].State = ci.Pending }, "", "still waiting for these checks on head: test."},
		"a required check that never reports": {func(l *Reconciler, _ *State) { l.Rules.Checks = []string{"e2e", CheckName} }, "", "on head: e2e."},
		"behind, in the merge queue":          {func(l *Reconciler, p *State) { l.Behind, l.InQueue, p.Enqueued = true, true, true }, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			look, pull := readyToMerge()
			c.arrange(&look, &pull)
			r := look.Reconcile(pull)
			if r.Start != c.start || len(r.News) > 0 || r.RequeueAt.IsZero() != (c.later == "") {
				t.Fatalf("got %+v", r)
			}
			if look.Now = r.RequeueAt; c.later != "" {
				if r = look.Reconcile(r.Pull); len(r.News) != 1 || !strings.Contains(told(r), c.later) || !r.RequeueAt.IsZero() {
					t.Errorf("later, got %+v", r)
				}
			}
		})
	}
}

func TestARequestToMergeIsForOneHeadAndBase(t *testing.T) {
	for want, change := range map[string]func(*Reconciler){
		"":                                     func(*Reconciler) {},
		"The head is no longer head.":          func(l *Reconciler) { l.Head = "other" },
		"The base branch is no longer `main`.": func(l *Reconciler) { l.Base = "release" },
	} {
		look, pull := readyToMerge()
		waiting := run.Run{Flow: run.MergeFlow, Cause: run.MergeLater, Request: run.Request{Head: "head", Base: "main"}}
		change(&look)
		r := look.Reconcile(pull.After(waiting, waiting))
		if got := look.Lapsed(r.Pull.Automatic(r.Start, look.Now)); r.Start != run.MergeFlow || got != want {
			t.Errorf("it starts %q, which finds %q, want %q", r.Start, got, want)
		}
	}
}

func TestOnlyANewObstacleToMergingIsNews(t *testing.T) {
	look, pull := readyToMerge()
	look.Rules = Rules{Approvals: 1, ResolveThreads: true}
	keys := map[string]bool{}
	for i, step := range []struct {
		change func()
		told   int
	}{
		{func() {}, 1},
		{func() { look.OpenThreads = 2 }, 2},
		{func() { look.OpenThreads = 1 }, 2},
		{func() { look.Approvers = []string{"ann"} }, 2},
		{func() { look.Draft = true }, 3},
	} {
		step.change()
		r := look.Reconcile(pull)
		for _, news := range r.News {
			keys[news.Key] = true
		}
		if pull = r.Pull; len(keys) != step.told {
			t.Fatalf("after step %d the notices are %v, want %d", i, keys, step.told)
		}
	}
}

func TestOnlyAPersonsRequestToMergeTriesASyncAgain(t *testing.T) {
	for automatic, want := range map[bool]run.Flow{false: run.SyncFlow, true: ""} {
		look, pull := readyToMerge()
		look.Mergeable, pull.Synced = new(false), "head"
		waiting := run.Run{Flow: run.MergeFlow, Cause: run.MergeLater, Request: run.Request{Head: "head", Automatic: automatic}}
		if got := look.Reconcile(pull.After(waiting, waiting)).Start; got != want {
			t.Errorf("automatic %t: it starts %q, want %q", automatic, got, want)
		}
	}
}
