package cli

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/ui/live"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// newWatchers are two views of one checkout, whose agent asks a question, and hangs the first time it implements.
func newWatchers(t *testing.T) (first, second *watcher, home string) {
	agent, err := filepath.Abs("../../../testdata/cli/agent.sh")
	check(t, err)
	home = t.TempDir()
	t.Chdir(home)
	t.Setenv("HOME", home)
	t.Setenv("COLONY_DATA_DIR", filepath.Join(home, "data"))
	t.Setenv("COLONY_SANDBOX", "none")
	t.Setenv("PATH", filepath.Join(home, "bin")+":"+os.Getenv("PATH"))
	check(t, os.WriteFile(".gitconfig", []byte(gitconfig), 0o644))
	out, err := exec.Command("sh", "-ec", `
		mkdir -p bin parts shop/.github && install "$0" bin/agent
		echo 'told Blue || answer "{\"status\": \"question\", \"summary\": \"Which colour?\"}"' >parts/plan
		echo 'hang_once implementing' >parts/implement
		cd shop && echo '{runner: command, command: [agent], plan_approval: true}' >.github/colony.yml
		git init -q -b main && git add -A && git commit -q -m First`, agent).CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	t.Chdir("shop")
	open := func() *watcher {
		w := &watcher{}
		check(t, w.find(t.Context()))
		s, err := w.checkout.Config(w.config).OpenStore(t.Context())
		check(t, err)
		w.runs = local.Runs{Checkout: w.checkout, Store: s}
		t.Cleanup(func() { check(t, errors.Join(w.close(), s.Close())) })
		return w
	}
	return open(), open(), home
}

func TestARunIsSteeredFromTheViewWhicheverCommandHasTheWorkers(t *testing.T) {
	first, second, home := newWatchers(t)
	does := func(w *watcher, a live.Action, until func(run.Run) bool) {
		t.Helper()
		id, err := w.do(t.Context(), a)
		check(t, err)
		check(t, await(t.Context(), func() (bool, error) {
			r, err := w.runs.Store.Run(t.Context(), id)
			if !until(r) && !r.State.Scheduled() {
				t.Fatalf("after %s the run is %s: %s", a.Verb, r.State, r.Reason)
			}
			return until(r), err
		}))
	}
	stops := func(state run.State, cause run.Cause) func(run.Run) bool {
		return func(r run.Run) bool { return r.State == state && r.Cause == cause }
	}
	does(first, live.Action{Verb: command.Build, Text: "Paint it. Do: touch paint"}, stops(run.Blocked, run.Question))
	does(second, live.Action{Verb: command.Answer, Run: 1, Text: "Blue"}, stops(run.Blocked, run.Unapproved))
	does(second, live.Action{Verb: command.Approve, Run: 1},
		func(run.Run) bool { return exists(filepath.Join(home, "implementing")) })
	does(second, live.Action{Verb: command.Pause, Run: 1}, stops(run.Paused, ""))
	does(second, live.Action{Verb: command.Resume, Run: 1}, stops(run.Done, run.Branched))
	if second.open != nil {
		t.Error("both views have workers")
	}
	if _, err := second.do(t.Context(), live.Action{Verb: command.Retry, Run: 1}); err == nil ||
		!strings.Contains(err.Error(), "nothing to retry") {
		t.Errorf("retrying a run that is done gave %v", err)
	}

	check(t, first.leave(t.Context()))
	does(second, live.Action{Verb: command.Build, Text: "Paint more"}, stops(run.Blocked, run.Question))
	does(first, live.Action{Verb: command.Cancel, Run: 2}, stops(run.Cancelled, ""))
}
