// Package provider describes the model providers, and reads the protocols that they speak. An agent speaks a protocol
// as its maker defined it. Whatever a cloud wants otherwise is done here, outside the sandbox.
package provider

import (
	"context"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/run/money"
)

// All lists the providers. A protocol goes to the first that speaks it and that the operator has set up.
var All = []*Provider{Bedrock, Vertex, Foundry, Anthropic, OpenRouter, OpenAI, Azure, Gemini}

// A Provider serves models. Their prices are in ../price/catalog.yml.
type Provider struct {
	Name   money.Provider
	Speaks []*Protocol

	// The operator's variables, which are those that the provider's own SDK reads.
	Switch                   string // if there is one, the others count only when it is on
	KeyVariable, URLVariable string
	BearerVariable           string // holds a key that is sent as a bearer token
	// Locate, if there is one, finds the base URL, the region and the project in the provider's other variables.
	Locate func(u *Upstream, setting func(name string) string) error

	DefaultURL string
	Identity   *Identity // stands in for a key; nil if there can be none
	// Lags says that it refuses its protocol's newest features, so a program must be told to do without them.
	Lags bool

	keyHeader string // empty for a bearer token
	freePath  string // answers a GET only for a good key, and costs nothing; empty if there is none
	// name is its own for a model, and says whether that is served from one region, which costs more.
	name func(u Upstream, model string) (_ string, regional bool)
	// address turns the protocol's request into the provider's, and unwrap its response into the protocol's.
	address func(u Upstream, out *outgoing)
	unwrap  func(response *http.Response)
}

// An Identity is how a cloud's own library finds out who this machine is: by a role, a workload identity or a login.
type Identity struct {
	Secrets, Files []string // the variables that hold its credentials, and those that name files of them
	// Follow, if there is one, returns the further file that one of those names, if any.
	Follow func(content []byte) string
	find   func(ctx context.Context, u Upstream, transport *http.Transport) (signer, error)
}

// A signer adds credentials to a request that is otherwise finished.
type signer func(r *http.Request, body []byte) error

// Upstream is how the operator reaches a provider, or a company's gateway to one.
type Upstream struct {
	BaseURL string // the provider's own when empty
	Key     string
	Bearer  bool // the key came from BearerVariable

	Region, Project string
}

// Ready reports whether the operator gave a key or a base URL.
func (u Upstream) Ready() bool { return u.Key != "" || u.BaseURL != "" }

// keyless is true of a server on this machine that asks for no key, such as Ollama.
func (u Upstream) keyless() bool {
	base, err := url.Parse(u.BaseURL)
	if err != nil {
		return false
	}
	address, _ := netip.ParseAddr(base.Hostname())
	return (address.IsLoopback() || base.Hostname() == "localhost") && (u.Key == "" || u.Key == "ollama")
}

// Upstreams holds the operator's settings for each provider.
type Upstreams map[money.Provider]Upstream

// Serving returns the provider that a protocol's requests go to, or nil if none is set up.
func (all Upstreams) Serving(protocol *Protocol) *Provider {
	for _, p := range All {
		if all[p.Name].Ready() && slices.Contains(p.Speaks, protocol) {
			return p
		}
	}
	return nil
}

// makerPrefix is how both OpenRouter and opencode begin a model's name.
var makerPrefix = regexp.MustCompile(`^(anthropic|openai|google)/`)

// ProtocolFor chooses for a program that speaks them all, and gives the model's name in it. A maker's own model gets
// the maker's protocol, and any other Chat, unless only Messages is served.
func (all Upstreams) ProtocolFor(model string) (_ *Protocol, name string) {
	if name = model; !all[OpenRouter.Name].Ready() {
		name = makerPrefix.ReplaceAllString(model, "")
	}
	for _, protocol := range Protocols {
		if protocol.models != nil && protocol.models.MatchString(name) {
			return protocol, name
		}
	}
	if all.Serving(Chat) == nil && all.Serving(Messages) != nil {
		return Messages, model
	}
	return Chat, model
}

// Owns reports whether a variable steers the programs that speak to the gateway, whichever providers are set up.
func Owns(variable string) bool {
	return strings.HasPrefix(variable, "ANTHROPIC_") || strings.HasPrefix(variable, "OPENAI_")
}

// Credentials lists the variables in which a provider's secrets can be.
func (p *Provider) Credentials() []string {
	names := []string{p.KeyVariable, p.BearerVariable}
	if p.Identity != nil {
		names = append(names, p.Identity.Secrets...)
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}
