package stories

import (
	"net/http"
	"os"
	"path/filepath"
	"sync/atomic"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
	"colony.example/colony/internal/sandbox"
)

func oneWorker(c *Config) { c.Workers = 1 }

func TestAHungAgentIsEndedAndTriedAgain(t *testing.T) {
	w := newWorld(t, setting{settings: quick, stopClock: true})
	w.on(implement, part{modelsim.Shell("tail -f /dev/null & " + hangingCommand)},
		edits("rm hung; "+addTest+"; "+goodCode))
	w.labelledIssue()
	w.await("the agent to hang", func() bool {
		return len(must(filepath.Glob(filepath.Join(w.config.DataDir, "checkouts/*/files/hung")))) > 0
	})
	w.awaitIdleTimeout()
	w.settle()

	w.expectPull()
	w.expectText("the log", w.log.String(), "Attempt 1 of 5 failed, trying again: the agent showed no sign of life")
}

func TestAFailingCloneTripsTheBreaker(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	restore := w.hub.Inject(githubsim.Fault{Path: `\.git/`, Status: http.StatusNotFound})
	issue := w.build()

	issue.expectComment("@maintainer", "The prepare phase failed 5 times in a row", "not found", "/colony retry")
	issue.expectLabels("colony", "colony/needs-human")
	if attempts := w.requests("repos/get"); attempts != 5 {
		t.Errorf("prepare was attempted %d times", attempts)
	}
	w.expectCalls()

	restore()
	issue.say("/colony retry")
	w.expectPull()
}

func (w *world) requests(operation string) (n int) {
	for _, request := range w.hub.Requests() {
		if request.Operation == operation {
			n++
		}
	}
	return n
}

func TestTokensThatExpireDuringARunLoseNothing(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.script(decide, func(call) part {
		w.hub.ExpireTokens()
		return says(goAhead)
	})
	issue := w.build()

	w.expectPull()
	issue.expectStatus("Colony opened")
	w.expectNoText("the log", w.log.String(), "failed")
}

func TestAnOutageAtGitHubIsAWaitAndNotAFailure(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]githubsim.Fault{
		"the API": {Method: http.MethodPost, Path: "/pulls$", Status: http.StatusBadGateway, Times: 7},
		"git":     {Path: `\.git/`, Status: http.StatusServiceUnavailable, Times: 7},
		"rate limit": {
			Path: "/pulls$", Status: http.StatusTooManyRequests, Header: http.Header{"Retry-After": {"1"}}, Times: 6,
		},
		"intake": {Path: "/permission$", Status: http.StatusBadGateway, Times: 24},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{})
			w.hub.Inject(fault)
			w.build()
			w.expectPull()
			w.expectCalls(plan, implement, review, decide)
		})
	}
}

func TestAWaitSaysWhatItWaitsFor(t *testing.T) {
	w := newWorld(t, setting{settings: quick, config: func(c *Config) { c.Backoff = time.Hour }})
	restore := w.hub.Inject(githubsim.Fault{Path: `\.git/`, Status: http.StatusServiceUnavailable})
	issue := w.labelledIssue()
	issue.awaitStatus("Colony is waiting")
	issue.expectStatus("GitHub is unavailable", "It will try again by itself at")

	restore()
	issue.say("/colony retry")
	w.expectPull()
	metrics := w.newGuest(w.colony.URL).get("/metrics", http.StatusOK,
		`colony_phase_seconds_count{phase="prepare",result="waited"} 1`)
	w.expectNoText("the metrics", metrics.source, `result="failed"`)
}

func TestWritesWhoseRepliesAreLostAreNotDoubled(t *testing.T) {
	w := newWorld(t, setting{})
	var lost atomic.Int32
	paths := []string{"/comments$", "/labels$", "/reactions$", "git-receive-pack$", "/pulls$", "/reviews$", "/check-runs$"}
	for _, path := range paths {
		w.hub.Inject(githubsim.Fault{
			Method: http.MethodPost, Path: path, Times: 1, AfterApplying: true, Status: http.StatusBadGateway,
			OnHit: func() { lost.Add(1) },
		})
	}
	issue := w.openIssue()
	issue.say("/colony build")
	w.expectPull()

	w.hub.Inject(githubsim.Fault{Method: http.MethodPost, Path: "/comments$", Times: 1, AfterApplying: true})
	issue.say("/colony status")
	issue.expectComment("Colony opened")
	issue.expectLabels()
	if int(lost.Load()) != len(paths) || len(w.repo.Pushes()) != 1 {
		t.Errorf("%d replies were lost, and the pushes are %+v", lost.Load(), w.repo.Pushes())
	}
}

func TestARestartPicksUpAtTheInterruptedPhaseFromTheDatabaseAlone(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(implement, edits(addTest+"; "+goodCode+"; seq 20 >names.txt"))
	w.script(review, func(c call) part {
		if c.persona == "Security engineer" && c.n == 1 {
			return hangs()
		}
		return says(approval)
	})
	w.labelledIssue()
	w.awaitCall(review, 2)
	w.awaitFinishedCalls(3)
	w.stop()
	w.loseFolders()

	w.start()
	w.settle()
	w.expectPull()
	w.expectCalls(plan, implement, review, review, review, decide) // only the reviewer that was cut short is asked again
	w.expectNoText("the log", w.log.String(), "failed")
	if left := must(os.ReadDir(filepath.Join(w.config.DataDir, "checkouts"))); len(left) > 0 {
		t.Errorf("checkouts are left: %v", left)
	}
}

// loseFolders leaves a stopped server nothing but its database.
func (w *world) loseFolders() {
	for _, folder := range []string{"mirrors", "checkouts", "caches"} {
		w.check(sandbox.RemoveAll(filepath.Join(w.config.DataDir, folder)))
	}
}

func (w *world) awaitFinishedCalls(want int) {
	w.Helper()
	db := w.database()
	w.await("the calls to be recorded", func() bool {
		var n int
		return db.QueryRow(`SELECT count(*) FROM agent_call WHERE answer IS NOT NULL`).Scan(&n) == nil && n >= want
	})
}

func TestTheDefaultBranchIsRenamedDuringARun(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.script(decide, func(call) part {
		if err := w.repo.RenameDefaultBranch("trunk"); err != nil {
			t.Error(err)
		}
		return says(goAhead)
	})
	w.build()
	if pull := w.expectPull(); pull.Base != "trunk" {
		t.Errorf("the base is %s", pull.Base)
	}
}

func TestAnIssueThatWasClosedUnheardGetsNoPullRequest(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	issue := w.openIssue()
	w.script(decide, func(call) part {
		lose := w.hub.HoldDeliveries()
		issue.Close(maintainer)
		lose()
		return says(goAhead)
	})
	issue.Label(maintainer, "colony")
	w.settle()
	issue.expectStatus("cancelled", "closed before the work could be delivered")
}

func TestARefusedReactionSilencesNoReply(t *testing.T) {
	w := newWorld(t, setting{})
	w.hub.Inject(githubsim.Fault{Path: "/reactions$", Status: http.StatusForbidden})
	issue := w.openIssue()
	issue.say("/colony help")
	issue.expectComment("/colony build")
}
