package phase

import (
	"context"
	"errors"
	"slices"
	"time"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

// runAgent runs an agent's process, and keeps what it is doing in the store for those who watch.
func (a *attempt) runAgent(ctx context.Context, process agent.Call, callID int64, account run.Account) (agent.Result, error) {
	process.Activity = &agent.Activity{Redact: a.Text.Secrets.Redact}
	ended, noted := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(noted)
		for last, ticks, over := "", time.Tick(time.Second), false; !over; {
			select {
			case <-ended:
				over = true
			case <-ticks:
			}
			if now := process.Activity.String(); now != last && a.Store.NoteActivity(context.WithoutCancel(ctx), callID, now) == nil {
				last = now
			}
		}
	}()
	defer func() { close(ended); <-noted }()
	process.Services = a.services()
	said, err := a.startAgent(ctx, process, account)
	// One that only reads has no setup behind it, and one that edits may be there to mend the service. Neither has started yet.
	if _, failed := errors.AsType[*sandbox.ServiceError](err); failed {
		process.Services = nil
		return a.startAgent(ctx, process, account)
	}
	return said, err
}

func (a *attempt) startAgent(ctx context.Context, process agent.Call, account run.Account) (agent.Result, error) {
	if provider, ok := a.usesLogin(process.Agent.Runner); ok {
		return a.runSignedIn(ctx, process, provider, account)
	}
	return agent.Run(ctx, process)
}

// usesLogin reports whether a runner has no key, and may use its user's own login.
func (p *Phases) usesLogin(runner run.Runner) (money.Provider, bool) {
	provider, builtIn := agent.Provider(runner)
	return provider, builtIn && p.LoginEnv != nil && !p.Gateway.Ready(provider)
}

// runSignedIn passes the gateway by, so the caps are checked only between calls, and the cost is the program's word.
func (a *attempt) runSignedIn(ctx context.Context, process agent.Call, provider money.Provider, account run.Account) (agent.Result, error) {
	process.LoginEnv = append(slices.Clip(a.LoginEnv), "COLONY_FILES="+process.Box.Home)
	settle, err := a.Gateway.Admit(ctx, account, provider, process.Agent.Model)
	if err != nil {
		return agent.Result{}, err
	}
	said, err := agent.Run(ctx, process)
	return said, errors.Join(err, settle(said.Reported))
}
