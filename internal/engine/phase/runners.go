package phase

import (
	"context"
	"errors"
	"strings"
	"time"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
)

// checkRunners sees each runner start, and notes its version for the receipt.
func (a *attempt) checkRunners(ctx context.Context) (err error) {
	versions := map[run.Runner]string{}
	for _, phase := range run.AgentPhases() {
		chosen := a.run.Policy.Agents[phase]
		provider, builtIn := agent.Provider(chosen.Runner)
		if !builtIn {
			continue
		}
		if _, err := a.Sandbox.LookPath(string(chosen.Runner)); err != nil {
			return halt(run.NotReady, "The settings use `%s`, which is not on the PATH of Colony's server.", chosen.Runner)
		}
		if !a.Gateway.Ready(provider) && a.LoginEnv == nil {
			return halt(run.NotReady, "The settings use `%s`, and Colony's server has no `%s`.",
				chosen.Runner, agent.Lookup(chosen.Runner).Provider.KeyVariable)
		}
		if err := a.checkPrice(chosen); err != nil {
			return err
		}
		if versions[chosen.Runner] == "" {
			if versions[chosen.Runner], err = a.version(ctx, chosen.Runner); err != nil {
				return err
			}
		}
		chosen.Version = versions[chosen.Runner]
		a.run.Policy.Agents[phase] = chosen
	}
	return nil
}

// checkPrice finds a model with no price before any phase has spent anything.
func (a *attempt) checkPrice(chosen run.Agent) error {
	provider, signedIn := a.usesLogin(chosen.Runner)
	model := agent.RequestedModel(chosen)
	if model == "" || (signedIn && agent.Lookup(chosen.Runner).ReportsCost) {
		return nil
	}
	return haltIfUnpriced(a.Gateway.CheckPrice(provider, model))
}

// haltIfUnpriced spares the run retries that would meet the same refusal.
func haltIfUnpriced(err error) error {
	if unpriced, ok := errors.AsType[*gateway.UnpricedError](err); ok {
		return halt(run.NotReady, "%s", unpriced)
	}
	return err
}

// RunnerVersion starts a runner's program in the sandbox, apart from any repository.
func (p *Phases) RunnerVersion(ctx context.Context, runner run.Runner) (string, error) {
	a, err := p.begin(ctx, run.Change{}, run.Run{})
	if err != nil {
		return "", err
	}
	defer a.end()
	return a.version(ctx, runner)
}

func (a *attempt) version(ctx context.Context, runner run.Runner) (string, error) {
	empty, err := a.folder("empty")
	if err != nil {
		return "", err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	var out, complaint capped
	err = a.inBox(ctx, checkout{dir: empty}, gateway.Access{}, nil, func(b box) error {
		code, err := b.Run(ctx, sandbox.Command{Args: []string{string(runner), "--version"}, Stdout: &out, Stderr: &complaint})
		if err == nil && code != 0 {
			return halt(run.NotReady, "`%s` does not start in the sandbox on Colony's server: %.500s", runner, complaint.String())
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
