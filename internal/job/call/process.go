package call

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"sync"
	"time"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

// process describes an agent's process, and what it may reach.
func (c Caller) process(p *prompt.Prompt, schema *agent.Schema) (agent.Call, gateway.Access) {
	process := agent.Call{
		Agent: c.Run.Policy.Agents[c.Run.Phase], Phase: c.Run.Phase, Persona: p.Persona, Prompt: p.String(), Schema: schema,
		Timeouts: c.Run.Policy.Timeouts, Heartbeat: &agent.Heartbeat{}, Activity: &agent.Activity{Redact: c.Redact},
	}
	if _, signedIn := usesLogin(c.Tools, process.Agent.Runner); signedIn { // its HOME is then its user's
		process.Prompt += "\n## Your files\n\nWhere this prompt names a file as `~/name`, it is `$COLONY_FILES/name`.\n"
	}
	access := c.PackageAccess()
	access.Account = &run.Account{RunID: c.Run.ID, Phase: c.Run.Phase, Persona: p.Persona, Call: rand.Text()}
	access.Provider, _ = agent.Provider(process.Agent.Runner)
	access.Model, access.OnActivity = process.Agent.Model, process.Heartbeat.Beat
	return process, access
}

// runAgent runs the process, and keeps what it is doing in the store for those who watch.
func (c Caller) runAgent(
	ctx context.Context, b checkout.Box, process agent.Call, callID int64, account run.Account,
) (agent.Result, error) {
	process.Box, process.Home, process.Token, process.Services = b.Box, b.HostHome, b.Session.Token(), b.Services()
	ended, activity := make(chan struct{}), process.Activity
	var noting sync.WaitGroup
	noting.Go(func() {
		for last, ticks, over := "", time.Tick(time.Second), false; !over; {
			select {
			case <-ended:
				over = true
			case <-ticks:
			}
			if now := activity.String(); now != last && c.Store.NoteActivity(context.WithoutCancel(ctx), callID, now) == nil {
				last = now
			}
		}
	})
	defer noting.Wait()
	defer close(ended)
	said, err := c.start(ctx, process, account)
	// A reader has no setup behind it, and an editor may be there to fix the service. Neither has started yet.
	if errors.As(err, new(*sandbox.ServiceError)) {
		process.Services = nil
		return c.start(ctx, process, account)
	}
	return said, err
}

func (c Caller) start(ctx context.Context, process agent.Call, account run.Account) (agent.Result, error) {
	provider, signedIn := usesLogin(c.Tools, process.Agent.Runner)
	if !signedIn {
		return agent.Run(ctx, process)
	}
	// It passes the gateway by, so the caps are checked only between calls, and the cost is the program's word.
	process.LoginEnv = append(slices.Clip(c.LoginEnv), "COLONY_FILES="+process.Box.Home)
	settle, err := c.Gateway.Admit(ctx, account, provider, process.Agent.Model)
	if err != nil {
		return agent.Result{}, err
	}
	said, err := agent.Run(ctx, process)
	return said, errors.Join(err, settle(said.Reported))
}

// usesLogin reports whether a runner has no key, and may use its user's own login.
func usesLogin(t *job.Tools, runner run.Runner) (money.Provider, bool) {
	provider, builtIn := agent.Provider(runner)
	return provider, builtIn && t.LoginEnv != nil && !t.Gateway.Ready(provider)
}
