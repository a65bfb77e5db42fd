// Package phase does the work of a run, one phase at a time. A phase returns an
// outcome and never picks its successor, and any phase can be run again from
// the start after a crash.
package phase

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

// Folders are where phases keep files. None holds the only copy of any finished work.
type Folders struct {
	Scratch   string // for one attempt at one phase
	Checkouts string // each run's agent checkout
	Caches    string // each repository's package cache
}

// Phases runs any phase of any run. It is safe for concurrent use.
type Phases struct {
	Source      Source
	Destination Destination
	Tracker     Tracker
	Pulls       Pulls
	Checks      Checks
	Signer      Signer
	Neighbours  Neighbours
	Grants      []SetupGrant
	Store       *store.Store
	Mirrors     *workspace.Mirrors
	Sandbox     *sandbox.Sandbox
	Gateway     *gateway.Gateway
	Text        markup.Text
	Breaker     run.Breaker
	CIPatience  time.Duration // how long CI may take to start
	Folders     Folders
	LoginEnv    []string // lets a runner with no key use its user's own login; nil to forbid that

	checkouts workspace.Locks // by run: a paused phase may still be dying when its successor starts
	caches    workspace.Locks // by repository
	removals  sync.WaitGroup
}

// Result is a phase's outcome, with what is stored along with it.
type Result struct {
	Outcome   run.Outcome
	Artifacts []record.Artifact
	Memories  []run.Memory
}

// attempt is one try at one phase.
type attempt struct {
	*Phases
	change    run.Change
	run       run.Run
	mirror    *workspace.Mirror
	scratch   string
	artifacts []record.Artifact
	memories  []run.Memory
	log       []byte // of its setup, gates and formatter

	setUpAlready *checkout // at the default branch's tip, for one more use
	refused      []string  // hosts, where there is no run to record them on
}

var phases = map[run.Phase]func(*attempt, context.Context) (run.Outcome, error){
	run.PreparePhase:    (*attempt).prepare,
	run.ResearchPhase:   (*attempt).research,
	run.PlanPhase:       (*attempt).plan,
	run.PlanReviewPhase: (*attempt).planReview,
	run.ImplementPhase:  (*attempt).implement,
	run.DiagnosePhase:   (*attempt).diagnose,
	run.ResolvePhase:    (*attempt).resolve,
	run.VerifyPhase:     (*attempt).verify,
	run.FixPhase:        (*attempt).fix,
	run.ReviewPhase:     (*attempt).review,
	run.DecidePhase:     (*attempt).decide,
	run.RecordPhase:     (*attempt).record,
	run.DeliverPhase:    (*attempt).deliver,
	run.MergePhase:      (*attempt).merge,
	run.LearnPhase:      (*attempt).learn,
	run.ProposePhase:    (*attempt).propose,
	run.DecomposePhase:  (*attempt).decompose,
	run.AuditPhase:      (*attempt).audit,
}

// Run runs the phase that a run is at.
func (p *Phases) Run(ctx context.Context, change run.Change, r run.Run) (Result, error) {
	unlock, err := p.checkouts.Lock(ctx, r.ID)
	if err != nil {
		return Result{}, err
	}
	defer unlock()

	a, err := p.begin(ctx, change, r)
	if err != nil {
		return Result{}, err
	}
	defer a.end()
	outcome, err := a.try(ctx)
	if unread := a.mirror.ReadFailure(); unread != nil {
		err = unread
	}
	if _, fromGit := errors.AsType[*workspace.GitError](err); fromGit && ctx.Err() == nil {
		if discarded, failed := a.mirror.DiscardIfDamaged(ctx); discarded {
			err = errors.Join(fmt.Errorf("the mirror was damaged, and will be fetched again: %w", err), failed)
		}
	}
	if stop, ok := errors.AsType[earlyError](err); ok {
		outcome, a.artifacts, a.memories, err = stop.outcome, nil, nil, nil
	}
	if len(a.log) > 0 {
		a.keep(fmt.Sprintf("%02d-%s.log", r.Step+1, r.Phase), a.log)
	}
	return Result{Outcome: outcome, Artifacts: a.artifacts, Memories: a.memories}, err
}

func (p *Phases) begin(ctx context.Context, change run.Change, r run.Run) (a *attempt, err error) {
	a = &attempt{Phases: p, change: change, run: r}
	if a.mirror, err = p.Mirrors.Open(ctx, change.Repo.ID); err != nil {
		return nil, fmt.Errorf("opening the mirror: %w", err)
	}
	a.scratch, err = os.MkdirTemp(p.Folders.Scratch, string(r.Phase)+"-")
	return a, err
}

func (a *attempt) try(ctx context.Context) (run.Outcome, error) {
	if err := a.restore(ctx); err != nil {
		return nil, fmt.Errorf("restoring the run's commits: %w", err)
	}
	if err := a.confirmGrants(ctx); err != nil {
		return nil, err
	}
	return phases[a.run.Phase](a, ctx)
}

// end leaves the removal to go on beside the next phase: a large checkout takes as long to remove as to make.
func (a *attempt) end() {
	a.removals.Go(func() { _ = sandbox.RemoveAll(a.scratch) }) // the next start clears what is left
}

// Wait returns once the phases that have ended have been cleared away.
func (p *Phases) Wait() { p.removals.Wait() }

// earlyError lets any step of a phase end it with an outcome.
type earlyError struct{ outcome run.Outcome }

func (e earlyError) Error() string {
	if halted, ok := e.outcome.(run.Halted); ok {
		return halted.Reason
	}
	return fmt.Sprintf("the phase ended early: %+v", e.outcome)
}

func halt(cause run.Cause, format string, args ...any) error {
	return earlyError{run.Halted{Cause: cause, Reason: fmt.Sprintf(format, args...)}}
}

func conclude(cause run.Cause, format string, args ...any) error {
	return earlyError{run.Concluded{Cause: cause, Reason: fmt.Sprintf(format, args...)}}
}

// keep stores a file with the phase's outcome.
func (a *attempt) keep(name string, content []byte) {
	a.artifacts = append(a.artifacts, record.Artifact{Name: name, Content: content})
}

// folder makes a new folder that lasts until the attempt ends.
func (a *attempt) folder(purpose string) (string, error) { return os.MkdirTemp(a.scratch, purpose+"-") }

func subfolder(dir string, id int64) string { return filepath.Join(dir, strconv.FormatInt(id, 10)) }
