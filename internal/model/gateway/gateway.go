// Package gateway is all that sandboxed code can reach: a proxy to the model
// providers, which holds the keys and counts the money, and an egress proxy to
// the hosts that were granted.
//
// Every model request is written to the ledger at the most that it could cost
// before it is forwarded, and lowered to what the response says that it did
// cost. Whatever goes wrong in between, the ledger does not undercount.
package gateway

import (
	"cmp"
	"context"
	"crypto/x509"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// A client's base URL is the gateway's, followed by one of these.
const (
	AnthropicPath = "/anthropic"
	OpenAIPath    = "/openai/v1"
)

// Ledger records model requests and knows the caps.
type Ledger interface {
	// Reserve records a request before it is forwarded, or returns a
	// *run.CapError. The estimate is an upper bound, which stands until Settle.
	Reserve(ctx context.Context, account run.Account, estimate money.Charge) (id int64, err error)
	// Settle replaces the estimate.
	Settle(ctx context.Context, id int64, actual money.Charge) error
}

// Upstream is a model provider, or a company's gateway to one.
type Upstream struct {
	BaseURL string // the provider's own when empty; OpenAI's includes the /v1, Anthropic's does not
	Key     string
	Bearer  bool // send the key as a bearer token, as OpenAI's always is
}

// isLocal is true of a server on this machine that asks for no key, such as Ollama.
func (u Upstream) isLocal(base *url.URL) bool {
	address, _ := netip.ParseAddr(base.Hostname())
	return (address.IsLoopback() || base.Hostname() == "localhost") && (u.Key == "" || u.Key == "ollama")
}

// Config is the operator's part of every session.
type Config struct {
	Anthropic, OpenAI Upstream
	Prices            *Prices       // the built-in ones when nil
	AllowPrivate      []string      // hosts, addresses and CIDR ranges that may be reached though they are not public
	Log               *slog.Logger  // nil for none
	FirstPause        time.Duration // before a request that met an outage is repeated; a second when zero

	Proxy   func(*url.URL) (*url.URL, error) // the operator's own proxy for a URL; nil for none
	RootCAs *x509.CertPool                   // the system's when nil

	// Dial makes every connection, to providers too. Resolve looks up the hosts
	// that the egress proxy is asked for. Both default to the system's.
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
}

// Gateway opens sessions. It is safe for concurrent use.
type Gateway struct {
	endpoints map[string]*endpoint // by the path that clients use
	prices    *Prices
	ledger    Ledger
	network   *network
	client    *http.Client
	log       *slog.Logger

	firstPause time.Duration
}

// An endpoint is a provider's one way in.
type endpoint struct {
	*protocol
	Upstream
	url    *url.URL
	prices *Prices
	free   bool // a model with no price costs nothing here
}

// New checks the configuration. It contacts nobody.
func New(cfg Config, ledger Ledger) (*Gateway, error) {
	network, err := newNetwork(cfg)
	if err != nil {
		return nil, err
	}
	g := &Gateway{endpoints: map[string]*endpoint{}, prices: cfg.Prices, ledger: ledger, network: network}
	g.log, g.firstPause = cmp.Or(cfg.Log, slog.New(slog.DiscardHandler)), cmp.Or(cfg.FirstPause, time.Second)
	if g.prices == nil {
		g.prices = builtInPrices()
	}
	for p, upstream := range map[*protocol]Upstream{anthropic: cfg.Anthropic, openAI: cfg.OpenAI} {
		base, err := url.Parse(cmp.Or(upstream.BaseURL, p.baseURL))
		if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
			// The URL itself may hold a password.
			return nil, fmt.Errorf("the base URL for %s must start with https:// or http:// and name a host", p.provider)
		}
		g.endpoints[p.mount+p.path] = &endpoint{p, upstream, base.JoinPath(p.path), g.prices, upstream.isLocal(base)}
	}
	g.client = &http.Client{
		Transport: &http.Transport{
			Proxy:               func(r *http.Request) (*url.URL, error) { return network.proxy(r.URL) },
			DialContext:         network.dial,
			TLSClientConfig:     network.tlsConfig(""),
			TLSHandshakeTimeout: connectTimeout,
			ForceAttemptHTTP2:   true,
			HTTP2:               &http.HTTP2Config{SendPingTimeout: time.Minute},
			MaxIdleConnsPerHost: 16,
			IdleConnTimeout:     30 * time.Second,
		},
		// A redirect would take the key along.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return g, nil
}

// Ready reports whether the operator gave a provider a key or a base URL.
func (g *Gateway) Ready(provider money.Provider) bool {
	for _, e := range g.endpoints {
		if e.provider == provider {
			return e.ready()
		}
	}
	return false
}

// CheckPrice returns an *UnpricedError if a call that is set to a model would be refused it.
func (g *Gateway) CheckPrice(provider money.Provider, model string) error {
	for _, e := range g.endpoints {
		if e.provider == provider {
			return Access{Model: model}.checkModel(model, e)
		}
	}
	return nil
}

func (e *endpoint) ready() bool { return e.Key != "" || e.BaseURL != "" }

// TryKey asks a provider for its list of models, which costs nothing, and returns the status of its answer.
func (g *Gateway) TryKey(ctx context.Context, provider money.Provider) (status int, err error) {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	for _, e := range g.endpoints {
		if e.provider != provider {
			continue
		}
		request, err := http.NewRequestWithContext(ctx, http.MethodGet, e.url.JoinPath("../models").String(), nil)
		if err != nil {
			return 0, err
		}
		request.Header.Set("Anthropic-Version", "2023-06-01")
		e.authorise(request.Header)
		response, err := g.client.Do(request)
		if err != nil {
			return 0, errors.Unwrap(err) // without the URL, which may hold a password
		}
		status = response.StatusCode
		response.Body.Close()
	}
	return status, nil
}
