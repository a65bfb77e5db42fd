package pr

import (
	"encoding/json"
	"testing"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
)

func TestWhichCIAllowsAMergeAndWhen(t *testing.T) {
	job := func(name string, state ci.State) ci.Check {
		return ci.Check{Kind: ci.JobCheck, App: "actions", Name: name, State: state, ForCommit: true, Started: pushedAt}
	}
	service := func(app string) ci.Check {
		return ci.Check{Kind: ci.AppCheck, App: app, Name: app, State: ci.Passed, Started: pushedAt}
	}
	passed, skipped := job("test", ci.Passed), job("e2e", ci.Skipped)
	preview, circle := service("preview"), service("circle")
	labeller := ci.Check{Kind: ci.JobCheck, App: "actions", Name: "triage", State: ci.Passed}
	rerun := passed
	rerun.Started = pushedAt.Add(time.Second)

	const never = -1
	for name, c := range map[string]struct {
		status Status
		after  time.Duration
	}{
		"a job passed, and another was skipped": {Status{CI: ci.Checks{passed, skipped}}, 0},
		"only a skipped job":                    {Status{CI: ci.Checks{skipped}}, never},
		"a skipped job, and a preview":          {Status{CI: ci.Checks{skipped, preview}, BaseCI: ci.Checks{preview}}, never},
		"a skipped job, and a labeller":         {Status{CI: ci.Checks{skipped, labeller}}, never},
		"a skipped job, and a required service": {
			Status{CI: ci.Checks{skipped, circle}, Rules: Rules{Checks: []string{"circle"}}}, 0,
		},
		"a preview before the workflows": {
			Status{CI: ci.Checks{preview}, BaseCI: ci.Checks{preview}, Workflows: SurelyWorkflow}, never,
		},
		"a preview before the service": {Status{CI: ci.Checks{preview}, BaseCI: ci.Checks{circle}}, never},
		"one of two services": {
			Status{CI: ci.Checks{preview}, BaseCI: ci.Checks{preview, circle}}, 15 * time.Minute,
		},
		"a service, and workflows for paths": {
			Status{CI: ci.Checks{circle}, BaseCI: ci.Checks{circle}, Workflows: PerhapsWorkflow}, time.Minute,
		},
		"it passed as a draft": {Status{CI: ci.Checks{passed}, Readied: pushedAt}, time.Minute},
		"part was skipped as a draft": {
			Status{CI: ci.Checks{passed, skipped}, Readied: pushedAt}, 15 * time.Minute,
		},
		"and it has run since": {Status{CI: ci.Checks{rerun, skipped}, Readied: pushedAt}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			rec, pull := readyToMerge()
			c.status.Facts = rec.Facts
			rec.Status = c.status
			r := rec.Reconcile(pull)
			if (r.Start == run.MergeFlow) != (c.after == 0) || (c.after > 0 && r.RequeueAt != pushedAt.Add(c.after)) {
				t.Fatalf("at first, it starts %q and requeues at %v", r.Start, r.RequeueAt)
			}
			if rec.Now = pushedAt.Add(c.after); c.after == never {
				rec.Now = pushedAt.Add(24 * time.Hour)
			}
			r = rec.Reconcile(pull)
			if (r.Start == run.MergeFlow) == (c.after == never) || (c.after == never && len(r.Notices) == 0) {
				t.Errorf("later, it starts %q and tells %q", r.Start, told(r))
			}
		})
	}
}

func TestColonysOwnMissingCheckDoesNotBlockTheRunThatSuppliesIt(t *testing.T) {
	for unchecked, want := range map[bool]run.Flow{true: run.MergeFlow, false: ""} {
		rec, pull := readyToMerge()
		rec.Blocked, rec.Unchecked = true, unchecked
		if got := rec.Reconcile(pull).Start; got != want {
			t.Errorf("unchecked %t: it starts %q, want %q", unchecked, got, want)
		}
	}
}

func TestWhichLabelsHoldAMerge(t *testing.T) {
	for stored, labels := range map[string]map[string]bool{
		`{"auto": true}`: { // from before the setting
			"do-not-merge/hold": true, "DO NOT MERGE": true, "WIP: docs": true, "blocked-by-design": true,
			"wipe": false, "holdings": false, "unblocked": false,
		},
		`{"hold_labels": []}`:             {"wip": false},
		`{"hold_labels": ["c++", "qa/"]}`: {"C++": true, "qa/todo": true, "ccc": false, "wip": false},
	} {
		var policy run.MergePolicy
		if err := json.Unmarshal([]byte(stored), &policy); err != nil {
			t.Fatal(err)
		}
		for label, want := range labels {
			if policy.HeldBy(label) != want {
				t.Errorf("under %s, %q holds: %t", stored, label, !want)
			}
		}
	}
}
