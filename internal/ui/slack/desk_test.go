package slack

import (
	"context"
	"slices"
	"strings"
	"sync"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
)

const todaysBatch = 7

// desk stands for the rest of Colony.
type desk struct {
	mu    sync.Mutex
	state deskState
	filed []backlog.ExternalRequest
}

type deskState struct {
	findErr, fileErr error
	spent            money.Amount
	trace            *store.Trace // of every errand
}

func (d *desk) set(state deskState) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.state = state
}

func (d *desk) get() deskState {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.state
}

// reach moves the errands' run, which is on issue 4.
func (d *desk) reach(r run.Run) {
	d.set(deskState{trace: &store.Trace{Repo: run.Repo{Owner: "acme", Name: "shop"}, Number: 4, Run: &r, Spent: 2 * money.Dollar}})
}

func (d *desk) errands() []backlog.ExternalRequest {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.filed)
}

func (d *desk) Find(_ context.Context, repo string) (run.Repo, error) {
	owner, name, _ := strings.Cut(repo, "/")
	return run.Repo{Owner: owner, Name: name}, d.get().findErr
}

// File takes an errand once, like the real desk, but keeps one that comes back changed.
func (d *desk) File(_ context.Context, _ run.Repo, errand backlog.ExternalRequest) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	if !slices.ContainsFunc(d.filed, func(e backlog.ExternalRequest) bool { return e.Key == errand.Key && e.Body == errand.Body }) {
		d.filed = append(d.filed, errand)
	}
	return d.state.fileErr
}

func (d *desk) EnsureBatch(_ context.Context, _ string, limit money.Amount) (backlog.Batch, error) {
	return backlog.Batch{ID: todaysBatch, Spent: d.get().spent, MaxCost: limit}, nil
}

func (d *desk) Trace(context.Context, string) (*store.Trace, error) { return d.get().trace, nil }
