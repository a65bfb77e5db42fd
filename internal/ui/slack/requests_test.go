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

// fakeIntake stands for the rest of Colony.
type fakeIntake struct {
	mu    sync.Mutex
	state intakeState
	filed []backlog.ExternalRequest
}

type intakeState struct {
	findErr, fileErr error
	spent            money.Amount
	trace            *store.Trace // of every request
}

func (d *fakeIntake) set(state intakeState) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.state = state
}

func (d *fakeIntake) get() intakeState {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.state
}

// reach moves the requests' run, which is on issue 4.
func (d *fakeIntake) reach(r run.Run) {
	repo := run.Repo{Owner: "acme", Name: "shop"}
	d.set(intakeState{trace: &store.Trace{Repo: repo, Number: 4, Run: &r, Spent: 2 * money.Dollar}})
}

func (d *fakeIntake) requests() []backlog.ExternalRequest {
	d.mu.Lock()
	defer d.mu.Unlock()
	return slices.Clone(d.filed)
}

func (d *fakeIntake) Find(_ context.Context, repo string) (run.Repo, error) {
	owner, name, _ := strings.Cut(repo, "/")
	return run.Repo{Owner: owner, Name: name}, d.get().findErr
}

// File takes a request once, like the real intake, but keeps one that comes back changed.
func (d *fakeIntake) File(_ context.Context, _ run.Repo, request backlog.ExternalRequest) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	same := func(e backlog.ExternalRequest) bool { return e.Key == request.Key && e.Body == request.Body }
	if !slices.ContainsFunc(d.filed, same) {
		d.filed = append(d.filed, request)
	}
	return d.state.fileErr
}

func (d *fakeIntake) EnsureBatch(_ context.Context, _ string, limit money.Amount) (backlog.Batch, error) {
	return backlog.Batch{ID: todaysBatch, Spent: d.get().spent, MaxCost: limit}, nil
}

func (d *fakeIntake) Trace(context.Context, string) (*store.Trace, error) { return d.get().trace, nil }
