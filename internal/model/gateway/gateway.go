// Package gateway is all that sandboxed code can reach: a proxy to the model
// providers, which holds the keys and counts the money, and an egress proxy to
// the hosts that are allowed.
//
// Every model request is written to the ledger at the most that it could cost
// before it is forwarded, and lowered to what the response says that it did
// cost. Whatever goes wrong in between, the ledger does not undercount.
package gateway

import (
	"cmp"
	"context"
	"log/slog"
	"time"

	"colony.example/colony/internal/model/egress"
	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// Ledger records model requests and knows the caps.
type Ledger interface {
	// Reserve records a request before it is forwarded, or returns a
	// *money.CapError. The estimate is an upper bound, which stands until Settle.
	Reserve(ctx context.Context, account run.Account, estimate money.Charge) (id int64, err error)
	// Settle replaces the estimate.
	Settle(ctx context.Context, id int64, actual money.Charge) error
}

// Config is the operator's part of every session.
type Config struct {
	Upstreams   provider.Upstreams
	Prices      price.List
	Deployments price.Deployments
	Network     egress.Config
	Log         *slog.Logger  // nil for none
	FirstPause  time.Duration // before a request that met an outage is repeated; a second when zero
}

// Gateway opens sessions. It is safe for concurrent use.
type Gateway struct {
	config    Config
	endpoints map[*provider.Provider]*provider.Endpoint // of those that are set up
	ledger    Ledger
	network   *egress.Network
}

// New checks the configuration. It contacts nobody.
func New(cfg Config, ledger Ledger) (*Gateway, error) {
	network, err := egress.New(cfg.Network)
	if err != nil {
		return nil, err
	}
	cfg.Log, cfg.FirstPause = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler)), cmp.Or(cfg.FirstPause, time.Second)
	cfg.Prices = cfg.Prices.With(cfg.Deployments)
	g, transport := &Gateway{cfg, map[*provider.Provider]*provider.Endpoint{}, ledger, network}, network.Transport()
	for _, p := range provider.All {
		if upstream := cfg.Upstreams[p.Name]; upstream.Ready() {
			if g.endpoints[p], err = p.Open(upstream, cfg.Deployments, transport); err != nil {
				return nil, err
			}
		}
	}
	return g, nil
}

// WithLedger returns a gateway that is the same but for its ledger.
func (g *Gateway) WithLedger(ledger Ledger) *Gateway {
	return &Gateway{g.config, g.endpoints, ledger, g.network}
}

// Upstreams says which providers the operator has set up. The caller must not change it.
func (g *Gateway) Upstreams() provider.Upstreams { return g.config.Upstreams }

// Endpoint is where a protocol's requests go, or nil if no provider of it is set up.
func (g *Gateway) Endpoint(protocol *provider.Protocol) *provider.Endpoint {
	return g.endpoints[g.config.Upstreams.Serving(protocol)]
}

// CheckPrice returns an *UnpricedError if a call that is set to a model would be refused it.
func (g *Gateway) CheckPrice(protocol *provider.Protocol, model string) error {
	return Access{Model: model}.checkModel(model, g.config.Prices, g.Endpoint(protocol))
}

// Admit applies the caps to a whole agent call whose traffic will not come through the gateway.
// The caller settles it with the program's own report, which is priced here if it names no cost.
func (g *Gateway) Admit(
	ctx context.Context, account run.Account, name money.Provider, model string,
) (settle func(money.Charge) error, err error) {
	entry, err := g.ledger.Reserve(ctx, account, money.Charge{Provider: name, Model: model})
	return func(reported money.Charge) error {
		rate, _ := g.config.Prices.Find(model)
		reported.Provider, reported.Model, reported.Reported = name, model, true
		reported.Cost = cmp.Or(reported.Cost, rate.Total(reported.Usage))
		return g.ledger.Settle(context.WithoutCancel(ctx), entry, reported)
	}, err
}
