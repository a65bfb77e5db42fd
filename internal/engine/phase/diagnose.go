package phase

import (
	"context"
	"slices"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/ci"
)

type diagnoseAnswer struct {
	wellFormed
	Cause   string `json:"cause"`
	Summary string `json:"summary"`
}

// diagnose finds whom to blame for red CI, by the cheapest means first: the
// base branch's results, then the logs, and only then an agent.
func (a *attempt) diagnose(ctx context.Context) (run.Outcome, error) {
	failures, err := a.ownFailures(ctx)
	if err != nil {
		return nil, err
	}
	logs, err := a.gather(ctx, failures)
	if err != nil {
		return nil, err
	}
	if logs.infrastructure != "" {
		return nil, a.rerun(ctx, failures, "CI's own machinery failed: "+logs.infrastructure)
	}

	b, err := a.soleBrief(ctx, instructions.Diagnose)
	if err != nil {
		return nil, err
	}
	if err := a.showChange(ctx, b); err != nil {
		return nil, err
	}
	b.data("The failures", logs.excerpts)
	b.logs(logs.logs)
	reply, _, err := ask(ctx, a, call[diagnoseAnswer]{brief: b, checkout: a.readingCheckout})
	failedTwice := slices.ContainsFunc(failures, func(c ci.Check) bool { return c.Attempt > 1 })
	switch {
	case err != nil:
		return nil, err
	case reply.Cause == "infrastructure":
		return nil, a.rerun(ctx, failures, "CI's own machinery failed: "+reply.Summary)
	case reply.Cause == "flaky" && !failedTwice:
		return nil, a.rerun(ctx, failures, "The failure looks flaky: "+reply.Summary)
	}
	return run.Diagnosed{Diagnosis: run.Diagnosis{Failures: failures, Excerpts: logs.excerpts, Summary: reply.Summary}}, nil
}

// ownFailures returns the failed checks that are about code, and that are not the base branch's fault.
func (a *attempt) ownFailures(ctx context.Context) (ci.Checks, error) {
	repo, work := a.change.Repo, a.run.Work
	checks, err := a.Checks.CI(ctx, repo, work.Start.SHA)
	if err != nil {
		return nil, err
	}
	failures := checks.AboutCode(a.run.Policy.CI).Culprits()
	if len(failures) == 0 {
		return nil, conclude(run.Needless, "Nothing that code can fix is red on %.7s.", work.Start.SHA)
	}

	branches, err := a.mirror.Branches(ctx)
	if err != nil {
		return nil, err
	}
	tip := branches[work.BaseBranch]
	onTip, err := a.Checks.CI(ctx, repo, tip.SHA)
	onBase := onTip
	if err == nil && tip != work.MergeBase {
		onBase, err = a.Checks.CI(ctx, repo, work.MergeBase.SHA)
	}
	if err != nil {
		return nil, err
	}
	mended := func(c ci.Check) bool { return onBase.Fails(c) && onTip.Passes(c) }
	tooNew := len(onTip.In(ci.Pending)) > 0 // to say, so ask where the branch left it
	unmended := slices.DeleteFunc(slices.Clone(failures), mended)
	own := slices.DeleteFunc(slices.Clone(unmended), func(c ci.Check) bool {
		return onTip.Fails(c) || (tooNew && onBase.Fails(c))
	})
	switch {
	case len(unmended) == 0:
		return nil, conclude(run.Impossible, "What is red here was red on `%s` too, and has been mended there: %s. `/colony sync` brings that in.", work.BaseBranch, failures.Names())
	case len(own) == 0:
		return nil, conclude(run.Impossible, "What is red here is red on `%s` too: %s. Mend it there, then `/colony sync`.", work.BaseBranch, unmended.Names())
	}
	return own, nil
}

// rerun runs the failed jobs again, once, and ends the run. GitHub counts the attempts, so it can be repeated.
func (a *attempt) rerun(ctx context.Context, failures ci.Checks, why string) error {
	var started []int64
	for _, c := range failures {
		switch {
		case c.Kind != ci.JobCheck:
			return conclude(run.Impossible, "%s\n\nColony cannot run %s again.", why, c.Name)
		case c.Attempt > 1:
			return conclude(run.Impossible, "%s\n\nThe jobs have been run again once already.", why)
		case !c.Finished:
			return conclude(run.Needless, "%s\n\nThe workflow is still running. Colony will look again when it ends.", why)
		}
	}
	if err := a.unlessStopped(ctx, ""); err != nil {
		return err
	}
	for _, c := range failures {
		if !slices.Contains(started, c.Workflow) {
			if err := a.Checks.RerunFailedJobs(ctx, a.change.Repo, c.Workflow); err != nil {
				return err
			}
			started = append(started, c.Workflow)
		}
	}
	return conclude(run.Rerun, "%s\n\nColony has started the failed jobs again.", why)
}
