package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
)

// stopped finds one of the checkout's runs that has not ended.
func (r *runner) stopped(ctx context.Context, number string) (store.Entry, error) {
	id, err := runID(number)
	if err != nil {
		return store.Entry{}, err
	}
	found, err := r.checkout.Run(ctx, r.config, id)
	switch {
	case errors.Is(err, store.ErrNoRun):
		return found, fmt.Errorf("this checkout has no run %d: `colony status` lists them", id)
	case err == nil && found.Run.State.Ended():
		return found, fmt.Errorf("run %d has ended: `colony show %[1]d` says how", id)
	}
	return found, err
}

func (r *runner) cancelRun(ctx context.Context) error {
	earlier, err := r.stopped(ctx, r.cancel)
	if err == nil {
		err = r.start(ctx)
	}
	if err == nil {
		err = r.open.Cancel(ctx, earlier.Run.ID, "You gave it up.")
	}
	if err != nil {
		return err
	}
	r.print("Run %d is cancelled.", earlier.Run.ID)
	d, err := r.open.Reader().Run(ctx, earlier.Run.ID)
	if err != nil {
		return err
	}
	return r.result(d)
}

func (r *runner) resumeRun(ctx context.Context) error {
	earlier, err := r.stopped(ctx, r.resume)
	id, asked := earlier.Run.ID, earlier.Run.Request.Checkout()
	switch {
	case err != nil:
	case r.checkout.HasMovedOn(ctx, earlier.Run):
		err = fmt.Errorf("%s has moved on since run %d began: change its spec or commit something, "+
			"and `colony run --specs` tries it afresh", asked.Onto, id)
	case asked.OpenPull || earlier.Change.Repo.ID != r.checkout.Repo().ID:
		err = r.needGitHub(ctx)
	}
	if err != nil {
		return err
	}
	if earlier.Run.Prepared() { // a run keeps the settings that it began with
		r.policy = earlier.Run.Policy
		r.policy.Budget = earlier.Run.Budget()
	}
	r.policy.Budget.PerRun = cmp.Or(r.resumption.Budget, r.policy.Budget.PerRun)
	what := fmt.Sprintf("Carry on with run %d, at %s: %s", id, earlier.Run.Phase, earlier.Run.Request.Title)
	if err := r.begin(ctx, intent{
		what: what, from: cmp.Or(earlier.Run.Request.Base, "the repository"), result: "as first asked", onto: asked.Onto,
	}); err != nil {
		return err
	}
	if err := r.open.Resume(ctx, id, r.resumption); err != nil {
		return fmt.Errorf("%w `colony show %d` says what can be done", err, id)
	}
	d, err := r.await(ctx, id)
	switch {
	case err != nil:
		return err
	case d.Flow == run.SpecFlow && d.Work.Proposal != nil:
		return r.saveSpec(d, specsFolder(r.checkout))
	}
	return r.summarise(d)
}
