package gateway

import (
	"context"

	"colony.example/colony/internal/run"
)

// Admit holds to the caps a whole agent call whose traffic will not come through the gateway.
// The caller settles it with the program's own account, which is priced here if it names no cost.
func (g *Gateway) Admit(ctx context.Context, account run.Account, provider run.Provider, model string) (settle func(run.Charge) error, err error) {
	entry, err := g.ledger.Reserve(ctx, account, run.Charge{Provider: provider, Model: model})
	return func(reported run.Charge) error {
		if reported.Provider, reported.Model, reported.Reported = provider, model, true; reported.Cost == 0 {
			used, rate := reported.Usage, g.prices.rate(model) // with no surcharge, since these are the tokens of many requests
			reported.Cost = (run.Money(used.Input)*rate.input + run.Money(used.CacheWrite)*rate.cacheWrite +
				run.Money(used.CacheRead)*rate.cacheRead + run.Money(used.Output)*rate.output) / 1e6
		}
		return g.ledger.Settle(context.WithoutCancel(ctx), entry, reported)
	}, err
}
