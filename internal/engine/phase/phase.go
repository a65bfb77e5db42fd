// Package phase does the work of a run, one phase at a time. Each phase has a file here, which defines it.
// A phase returns an outcome and never picks its successor, and can be run again from the start after a crash.
package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"sync"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/job/gates"
	"colony.example/colony/internal/job/prepare"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/workspace"
)

// Phases runs any phase of any run. It is safe for concurrent use.
type Phases struct{ *job.Tools }

// Result is a phase's outcome, with what is stored along with it.
type Result struct {
	Outcome   run.Outcome
	Artifacts []record.Artifact
	Memories  []run.Memory
}

// attempt is a job, with what does things for it.
type attempt struct {
	*job.Job
	gates   *gates.Runner
	prompts prompt.Writer
	agents  call.Caller
}

var defined = map[run.Phase]func(context.Context, attempt) (run.Outcome, error){}

// answers has the type of each answer that a phase asks for, by the name of its published schema.
var answers = map[string]reflect.Type{}

func expects[A any](name string) { answers[name] = reflect.TypeFor[A]() }

// EveryAnswer is the schema that admits the answer of any phase.
var EveryAnswer = sync.OnceValues(func() (*agent.Schema, error) {
	var schemas []*agent.Schema
	for _, name := range slices.Sorted(maps.Keys(answers)) {
		schema, err := agent.SchemaOf(answers[name])
		if err != nil {
			return nil, err
		}
		schemas = append(schemas, schema)
	}
	return agent.Common(schemas...)
})

// Run runs the phase that a run is at.
func (p *Phases) Run(ctx context.Context, change run.Change, r run.Run) (Result, error) {
	unlock, err := p.Locks.Runs.Lock(ctx, r.ID)
	if err != nil {
		return Result{}, err
	}
	defer unlock()
	j, err := p.Begin(ctx, change, r)
	if err != nil {
		return Result{}, err
	}
	defer j.End()
	a := attempt{j, &gates.Runner{Job: j}, prompt.NewWriter(ctx, j), call.New(ctx, j, EveryAnswer)}

	outcome, err := try(ctx, a)
	err = cmp.Or(a.Mirror.ReadFailure(), err)
	if errors.As(err, new(*workspace.GitError)) && ctx.Err() == nil {
		if discarded, failed := a.Mirror.DiscardIfDamaged(ctx); discarded {
			err = errors.Join(fmt.Errorf("the mirror was damaged, and will be fetched again: %w", err), failed)
		}
	}
	if exit, ok := errors.AsType[job.Exit](err); ok {
		outcome, a.Artifacts, a.Memories, err = exit.Outcome, nil, nil, nil
	}
	if len(a.Log) > 0 {
		a.Keep(fmt.Sprintf("%02d-%s.log", r.Step+1, r.Phase), a.Log)
	}
	return Result{Outcome: outcome, Artifacts: a.Artifacts, Memories: a.Memories}, err
}

func try(ctx context.Context, a attempt) (run.Outcome, error) {
	if err := a.Restore(ctx); err != nil {
		return nil, fmt.Errorf("restoring the run's commits: %w", err)
	}
	if a.Run.Work.Granted && a.Run.Phase != run.PreparePhase { // its caches and submodules hold private code
		switch private, err := a.Target.IsPrivate(ctx, a.Repo); {
		case err != nil:
			return nil, err
		case !private:
			return run.Withdrawn{Unusable: true, Reason: "The repository was made public during a run that had " +
				"private dependencies. Ask again for one without them."}, nil
		}
	}
	work := a.Run.Work
	if work.Behind() && a.Run.Phase != run.PreparePhase && a.Run.Policy.Agents[a.Run.Phase].Runner != "" &&
		!work.Delivered {
		err := prepare.Reread(ctx, a.Job)
		return a.Run.Informed(), err
	}
	if !a.Run.Phase.Builds() || a.Run.Phase == run.AnswerPhase || work.Baseline != nil {
		return defined[a.Run.Phase](ctx, a)
	}
	if work.Plan != nil || len(work.Notes)+work.Fixes > 0 { // the first call has had it measured
		if err := a.gates.MeasureBase(ctx); err != nil {
			return nil, err
		}
		return defined[a.Run.Phase](ctx, a)
	}
	end := a.gates.MeasureBaseMeanwhile(ctx)
	outcome, err := defined[a.Run.Phase](ctx, a)
	end(err == nil)
	return outcome, err
}
