// Package provider describes the model providers, and reads the protocols that they speak.
package provider

import (
	"cmp"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
)

// All lists the providers. Settings, secrets, the gateway and the command runner range over it.
var All = []*Provider{Anthropic, OpenAI}

// A Provider serves models. Their prices are in ../price/catalog.yml.
type Provider struct {
	Name money.Provider
	// The operator gives Colony these variables, and Colony gives an agent the same ones, pointing at the gateway.
	KeyVariable, URLVariable string
	BearerVariable           string // if there is one, it holds a key that is sent as a bearer token
	DefaultURL               string
	Mount                    string // the base path at the gateway
	*Protocol

	// authorize adds the key. It gets the finished request, so that it can also sign or readdress it.
	authorize func(r *http.Request, key string)
}

// Upstream is how the operator reaches a provider, or a company's gateway to one.
type Upstream struct {
	BaseURL string // the provider's own when empty
	Key     string
	Bearer  bool // the key came from BearerVariable
}

// Upstreams holds the operator's settings for each provider.
type Upstreams map[money.Provider]Upstream

// Ready reports whether the operator gave a key or a base URL.
func (u Upstream) Ready() bool { return u.Key != "" || u.BaseURL != "" }

// Free is true of a server on this machine that asks for no key, such as Ollama.
func (u Upstream) Free() bool {
	base, err := url.Parse(u.BaseURL)
	if err != nil {
		return false
	}
	address, _ := netip.ParseAddr(base.Hostname())
	return (address.IsLoopback() || base.Hostname() == "localhost") && (u.Key == "" || u.Key == "ollama")
}

// Endpoint is the URL that model requests go to.
func (p *Provider) Endpoint(u Upstream) (*url.URL, error) {
	base, err := url.Parse(cmp.Or(u.BaseURL, p.DefaultURL))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		// The URL itself may hold a password.
		return nil, fmt.Errorf("the base URL for %s must start with https:// or http:// and name a host", p.Name)
	}
	return base.JoinPath(p.Path), nil
}

// Authorize adds the operator's key to a request, if there is one.
func (p *Provider) Authorize(r *http.Request, u Upstream) {
	if u.Bearer {
		bearer(r, u.Key)
	} else if u.Key != "" {
		p.authorize(r, u.Key)
	}
}

func bearer(r *http.Request, key string) { r.Header.Set("Authorization", "Bearer "+key) }

// Env points a program at the gateway.
func (p *Provider) Env(gatewayURL, token string) []string {
	return []string{p.URLVariable + "=" + gatewayURL + p.Mount, p.KeyVariable + "=" + token}
}

// Owns reports whether a variable is a provider's.
func Owns(variable string) bool {
	return slices.ContainsFunc(All, func(p *Provider) bool {
		return strings.HasPrefix(variable, strings.ToUpper(string(p.Name))+"_") ||
			collect.OneOf(variable, p.KeyVariable, p.URLVariable, p.BearerVariable)
	})
}

// A Protocol is a model API. Several providers may speak the same one.
type Protocol struct {
	Path        string      // the endpoint, under a base URL
	Headers     []string    // the request headers that are forwarded
	ListHeaders http.Header // those needed to list the models
	HourCache   bool        // cache writes may be for an hour, at a higher price

	// ReadEvent and ReadBody take in a streamed event and a whole response.
	ReadEvent, ReadBody func(r *Response, data []byte)

	// A request's top-level fields are forwarded, refused, or else dropped: an
	// unknown one may be a newer client's, or may switch on a provider's tool.
	forwarded, refused []string
	outputLimit        string // the field that bounds the response's tokens
	history            string // the field that holds the conversation, if each request only adds to the last one's
	stores             bool   // the provider keeps a response unless told not to

	// opaque fields hold the client's own JSON, which means nothing to the provider.
	opaque []string
	// runsLocally reports whether the client, not the provider, runs a tool.
	runsLocally func(tool fields) bool

	causes        map[string]error // of errors, by their type or code
	quotaMessages []string         // begin the errors that mean ErrQuota, and have no code that says so
}

// Response is what a provider's response has shown so far.
type Response struct {
	price.Tokens
	Options price.Options
	Model   string
	Seen    int64 // bytes of output, each of which may be a token

	Served  bool     // the model has produced something
	Counted bool     // the tokens cover all that it produced
	Ended   bool     // the provider has sent its last event
	Failure *Failure // what the provider ended with
}
