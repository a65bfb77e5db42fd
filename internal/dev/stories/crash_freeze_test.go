package stories

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
)

// The frozen server's run moves to another, and its late writes are refused.
func TestCrashByFreezingJustBeforeACommitOnPostgreSQL(t *testing.T) {
	w := newStoppedWorld(t, setting{settings: quick, config: priced})
	frozen, thawed := make(chan func(), 1), make(chan struct{})
	var first atomic.Pointer[fleet]
	var implemented atomic.Bool
	var transitions atomic.Int32
	commits := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		const ofVerify = 2 // the first is implement's own
		if point := r.FormValue("point"); point == "after FinishCall" {
			implemented.Store(true)
		} else if point == "before Transition" && implemented.Load() && transitions.Add(1) == ofVerify {
			frozen <- first.Load().freeze(0)
		}
	}))
	t.Cleanup(commits.Close)
	first.Store(w.startFleet(1, commits.URL))
	first.Load().awaitStart()
	issue := w.labelledIssue()
	thaw := <-frozen

	// The run is at a later phase, and not over, when the first server comes back to commit its own.
	w.script(decide, func(call) part {
		<-thawed
		return says(goAhead)
	})
	w.config.DataDir += "+"
	w.start()
	first.Load().endLease(0)
	w.awaitCall(decide, 1)
	thaw()
	w.await("the first server to notice", func() bool { return strings.Contains(w.log.String(), "has lost its lease") })
	close(thawed)
	issue.awaitStatus("Colony opened")
	w.awaitIdle()
	w.expectPull()
	w.expectCalls(implement, decide)
	w.expectConsistentRecords(1)
}
