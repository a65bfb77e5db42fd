package github_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run/fault"
)

func TestARateLimitIsNotTheAbsenceOfRules(t *testing.T) {
	w := newWorld(t)
	w.sim.SetRules("main", githubsim.Rules{Approvals: 1})
	w.hub.Inject(githubsim.Fault{
		Path: "/rules/", Times: 1, Status: http.StatusForbidden, Header: http.Header{"Retry-After": {"60"}},
	})
	rules, err := w.app.Rules(t.Context(), w.repo, "main")
	if _, waits := errors.AsType[*fault.Outage](err); !waits {
		t.Errorf("got %+v, %v", rules, err)
	}
}

func TestAMergeGroupsTwoEventsAreOneSignal(t *testing.T) {
	const event = `{"installation": {"id": 1}, "repository": {"id": 2}, %s}`
	const ref = `"refs/heads/gh-readonly-queue/release/1/pr-7-0a1b"`
	var keys []string
	for name, rest := range map[string]string{
		"push":        `"after": "c0ffee", "ref": ` + ref,
		"merge_group": `"action": "checks_requested", "merge_group": {"head_sha": "c0ffee", "head_ref": ` + ref + `}`,
	} {
		signals, err := github.Decode(name, fmt.Appendf(nil, event, rest))
		check(t, err)
		if len(signals) != 1 || signals[0].Kind != github.MergeGrouped ||
			signals[0].Number != 7 || signals[0].Commit != "c0ffee" {
			t.Fatalf("%s gives %+v", name, signals)
		}
		keys = append(keys, github.Delivery{ID: name, Signals: signals}.Key(0))
	}
	if keys[0] != keys[1] {
		t.Errorf("their keys are %q", keys)
	}
}

func TestOnlyGitHubsOwnSitesAreAskedForDependencyEvents(t *testing.T) {
	for host, want := range map[string]bool{"github.com": true, "acme.ghe.com": true, "github.example.com": false} {
		events := github.AppManifest().For(&url.URL{Host: host}).Events
		if slices.Contains(events, "issue_dependencies") != want {
			t.Errorf("%s is asked for %q", host, events)
		}
	}
}
