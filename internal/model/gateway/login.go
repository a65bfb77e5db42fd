package gateway

import (
	"context"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// Admit holds to the caps a whole agent call whose traffic will not come through the gateway.
// The caller settles it with the program's own account, which is priced here if it names no cost.
func (g *Gateway) Admit(ctx context.Context, account run.Account, provider money.Provider, model string) (settle func(money.Charge) error, err error) {
	entry, err := g.ledger.Reserve(ctx, account, money.Charge{Provider: provider, Model: model})
	return func(reported money.Charge) error {
		if reported.Provider, reported.Model, reported.Reported = provider, model, true; reported.Cost == 0 {
			used, rate := reported.Usage, g.prices.rate(model) // with no surcharge, since these are the tokens of many requests
			reported.Cost = (money.Amount(used.Input)*rate.input + money.Amount(used.CacheWrite)*rate.cacheWrite +
				money.Amount(used.CacheRead)*rate.cacheRead + money.Amount(used.Output)*rate.output) / 1e6
		}
		return g.ledger.Settle(context.WithoutCancel(ctx), entry, reported)
	}, err
}
