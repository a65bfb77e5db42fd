package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/gates"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/workspace"
)

// ErrCapped means that attempts are left, and that a higher cap would let them go on.
var ErrCapped = errors.New("the backtest has reached its cap")

// A Watcher is told how a backtest goes. It is called by one goroutine at a time.
type Watcher interface {
	Ended(backtest.Attempt, *backtest.Result)
	Waiting(reason string)
}

// Unfinished returns the latest such backtest that was asked for in the same way, whatever has been merged since, or
// else nil. It also returns all the others.
func (a Archive) Unfinished(
	wanted int, variants []backtest.Variant,
) (_ *backtest.Result, others []*backtest.Result, _ error) {
	all, err := a.Results()
	for i, past := range all {
		if past.Wanted == wanted && slices.Equal(past.Variants, variants) && past.Left() > 0 {
			past.Attempts = slices.DeleteFunc(past.Attempts, isVoid) // the machine may have been mended
			return past, slices.Delete(all, i, i+1), nil
		}
	}
	return nil, all, err
}

func isVoid(a backtest.Attempt) bool { return a.Outcome == backtest.Void }

// round is one go at a backtest's remaining attempts.
type round struct {
	*Backtest
	watcher Watcher
	batch   int64
	future  *workspace.Mirror // has the real changes

	mu     sync.Mutex
	result *backtest.Result
}

// Run makes the attempts that a backtest lacks, task by task from the oldest, so that a cap leaves whole comparisons.
// limit is on all that it has ever spent. An interrupted attempt goes on from where it was.
func (b *Backtest) Run(
	ctx context.Context, result *backtest.Result, variants []Variant, limit money.Amount, watcher Watcher,
) (err error) {
	batch, err := b.Store.EnsureBatch(ctx, "backtest-"+result.ID, limit)
	future, failed := b.recall(ctx, result.Tasks[0].Commit)
	if err = cmp.Or(err, failed, b.save(result)); err != nil {
		return err
	}
	r := &round{Backtest: b, watcher: watcher, batch: batch.ID, future: future, result: result}
	if err := b.Leave(ctx, seed); err != nil { // after a crash, it may be newer than what is left
		return err
	}
	defer func() { err = errors.Join(err, b.Leave(ctx, seed)) }()

	var all []attempt
	var attempts errgroup.Group
	attempts.SetLimit(b.Parallel)
	for _, task := range slices.Backward(result.Tasks) {
		warm := sync.OnceValue(func() error { return r.warm(ctx, task) })
		for _, variant := range variants {
			a := attempt{r, task, variant, idOf(result.ID, task.Commit, variant.Name)}
			if all = append(all, a); ctx.Err() != nil || r.hasEnded(a) {
				continue
			}
			if caches := b.Tools().Folders.Caches; cmp.Or(r.broken(), r.capped(ctx)) == nil && warm() == nil {
				// A cache is only a saving.
				_ = b.Tools().Sandbox.Copy(job.Subfolder(caches, seed), job.Subfolder(caches, a.repoID))
			}
			attempts.Go(func() error { return a.make(ctx) })
		}
	}
	err = cmp.Or(attempts.Wait(), ctx.Err())
	for i := 0; i < len(all) && err == nil; i++ { // the void ones
		err = all[i].clear(ctx)
	}
	return err
}

// maxVoid attempts in a row show that a variant cannot work here, which would waste what the others spend.
const maxVoid = 3

func (r *round) broken() error {
	r.mu.Lock()
	defer r.mu.Unlock()
	inRow := map[string]int{}
	for _, a := range r.result.Attempts {
		if inRow[a.Variant]++; !isVoid(a) {
			inRow[a.Variant] = 0
		} else if inRow[a.Variant] == maxVoid {
			return fmt.Errorf("%d attempts of %s in a row were void: mend that, and the same command tries them again\n%s",
				maxVoid, a.Variant, a.Why)
		}
	}
	return nil
}

// seed is the repository whose cache each attempt starts with a copy of. It moves forward through the tasks' parents,
// so it never holds anything later than the task at hand.
var seed = idOf("seed")

func (r *round) warm(ctx context.Context, t backtest.Task) error {
	parent := r.withHindsight(t.Parent)
	parent.RepoID, parent.Hindsight = seed, false
	return r.stand(ctx, parent, func(g *gates.Runner) error { return g.Ready(ctx) })
}

func (r *round) hasEnded(a attempt) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.result.Attempt(a.task.Commit, a.variant.Name) != nil
}

func (r *round) record(a backtest.Attempt) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.result.Attempts = append(r.result.Attempts, a)
	r.watcher.Ended(a, r.result)
	return r.save(r.result)
}

func (r *round) capped(ctx context.Context) error {
	batch, err := r.Store.Batch(ctx, r.batch)
	if err == nil && batch.Spent >= batch.MaxCost {
		return ErrCapped
	}
	return err
}

// Spent is all that a backtest has, with its unfinished attempts.
func (b *Backtest) Spent(ctx context.Context, result *backtest.Result, limit money.Amount) (money.Amount, error) {
	batch, err := b.Store.EnsureBatch(context.WithoutCancel(ctx), "backtest-"+result.ID, limit)
	return batch.Spent, err
}
