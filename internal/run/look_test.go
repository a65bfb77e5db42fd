package run

import (
	"strings"
	"testing"
	"time"
)

var (
	pushedAt = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	cla      = Check{Name: "license/cla", State: CheckPassed}
)

// readyToMerge is Colony's own pull request under merge.auto, with nothing in its way.
func readyToMerge() (Look, Pull) {
	facts := PullFacts{Open: true, Own: true, Head: "head", Base: "main", Mergeable: new(true)}
	look := Look{Now: pushedAt, Patience: 15 * time.Minute}
	look.PullFacts, look.CI, look.Policy.Merge.Auto = facts, CI{{Name: "test", State: CheckPassed}}, true
	return look, Pull{}.Seen(facts, pushedAt)
}

func told(r Response) (text string) {
	for _, news := range r.News {
		text += news.Text
	}
	return text
}

func TestWhatALookStartsAndTells(t *testing.T) {
	for name, c := range map[string]struct {
		arrange func(*Look, *Pull)
		start   Flow
		later   string // what is told when the look that it asks for comes
	}{
		"green CI":                  {func(*Look, *Pull) {}, MergeFlow, ""},
		"a CLA, and no CI anywhere": {func(l *Look, _ *Pull) { l.CI, l.BaseCI = CI{cla}, CI{cla} }, MergeFlow, ""},
		"only a CLA so far":         {func(l *Look, _ *Pull) { l.CI, l.Workflows = CI{cla}, SurelyWorkflow }, "", "CI has not started"},
		"only an ignored check so far": {func(l *Look, _ *Pull) {
			l.BaseCI, l.Policy.CI.Ignore = CI{{Name: "build"}}, []string{"test"}
		}, "", "CI has not started"},
		"a job that stays queued":             {func(l *Look, _ *Pull) { l.CI[0].State = CheckPending }, "", "still waiting for these checks on head: test."},
		"a required check that never reports": {func(l *Look, _ *Pull) { l.Rules.Checks = []string{"e2e", CheckName} }, "", "on head: e2e."},
		"behind, in the merge queue":          {func(l *Look, p *Pull) { l.Behind, l.InQueue, p.Enqueued = true, true, true }, "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			look, pull := readyToMerge()
			c.arrange(&look, &pull)
			r := look.Respond(pull)
			if r.Start != c.start || len(r.News) > 0 || r.Again.IsZero() != (c.later == "") {
				t.Fatalf("got %+v", r)
			}
			if look.Now = r.Again; c.later != "" {
				if r = look.Respond(r.Pull); len(r.News) != 1 || !strings.Contains(told(r), c.later) || !r.Again.IsZero() {
					t.Errorf("later, got %+v", r)
				}
			}
		})
	}
}

func TestARequestToMergeIsForOneHeadAndBase(t *testing.T) {
	for want, change := range map[string]func(*Look){
		"":                                     func(*Look) {},
		"The head is no longer head.":          func(l *Look) { l.Head = "other" },
		"The base branch is no longer `main`.": func(l *Look) { l.Base = "release" },
	} {
		look, pull := readyToMerge()
		waiting := Run{Flow: MergeFlow, Cause: MergeLater, Request: Request{Head: "head", Base: "main"}}
		change(&look)
		r := look.Respond(pull.After(waiting, waiting))
		if got := r.Pull.Automatic(r.Start, look.Now).Lapsed(look.PullFacts); r.Start != MergeFlow || got != want {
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
		r := look.Respond(pull)
		for _, news := range r.News {
			keys[news.Key] = true
		}
		if pull = r.Pull; len(keys) != step.told {
			t.Fatalf("after step %d the notices are %v, want %d", i, keys, step.told)
		}
	}
}

func TestOnlyAPersonsRequestToMergeTriesASyncAgain(t *testing.T) {
	for automatic, want := range map[bool]Flow{false: SyncFlow, true: ""} {
		look, pull := readyToMerge()
		look.Mergeable, pull.Synced = new(false), "head"
		waiting := Run{Flow: MergeFlow, Cause: MergeLater, Request: Request{Head: "head", Automatic: automatic}}
		if got := look.Respond(pull.After(waiting, waiting)).Start; got != want {
			t.Errorf("automatic %t: it starts %q, want %q", automatic, got, want)
		}
	}
}
