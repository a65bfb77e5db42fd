package store_test

import (
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
)

func TestAPausedRunnerLetsOneCallProbeAtATime(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const callers, hold = 8, time.Minute
		w := newWorld(t)
		expect := func(runner run.Runner, want int64) {
			t.Helper()
			var allowed atomic.Int64
			var group sync.WaitGroup
			for range callers {
				group.Go(func() {
					admission, err := w.AdmitCall(t.Context(), runner, hold)
					if err != nil || (want < callers && admission.Pause.Reason != hostileText) {
						t.Errorf("got %+v, %v", admission, err)
					}
					if admission.Allowed {
						allowed.Add(1)
					}
				})
			}
			group.Wait()
			if allowed.Load() != want {
				t.Fatalf("%d calls were allowed, want %d", allowed.Load(), want)
			}
		}

		check(t, w.PauseRunner(t.Context(), run.Claude, record.Pause{
			Service: "Anthropic", Reason: hostileText, Until: time.Now().Add(hold),
		}))
		w.restart()
		expect(run.Codex, callers)
		for range 2 { // the first prober never reports back
			expect(run.Claude, 0)
			time.Sleep(hold)
			expect(run.Claude, 1)
		}
		check(t, w.ResumeRunner(t.Context(), run.Claude))
		expect(run.Claude, callers)
	})
}
