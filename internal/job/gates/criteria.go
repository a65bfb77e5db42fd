package gates

import (
	"context"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/check/testoutput"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/markup"
)

// CriteriaOnBase runs a spec's commands on the base commit.
func (r *Runner) CriteriaOnBase(ctx context.Context, s run.Spec) (evidence.Criteria, error) {
	if len(s.Commands()) == 0 {
		return nil, nil
	}
	c, setup, err := r.setUp(ctx, r.Run.Work.MergeBase)
	if err != nil {
		return nil, err
	}
	if setup.Status != evidence.Passed {
		return nil, r.setupFailure(setup)
	}
	return r.criteria(ctx, c, r.Run.Work.MergeBase, s.Commands())
}

func (r *Runner) criteria(
	ctx context.Context, c checkout.Checkout, commit vcs.Commit, criteria []evidence.Criterion,
) (results evidence.Criteria, err error) {
	err = inTurn(ctx, r.Job, c, commit, criteria, func(b checkout.Box, cmd sandbox.Command, c evidence.Criterion) error {
		var stdout, stderr checkout.Output
		cmd.Args, cmd.Stdout, cmd.Stderr = []string{"sh", "-c", c.Command}, &stdout, &stderr
		code, stopped, err := b.Shell(ctx, cmd, 0)
		printed := stdout.String() + stderr.String()
		result := evidence.CriterionResult{Criterion: c, Output: markup.Cut(r.Redact(printed), 3000)}
		switch {
		case stopped != nil:
			result.Got = stopped.Error()
		case stdout.Overflowed && c.Expectation != "":
			result.Got = "it printed too much to be judged"
		case code == 0 && testoutput.RanNoTest(printed):
			result.Got = "it ran no test"
		default:
			result.Holds, result.Got = spec.Holds(c, code, stdout.String(), stderr.String())
		}
		results = append(results, result)
		return err
	})
	return results, err
}
