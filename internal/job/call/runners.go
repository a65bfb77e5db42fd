package call

import (
	"context"
	"errors"
	"strings"
	"time"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
)

// CheckRunners sees each runner start, and notes its version in the job's policy.
func CheckRunners(ctx context.Context, j *job.Job) (err error) {
	versions := map[run.Runner]string{}
	for _, phase := range run.AgentPhases() {
		chosen := j.Run.Policy.Agents[phase]
		if agent.Lookup(chosen.Runner).Provider == nil { // the command runner
			continue
		}
		if err := checkAgent(j, chosen); err != nil {
			return err
		}
		if versions[chosen.Runner] == "" {
			if versions[chosen.Runner], err = Version(ctx, j, chosen.Runner); err != nil {
				return err
			}
		}
		chosen.Version = versions[chosen.Runner]
		j.Run.Policy.Agents[phase] = chosen
	}
	return nil
}

// checkAgent finds a missing program, key or price before any phase has spent anything.
func checkAgent(j *job.Job, chosen run.Agent) error {
	runner := agent.Lookup(chosen.Runner)
	provider, signedIn := usesLogin(j.Tools, chosen.Runner)
	if _, err := j.Sandbox.LookPath(string(chosen.Runner)); err != nil {
		return job.Halt(run.NotReady, "The settings use `%s`, which is not on the PATH of Colony's server.", chosen.Runner)
	}
	if !j.Gateway.Ready(provider) && !signedIn {
		return job.Halt(run.NotReady, "The settings use `%s`, and Colony's server has no `%s`.",
			chosen.Runner, runner.Provider.KeyVariable)
	}
	model := agent.RequestedModel(chosen)
	if model == "" || (signedIn && runner.ReportsCost) {
		return nil
	}
	return haltIfUnpriced(j.Gateway.CheckPrice(provider, model))
}

// haltIfUnpriced spares the run retries that would meet the same refusal.
func haltIfUnpriced(err error) error {
	if unpriced, ok := errors.AsType[*gateway.UnpricedError](err); ok {
		return job.Halt(run.NotReady, "%s", unpriced)
	}
	return err
}

// Version starts a runner's program in the sandbox, apart from any repository.
func Version(ctx context.Context, j *job.Job, runner run.Runner) (string, error) {
	empty, err := checkout.Empty(j)
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var out, complaint checkout.Output
	err = empty.Open(ctx, gateway.Access{}, nil, func(b checkout.Box) error {
		code, err := b.Run(ctx, sandbox.Command{
			Args: []string{string(runner), "--version"}, Stdout: &out, Stderr: &complaint,
		})
		if err == nil && code != 0 {
			const problem = "`%s` does not start in the sandbox on Colony's server: %.500s"
			return job.Halt(run.NotReady, problem, runner, complaint.String())
		}
		return err
	})
	for word := range strings.FieldsSeq(out.String()) {
		if '0' <= word[0] && word[0] <= '9' {
			return word, err
		}
	}
	return "unknown", err
}
