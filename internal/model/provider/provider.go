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

	"colony.example/colony/internal/run/money"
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
			slices.Contains([]string{p.KeyVariable, p.URLVariable, p.BearerVariable}, variable)
	})
}
