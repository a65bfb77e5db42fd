package gates

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/check/proof"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
)

const noTests = "No gate runs tests."

// Unready says what keeps the base commit from being green under the run's build, if anything does.
func (r *Runner) Unready(ctx context.Context) (string, error) {
	results, problem, err := r.runAll(ctx, r.FirstBaseline, evidence.Passed)
	if problem == "" && testsAmong(results) == nil {
		problem = noTests
	}
	return problem, err
}

// Rehearse settles on one of some builds that an agent has written, and says why it will not do, if so.
// It runs as any change's code does: it reaches no new host, and leaves nothing that another run will use.
func (r *Runner) Rehearse(
	ctx context.Context, commit vcs.Commit, candidates []evidence.Build, needsTests bool,
) (_ evidence.Gates, problem string, _ error) {
	onCommit := func(ctx context.Context, gates []evidence.Gate) (evidence.Gates, error) {
		results, _, err := r.measure(ctx, commit, gates, nil, false)
		if err != nil {
			return nil, err
		}
		return r.ifAllRan(results, gates)
	}
	if err := r.choose(ctx, candidates, onCommit); err != nil {
		return nil, "", err
	}
	results, problem, err := r.runAll(ctx, onCommit, evidence.Passed, evidence.Inherited)
	if err != nil || problem != "" {
		return nil, problem, err
	} else if needsTests && testsAmong(results) == nil {
		return nil, noTests, nil
	}
	if idle, err := r.cannotFail(ctx, commit, results); err != nil || idle != nil {
		return nil, "These pass even when every file is overwritten with nonsense, so they judge nothing: " +
			strings.Join(idle, "; "), err
	}
	for i, result := range results {
		results[i] = result.Against(results)
	}
	return append(results, evidence.NotRun(collect.Filter(r.Run.Policy.Build.Gates,
		func(g evidence.Gate) bool { return g.CI }), nil)...), "", nil
}

func testsAmong(results evidence.Gates) evidence.Gates {
	return collect.Filter(results, func(result evidence.GateResult) bool { return proof.RunsTests(result.Gate) })
}

// runAll runs every gate, and describes those that do not end in one of some ways.
func (r *Runner) runAll(
	ctx context.Context, measure measurer, accepted ...evidence.GateStatus,
) (results evidence.Gates, problem string, _ error) {
	r.trying = true
	defer func() { r.trying = false }()
	gates, err := r.For(ctx, r.Run.Work.MergeBase)
	if err == nil {
		results, err = measure(ctx, gates)
	}
	if exit, ok := errors.AsType[job.Exit](err); ok {
		halt, _ := exit.Outcome.(run.Halted)
		return nil, halt.Reason, nil
	} else if err == nil && len(gates) == 0 {
		return nil, "There are no gates.", nil
	}
	for _, result := range results {
		if !slices.Contains(accepted, result.Against(results).Status) || result.HidesFailures() {
			problem += fmt.Sprintf("`%s` %s.\n%s\n", result.Name, result.Describe(), show(result))
		}
	}
	return results, problem, err
}

const spoil = `git ls-files -z | xargs -0 sh -c 'for f; do [ -L "$f" ] || echo ")(" >"$f"; done; :' -`

// cannotFail lists the settings' test gates that pass on a ruined checkout, or all the gates if none fails there.
func (r *Runner) cannotFail(ctx context.Context, commit vcs.Commit, results evidence.Gates) (idle []string, _ error) {
	c, _, err := r.setUp(ctx, commit)
	if err != nil {
		return nil, err
	}
	var passed evidence.Gates
	err = inBox(ctx, r.Job, c, commit, func(b checkout.Box, command sandbox.Command) error {
		_, err := b.Gate(ctx, evidence.Gate{Name: "spoiling the files", Command: spoil}, sandbox.Command{})
		for i := 0; i < len(results) && err == nil; i++ {
			var result evidence.GateResult
			if result, err = b.Gate(ctx, results[i].Gate, command); result.Status == evidence.Passed {
				passed = append(passed, result)
			}
		}
		return err
	})
	if len(passed) < len(results) {
		passed = collect.Filter(testsAmong(passed), func(g evidence.GateResult) bool { return g.Job+g.Manifest == "" })
	}
	for _, result := range passed {
		idle = append(idle, result.Invocation())
	}
	return idle, err
}
