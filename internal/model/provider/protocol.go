package provider

import (
	"net/http"
	"regexp"
	"strings"

	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/run/money"
)

// Protocols lists the model APIs that the gateway serves.
var Protocols = []*Protocol{Messages, Responses, GenerateContent, Chat}

// A Protocol is a model API. Several providers may speak the same one.
type Protocol struct {
	Name  string
	Maker money.Provider
	// Colony gives an agent these variables, which are those of the maker's SDK, pointing at the gateway.
	KeyVariable, URLVariable string
	Mount                    string // the base path at the gateway

	HourCache bool // cache writes may be for an hour, at a higher price

	// ReadEvent and ReadBody take in a streamed event and a whole response.
	ReadEvent, ReadBody func(r *Response, data []byte)

	models      *regexp.Regexp // the maker's own, if it is for those
	path        string         // the endpoint, under a base URL
	namingPath  *regexp.Regexp // in its place, one that holds the model and, if it is streamed, a second group
	headers     []string       // the request headers that are forwarded
	freeHeaders http.Header    // those needed at a provider's freePath

	// A request's top-level fields are forwarded, refused, or else dropped: an
	// unknown one may be a newer client's, or may switch on a provider's tool.
	forwarded, refused []string
	impose             func(top document) // sets the fields that are not the client's to choose
	outputLimits       []string           // the fields that bound the response's tokens
	history            string             // the field with the conversation, if each request only adds to the last one's

	// opaque fields hold the client's own JSON, which means nothing to the provider.
	opaque []string
	// runsLocally reports whether the client, not the provider, runs a tool.
	runsLocally func(tool fields) bool

	causes   map[string]error // of errors, by their type or code
	messages map[string]error // and by how they begin, for those that have no code that says so
}

// Env points a program at the gateway.
func (p *Protocol) Env(gatewayURL, token string) []string {
	return []string{p.URLVariable + "=" + gatewayURL + p.Mount, p.KeyVariable + "=" + token}
}

// Serves reports whether a path at the gateway is the protocol's.
func (p *Protocol) Serves(path string) bool {
	rest, mounted := strings.CutPrefix(path, p.Mount)
	if p.namingPath != nil {
		return mounted && p.namingPath.MatchString(rest)
	}
	return mounted && rest == p.path
}

// Response is what a provider's response has shown so far.
type Response struct {
	price.Tokens
	Options price.Options
	Model   string
	Seen    int64 // bytes of output, each of which may be a token

	Served  bool     // the model has produced something
	Counted bool     // the tokens cover all that it produced
	Stopped bool     // the model has finished, so the stream may end with no more said
	Ended   bool     // the provider has sent its last event
	Failure *Failure // what the provider ended with
}

// countWithin takes in the counts of a provider whose prompt tokens include the cached ones.
func (r *Response) countWithin(prompt, cacheWrite, cacheRead, output int64) {
	// A stream's last piece may be the first to say how much was cached.
	r.Input, cacheWrite, cacheRead = 0, max(cacheWrite, r.CacheWrite), max(cacheRead, r.CacheRead)
	r.Tokens = r.AtLeast(price.Tokens{Usage: money.Usage{
		Input: prompt - cacheRead - cacheWrite, CacheWrite: cacheWrite, CacheRead: cacheRead, Output: output,
	}})
}
