package call

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/sandbox"
)

// CheckRunners sees each runner start, and notes its version in the job's policy.
func CheckRunners(ctx context.Context, j *job.Job) (err error) {
	for _, phase := range run.AgentPhases() {
		chosen := j.Run.Policy.Agents[phase]
		if err := CheckAgent(j, chosen); err != nil {
			return err
		} else if !agent.Lookup(chosen.Runner).IsBuiltIn() {
			continue
		}
		if chosen.Version, err = knownVersion(ctx, j, chosen.Runner); err != nil {
			return err
		}
		j.Run.Policy.Agents[phase] = chosen
	}
	return nil
}

// CheckAgent finds a missing program, key or price before any phase has spent anything.
func CheckAgent(j *job.Job, chosen run.Agent) error {
	runner, model, signedIn := agent.Lookup(chosen.Runner), agent.RequestedModel(chosen), usesLogin(j.Tools, chosen.Runner)
	protocol, name := runner.Protocol, string(chosen.Runner)
	switch {
	case runner.IsBuiltIn():
		if _, err := j.Sandbox.LookPath(name); err != nil {
			return job.Halt(run.NotReady, "The settings use `%s`, which is not on the PATH of Colony's server.", name)
		}
	case model == "": // only its requests will tell
		return nil
	default:
		protocol, _ = j.Gateway.Upstreams().ProtocolFor(model)
		name = model
	}
	switch {
	case j.Gateway.Endpoint(protocol) == nil && !signedIn:
		return job.Halt(run.NotReady, "The settings use `%s`, and Colony's server has no `%s`, nor another provider of %s.",
			name, protocol.KeyVariable, protocol.Name)
	case model == "" || (signedIn && runner.ReportsCost):
		return nil
	}
	return haltIfUnpriced(j.Gateway.CheckPrice(protocol, model))
}

// haltIfUnpriced spares the run retries that would meet the same refusal.
func haltIfUnpriced(err error) error {
	if unpriced, ok := errors.AsType[*gateway.UnpricedError](err); ok {
		return job.Halt(run.NotReady, "%s", unpriced)
	}
	return err
}

// knownVersion starts a program only once, until its file changes.
func knownVersion(ctx context.Context, j *job.Job, runner run.Runner) (string, error) {
	program, _ := j.Sandbox.LookPath(string(runner)) // CheckAgent has found it
	file, err := os.Stat(program)
	if err != nil {
		return "", err
	}
	key := fmt.Sprint(program, file.Size(), file.ModTime(), j.Sandbox.Installed(), j.Run.Policy.Build.Image)
	if version, known := j.Versions.Load(key); known {
		return version.(string), nil
	}
	version, err := Version(ctx, j, runner)
	if err == nil {
		j.Versions.Store(key, version)
	}
	return version, err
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

// whileRunnerIsWell makes a call unless the runner is paused. An outage pauses
// the runner for every run, so that one call at a time, and not each run in
// turn, finds out when it is over. The call tells onTraffic when the provider answers.
func (c Caller) whileRunnerIsWell(ctx context.Context, call func(onTraffic func()) error) error {
	runner := c.Run.Policy.Agents[c.Run.Phase].Runner
	// The others wait this long for a probe to reach the provider before one of them tries too.
	admission, err := c.Store.AdmitCall(ctx, runner, 12*c.Breaker.Backoff)
	if err != nil {
		return err
	}
	var pause record.Pause
	resume := func() error { return nil }
	if admission.Pause != nil {
		pause = *admission.Pause
		resume = sync.OnceValue(func() error { return c.Store.ResumeRunner(context.WithoutCancel(ctx), runner) })
	}
	if !admission.Allowed {
		return &fault.Outage{Service: pause.Service, RetryAfter: time.Until(pause.Until), Err: errors.New(pause.Reason)}
	}

	err = call(func() { _ = resume() }) // its error is kept for below
	outage, down := errors.AsType[*fault.Outage](err)
	switch {
	case err == nil:
		return resume()
	case !down:
		return haltIfUnpriced(err)
	}
	streak := run.Streak{Waits: pause.Probes}
	rest, _ := c.Breaker.Retry(&streak, outage)
	pause = record.Pause{Service: outage.Service, Reason: outage.Err.Error(), Probes: streak.Waits}
	pause.Until = time.Now().Add(rest)
	return errors.Join(err, c.Store.PauseRunner(ctx, runner, pause))
}
