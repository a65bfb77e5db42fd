package stories

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

// checkNow presses the dashboard's button, and returns a function that awaits what the page then says.
func (w *world) checkNow() (result func() string) {
	w.Helper()
	g, page := w.signedIn(), fmt.Sprint("/repos/", w.repo.ID)
	g.post("/repos/check", g.get(page, http.StatusOK).form(), http.StatusOK)
	return func() (text string) {
		w.await("the check", func() bool {
			text = g.get(page, http.StatusOK).text()
			return strings.Contains(text, "Checked") && !strings.Contains(text, "This is the last result.")
		})
		return text
	}
}

func TestAReadinessCheckRunsEverythingAfresh(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]string{
		"a gate": "gates: {test: tester}\n", "setup": "gates: {}\nsetup: tester\n",
	} {
		t.Run(name, func(t *testing.T) {
			tools := t.TempDir()
			program := filepath.Join(tools, "tester")
			if err := os.WriteFile(program, []byte("#!/bin/sh\n"), 0o755); err != nil {
				t.Fatal(err)
			}
			w := newWorld(t, setting{settings: settings, config: func(c *Config) { c.Path = tools + ":" + c.Path }})
			w.expectNoText("the first check", w.checkNow()(), "not ready")

			w.check(os.Remove(program))
			w.expectText("the second check", w.checkNow()(), "acme/greeter not ready", "tester: not found")
			w.build().expectComment("cannot run on the base commit")
			w.expectCalls()
		})
	}
}

func TestARepositoryIsNotReadyWithoutThePermissionsThatABuildNeeds(t *testing.T) {
	w := newWorld(t, setting{})
	w.hub.Withhold(w.hub.Owner, "pull_requests")
	w.expectText("the page", w.checkNow()(), "acme/greeter not ready", "pull_requests: write")
	w.printed(w.command("doctor", "acme/greeter"), 1, "✗ permissions", "pull_requests: write")
}

func TestARepositoryIsNotReadyWhileItsRulesWouldRefuseColonysBranches(t *testing.T) {
	w := newWorld(t, setting{})
	w.repo.AddPushRules("**", githubsim.PushRules{BranchName: "^feature/"})
	w.printed(w.command("doctor", "acme/greeter"), 1, "✗ push", "branch_prefix")
}

func TestAnOutageIsNotStoredAsARepositorysFault(t *testing.T) {
	w := newWorld(t, setting{})
	w.printed(w.command("doctor", "acme/greeter"), 0)
	var refused atomic.Int64
	recovers := w.hub.Inject(
		githubsim.Fault{Path: "git-upload-pack|/info/refs", Status: http.StatusBadGateway, OnHit: func() { refused.Add(1) }})
	w.expectNoText("the doctor", w.printed(w.command("doctor", "acme/greeter"), 1, "GitHub is unavailable"), "not ready")
	w.signedIn().get("/repos", http.StatusOK, "1 of 1 ready")

	refused.Store(0)
	result := w.checkNow()
	w.await("the check to meet the outage", func() bool { return refused.Load() > 0 })
	recovers()
	w.expectText("the page", result(), "acme/greeter ready")
}

func TestABuildTrustsNoResultFromBeforeAProgramWasRemoved(t *testing.T) {
	tools := t.TempDir()
	program := filepath.Join(tools, "tester")
	w := newWorld(t,
		setting{settings: quick + "gates: {test: tester}", config: func(c *Config) { c.Path = tools + ":" + c.Path }})
	w.check(os.WriteFile(program, []byte("#!/bin/sh\n"), 0o755))
	w.ownPull()

	w.check(os.Remove(program))
	w.build().expectComment("cannot run on the base commit")
	w.expectNewCalls()
}
