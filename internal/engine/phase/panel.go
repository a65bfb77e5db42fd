package phase

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"

	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/run"
)

// sharedCheckout makes one read-only checkout for all of a phase's agents, when the first of them needs it.
func (a *attempt) sharedCheckout(ctx context.Context) func(context.Context) (checkout, error) {
	once := sync.OnceValues(func() (checkout, error) { return a.readingCheckout(ctx) })
	return func(context.Context) (checkout, error) { return once() }
}

// askPanel asks every persona at once. One's failure does not interrupt the
// others: their answers are paid for, and the next attempt reuses them.
func askPanel[A answer](ctx context.Context, a *attempt, personas []run.Persona, callFor func(run.Persona) (call[A], error)) ([]A, error) {
	replies := make([]A, len(personas))
	var panel errgroup.Group
	for i, persona := range personas {
		consult := func() error {
			c, err := callFor(persona)
			if err == nil {
				replies[i], _, err = ask(ctx, a, c)
			}
			return err
		}
		panel.Go(func() error { return panics.Catch(consult) })
	}
	return replies, panel.Wait()
}
