package check

import (
	"context"
	"slices"
	"strconv"

	"colony.example/colony/internal/run/evidence"
)

// gates runs the repository's gates and the spec's verification commands, and reads them against the base commit's.
type gates struct{}

func (gates) Run(ctx context.Context, c *Change) (_ evidence.Result, err error) {
	var wanted []evidence.Gate
	var commands []evidence.Criterion
	if !c.Found.Partial {
		commands = c.Run.Work.Spec.Commands()
		if wanted, err = c.Runner.For(ctx, c.Run.Work.Head); err != nil {
			return nil, err
		}
	}
	if c.onBase, err = c.Runner.Baseline(ctx, wanted); err != nil {
		return nil, err
	}
	for i, command := range c.Run.Work.Spec.Verification {
		wanted = append(wanted, evidence.Gate{Name: "verification " + strconv.Itoa(i+1), Command: command})
	}
	c.onHead, c.met, err = c.Runner.Measure(ctx, c.Run.Work.Head, wanted, commands)
	results := slices.Clone(c.onHead)
	for i := 0; i < len(results) && c.Run.Work.Diagnosis == nil; i++ { // a fix of CI is there to make things green
		results[i] = results[i].Against(c.onBase)
	}
	if !c.Found.Partial {
		results = append(results, evidence.NotRun(c.Run.Policy.Build.Gates, wanted)...)
	}
	return results, err
}
