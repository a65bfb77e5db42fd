package run

import (
	"encoding/json"
	"testing"
	"time"
)

func TestWhichCIAllowsAMergeAndWhen(t *testing.T) {
	job := func(name string, state CheckState) Check {
		return Check{Kind: JobCheck, App: "actions", Name: name, State: state, ForCommit: true, Started: pushedAt}
	}
	service := func(app string) Check {
		return Check{Kind: AppCheck, App: app, Name: app, State: CheckPassed, Started: pushedAt}
	}
	passed, skipped, preview, circle := job("test", CheckPassed), job("e2e", CheckSkipped), service("preview"), service("circle")
	labeller := Check{Kind: JobCheck, App: "actions", Name: "triage", State: CheckPassed}
	rerun := passed
	rerun.Started = pushedAt.Add(time.Second)

	const never = -1
	for name, c := range map[string]struct {
		standing Standing
		after    time.Duration
	}{
		"a job passed, and another was skipped": {Standing{CI: CI{passed, skipped}}, 0},
		"only a skipped job":                    {Standing{CI: CI{skipped}}, never},
		"a skipped job, and a preview":          {Standing{CI: CI{skipped, preview}, BaseCI: CI{preview}}, never},
		"a skipped job, and a labeller":         {Standing{CI: CI{skipped, labeller}}, never},
		"a skipped job, and a required service": {Standing{CI: CI{skipped, circle}, Rules: Rules{Checks: []string{"circle"}}}, 0},
		"a preview before the workflows":        {Standing{CI: CI{preview}, BaseCI: CI{preview}, Workflows: SurelyWorkflow}, never},
		"a preview before the service":          {Standing{CI: CI{preview}, BaseCI: CI{circle}}, never},
		"one of two services":                   {Standing{CI: CI{preview}, BaseCI: CI{preview, circle}}, 15 * time.Minute},
		"a service, and workflows for paths":    {Standing{CI: CI{circle}, BaseCI: CI{circle}, Workflows: PerhapsWorkflow}, time.Minute},
		"it passed as a draft":                  {Standing{CI: CI{passed}, Readied: pushedAt}, time.Minute},
		"part was skipped as a draft":           {Standing{CI: CI{passed, skipped}, Readied: pushedAt}, 15 * time.Minute},
		"and it has run since":                  {Standing{CI: CI{rerun, skipped}, Readied: pushedAt}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			look, pull := readyToMerge()
			c.standing.PullFacts = look.PullFacts
			look.Standing = c.standing
			r := look.Respond(pull)
			if (r.Start == MergeFlow) != (c.after == 0) || (c.after > 0 && r.Again != pushedAt.Add(c.after)) {
				t.Fatalf("at first, it starts %q and looks again at %v", r.Start, r.Again)
			}
			if look.Now = pushedAt.Add(c.after); c.after == never {
				look.Now = pushedAt.Add(24 * time.Hour)
			}
			if r = look.Respond(pull); (r.Start == MergeFlow) == (c.after == never) || (c.after == never && len(r.News) == 0) {
				t.Errorf("later, it starts %q and tells %q", r.Start, told(r))
			}
		})
	}
}

func TestColonysOwnMissingCheckDoesNotBlockTheRunThatSuppliesIt(t *testing.T) {
	for unchecked, want := range map[bool]Flow{true: MergeFlow, false: ""} {
		look, pull := readyToMerge()
		look.Blocked, look.Unchecked = true, unchecked
		if got := look.Respond(pull).Start; got != want {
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
		var policy MergePolicy
		if err := json.Unmarshal([]byte(stored), &policy); err != nil {
			t.Fatal(err)
		}
		for label, want := range labels {
			if policy.heldBy(label) != want {
				t.Errorf("under %s, %q holds: %t", stored, label, !want)
			}
		}
	}
}
