package worker

import (
	"context"
	"errors"
	"testing"
	"time"

	"colony.example/colony/internal/engine/phase"
	"colony.example/colony/internal/run"
)

func TestAPhaseThatADrainInterruptsIsRepeatedByTheNextPool(t *testing.T) {
	f := newFixture(t)
	began, leading, steps := make(chan struct{}), make(chan context.Context, 1), make(chan Step, 1)
	f.Grace, f.Observe = time.Nanosecond, func(step Step) { steps <- step }
	f.Lead = func(ctx context.Context) { leading <- ctx }
	serve := func(meanwhile func()) {
		var pool Pool
		check(t, pool.start(t.Context(), f.worker))
		lead := receive(t, leading)
		meanwhile()
		check(t, errors.Join(pool.MayWrite(), pool.Drain(), pool.Leave()))
		if lead.Err() == nil {
			t.Error("it still leads")
		}
	}

	f.fake.run = func(ctx context.Context) (phase.Result, error) {
		close(began)
		<-ctx.Done()
		return phase.Result{}, ctx.Err()
	}
	serve(func() { receive(t, began) })
	f.expectEvents("prepare interrupted")

	f.fake.run = func(context.Context) (phase.Result, error) {
		return phase.Result{Outcome: run.Halted{Cause: run.NotReady}}, nil
	}
	serve(func() { receive(t, steps) })
	if r := f.latest(); r.Cause != run.NotReady {
		t.Errorf("the run is %s: %s", r.State, r.Reason)
	}
}
