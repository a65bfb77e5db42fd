package stories

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
	"colony.example/colony/internal/sandbox"
)

// processesWith lists the command lines of the processes that have some text in theirs.
func processesWith(text string) (found []string) {
	for _, file := range must(filepath.Glob("/proc/[0-9]*/cmdline")) {
		if line, _ := os.ReadFile(file); bytes.Contains(line, []byte(text)) {
			found = append(found, strings.ReplaceAll(string(line), "\x00", " "))
		}
	}
	return found
}

func TestAKilledServerLeavesNoProcess(t *testing.T) {
	t.Parallel()
	for _, kind := range []sandbox.Kind{sandbox.Bubblewrap, sandbox.None} {
		t.Run(string(kind), func(t *testing.T) {
			if kind == sandbox.Bubblewrap {
				needBubblewrap(t)
			}
			w := newStoppedWorld(t, setting{settings: quick, config: func(c *Config) { c.Sandbox = kind }})
			nap := fmt.Sprint(1e8 + rand.IntN(1e8))
			w.on(implement, part{modelsim.Shell("setsid sleep " + nap + " >/dev/null 2>&1 & sleep " + nap)})
			running := w.serve()
			w.labelledIssue()
			w.await("the agent's processes", func() bool { return len(processesWith("sleep\x00"+nap)) == 2 })
			var stalled atomic.Bool
			w.hub.Inject(githubsim.Fault{Path: `\.git/`, Stall: true, OnHit: func() { stalled.Store(true) }})
			w.labelledIssue()
			w.await("a fetch to be under way", stalled.Load)

			w.check(running.Process.Kill())
			left := func() []string {
				return slices.Concat(processesWith(nap), processesWith(w.config.DataDir), processesWith(w.hub.URL+"/"))
			}
			// Not the usual patience, within which a stalled git would give up by itself.
			if !eventually(time.Minute, func() bool { return len(left()) == 0 }) {
				t.Fatalf("these are left: %q", left())
			}
		})
	}
}

func TestAFullDiskRefusesDeliveriesAndLosesNoRun(t *testing.T) {
	w := newStoppedWorld(t, setting{settings: quick})
	running := w.serve()
	allow := func(bytes uint64) {
		w.check(unix.Prlimit(running.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	full := make(chan struct{})
	w.script(decide, func(call) part {
		<-full
		return says(goAhead)
	})
	issue := w.labelledIssue()
	w.awaitCall(decide, 1)
	allow(64 << 10) // the database is larger, and nothing that an agent's call writes is
	close(full)
	w.await("a write to fail", func() bool { return strings.Contains(w.log.String(), "disk I/O error") })
	w.await("the agent to end", func() bool { return len(processesWith(w.config.DataDir)) == 0 })
	refused := issue.Comment(maintainer, "/colony help")
	if refused.Status != http.StatusServiceUnavailable {
		t.Errorf("a delivery that could not be stored got %d", refused.Status)
	}

	allow(unix.RLIM_INFINITY)
	w.hub.Redeliver(refused)
	issue.awaitStatus("Colony opened")
	w.expectPull()
	issue.expectComment("/colony build")
	w.expectCalls(implement, decide)
}
