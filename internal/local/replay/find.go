package replay

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"colony.example/colony/internal/check"
	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/config"
	"colony.example/colony/internal/job/gates"
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

const (
	maxHistory = 3000 // changes that are looked at
	maxLines   = 600  // of code that a task may have changed, besides its tests
	maxDiff    = 200 << 10
	// After so many changes in a row whose parent cannot be set up, the older ones will hardly do better.
	maxUnready = 8
)

// A drop is the reason that a change is no task.
type drop struct{ why, detail string }

func (d drop) Error() string { return d.why }

// These reasons may be this machine's, so they are not remembered.
const (
	unready = "its parent cannot be set up and tested here"
	failing = "its tests fail on itself here"
)

// Find returns the latest tasks, and the newer changes that are none. It calls no model.
func (b *Backtest) Find(
	ctx context.Context, wanted int, progress func(*backtest.Result),
) (*backtest.Result, error) {
	now := time.Now()
	found := &backtest.Result{
		ID: now.UTC().Format("20060102-150405.000"), Began: now, Wanted: wanted,
		Tasks: []backtest.Task{}, Dropped: []backtest.Dropped{},
	}
	changes, err := b.History(ctx, maxHistory)
	if err != nil || len(changes) == 0 {
		return found, err
	}
	mirror, err := b.recall(ctx, changes[0].Commit)
	if err != nil {
		return found, err
	}

	// Several are examined at once, and taken in order.
	ctx, stop := context.WithCancel(ctx)
	var examining errgroup.Group
	defer func() { stop(); _ = examining.Wait() }()
	type finding struct {
		task backtest.Task
		err  error
	}
	pending, testing := make(chan chan finding, 40), make(chan struct{}, min(b.Parallel, runtime.NumCPU()))
	examining.Go(func() error {
		defer close(pending)
		for _, change := range changes {
			next := make(chan finding, 1)
			select {
			case pending <- next:
			case <-ctx.Done():
				return nil
			}
			testing <- struct{}{}
			examining.Go(func() error {
				defer func() { <-testing }()
				task, err := b.examine(ctx, mirror, change)
				next <- finding{task, err}
				return nil
			})
		}
		return nil
	})
	failures := 0
	for next := range pending {
		f := <-next
		switch d, dropped := errors.AsType[drop](f.err); {
		case ctx.Err() != nil || f.err != nil && !dropped:
			return found, cmp.Or(ctx.Err(), f.err)
		case dropped:
			found.Dropped = append(found.Dropped,
				backtest.Dropped{Commit: f.task.Commit, Title: f.task.Title, Why: d.why, Detail: d.detail})
			if d.why == unready {
				failures++
			}
		default:
			found.Tasks, failures = append(found.Tasks, f.task), 0
		}
		if progress(found); len(found.Tasks) == wanted || failures == maxUnready {
			break
		}
	}
	return found, ctx.Err()
}

// examine makes a task of a change, or returns a drop. What is quick to rule out comes first.
func (b *Backtest) examine(ctx context.Context, m *workspace.Mirror, change local.Merged) (backtest.Task, error) {
	t := backtest.Task{Commit: change.Commit, Parent: change.Parent, Title: local.TitleOf(change.Message)}
	parent, commit := commitOf(t.Parent), commitOf(t.Commit)
	changes, err := m.Changes(ctx, parent, commit)
	paths := workspace.Paths(changes)
	switch {
	case err != nil:
		return t, err
	case !slices.ContainsFunc(paths, language.IsTestFile):
		return t, drop{why: "it changes no test file"}
	case !slices.ContainsFunc(paths, isCode):
		return t, drop{why: "it changes no code besides its tests"}
	case slices.ContainsFunc(paths, language.IsLockFile):
		return t, drop{why: "it changes dependencies, which an agent could not fetch"}
	case strings.HasPrefix(strings.ToLower(t.Title), "revert"):
		return t, drop{why: "it is a revert, whose answer is in the history"}
	}
	patch, err := m.Patch(ctx, t.Parent, t.Commit)
	if err != nil {
		return t, err
	}
	solution := readSolution(patch)
	if t.Diff = markup.Cut(patch.Text, maxDiff); len(solution.added)+len(solution.removed) > maxLines {
		return t, drop{why: fmt.Sprintf("it changes more than %d lines of code", maxLines)}
	}
	if solution.inlineTests {
		return t, drop{why: "it adds tests inside its code, which cannot be laid over other work"}
	}
	if err := b.word(ctx, &t, change, solution); err != nil {
		return t, err
	}
	tested, err := b.tested(ctx, t)
	if t.Expected = tested.Expected; err != nil {
		return t, err
	}
	return t, solution.giveNames(&t, tested.Unbuilt, func(pattern string) bool { return m.Mentions(ctx, parent, pattern) })
}

func isCode(name string) bool { return language.IsSource(name) && !language.IsTestFile(name) }

// A trial is what running a change's tests has shown.
type trial struct {
	Expected    []backtest.Expectation
	Unbuilt     bool // its tests did not even load on the parent
	Why, Detail string
}

// tested runs a change's tests only once for the same settings and sandbox.
func (b *Backtest) tested(ctx context.Context, t backtest.Task) (found trial, err error) {
	policy, err := config.Parse(b.Own...)
	if err != nil {
		return found, err
	}
	name := fmt.Sprintf("trials/%s-%s.json", t.Commit, digest(policy.Build, b.Tools().Sandbox.Kind()))
	if b.read(name, &found) != nil {
		err = b.stand(ctx, b.withHindsight(t.Parent), func(r *gates.Runner) (err error) {
			found, err = flip(ctx, r, t)
			return err
		})
		if err != nil && ctx.Err() == nil {
			return found, drop{why: unready, detail: markup.Cut(markup.Unfence(err.Error()), 1000)}
		} else if err = cmp.Or(ctx.Err(), err); err == nil && found.Why != failing {
			err = b.write(name, found)
		}
	}
	if found.Why != "" {
		return found, drop{why: found.Why, detail: found.Detail}
	}
	return found, err
}

// flip sees the tests pass on the real change, twice, and fail on its parent, twice.
func flip(ctx context.Context, r *gates.Runner, t backtest.Task) (trial, error) {
	parent, commit := r.Run.Work.Trusted, commitOf(t.Commit)
	all, err := r.For(ctx, parent) // every gate, since an agent may break any
	tests, failed := filesOf(ctx, r.Mirror, parent, commit, language.IsTestFile)
	if err = cmp.Or(err, failed); err != nil {
		return trial{}, err
	}
	theirs := check.Trial{Title: "The real change", Over: commit}
	theirs.Gates = proof.WithBuilds(collect.Filter(all, proof.RunsTests), all)
	if len(theirs.Gates) == 0 {
		return trial{Why: "no gate runs tests there"}, nil
	}
	first, err := r.Try(ctx, theirs)
	if err != nil {
		return trial{}, err
	} else if i := slices.IndexFunc(first, gates.CouldNotRun); i >= 0 {
		return trial{}, fmt.Errorf("%s cannot run\n%s", first[i].Name, first[i].Excerpt)
	}
	t.Expected = backtest.Expect(first, first)
	red, results, err := unmet(ctx, r, t, parent, tests)
	if err != nil {
		return trial{}, err
	} else if len(red) == 0 {
		return noFlip(first), nil
	}

	second, err := r.Try(ctx, theirs)
	if err != nil {
		return trial{}, err
	}
	t.Expected = backtest.Expect(first, second)
	again, _, err := unmet(ctx, r, t, parent, tests)
	if !slices.ContainsFunc(again, func(name string) bool { return slices.Contains(red, name) }) {
		return trial{Why: "its tests do not give the same result twice"}, err
	}
	return trial{Expected: t.Expected, Unbuilt: slices.ContainsFunc(results, proof.DidNotBuild)}, err
}

func noFlip(onItself evidence.Gates) trial {
	for _, g := range onItself {
		if g.Status != evidence.Passed {
			return trial{Why: failing, Detail: markup.Cut(g.Excerpt, 1000)}
		}
	}
	return trial{Why: "its tests pass without it"}
}
