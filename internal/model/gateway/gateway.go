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
	"errors"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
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
	Upstreams  provider.Upstreams
	Prices     price.List
	Network    egress.Config
	Log        *slog.Logger  // nil for none
	FirstPause time.Duration // before a request that met an outage is repeated; a second when zero
}

// Gateway opens sessions. It is safe for concurrent use.
type Gateway struct {
	config    Config
	endpoints map[money.Provider]*endpoint
	ledger    Ledger
	network   *egress.Network
	client    *http.Client
}

// An endpoint is a provider as the operator has set it up.
type endpoint struct {
	*provider.Provider
	provider.Upstream
	url    *url.URL
	prices price.List
}

// New checks the configuration. It contacts nobody.
func New(cfg Config, ledger Ledger) (*Gateway, error) {
	network, err := egress.New(cfg.Network)
	if err != nil {
		return nil, err
	}
	cfg.Log, cfg.FirstPause = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler)), cmp.Or(cfg.FirstPause, time.Second)
	endpoints := map[money.Provider]*endpoint{}
	for _, p := range provider.All {
		address, err := p.Endpoint(cfg.Upstreams[p.Name])
		if err != nil {
			return nil, err
		}
		endpoints[p.Name] = &endpoint{p, cfg.Upstreams[p.Name], address, cfg.Prices}
	}
	return &Gateway{cfg, endpoints, ledger, network, &http.Client{
		Transport: network.Transport(),
		// A redirect would take the key along.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

// Ready reports whether the operator gave a provider a key or a base URL.
func (g *Gateway) Ready(name money.Provider) bool { return g.config.Upstreams[name].Ready() }

// CheckPrice returns an *UnpricedError if a call that is set to a model would be refused it.
func (g *Gateway) CheckPrice(name money.Provider, model string) error {
	return Access{Model: model}.checkModel(model, g.endpoints[name])
}

// TryKey asks a provider for its list of models, which costs nothing, and returns the status of its answer.
func (g *Gateway) TryKey(ctx context.Context, name money.Provider) (status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	e := g.endpoints[name]
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.url.JoinPath("../models").String(), nil)
	if err != nil {
		return 0, err
	}
	maps.Copy(request.Header, e.ListHeaders)
	e.Authorize(request, e.Upstream)
	response, err := g.client.Do(request)
	if err != nil {
		return 0, errors.Unwrap(err) // without the URL, which may hold a password
	}
	response.Body.Close()
	return response.StatusCode, nil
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
