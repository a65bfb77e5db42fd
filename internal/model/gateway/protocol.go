package gateway

import (
	"colony.example/colony/internal/run/money"
)

// A protocol is what differs between the providers' APIs.
type protocol struct {
	provider money.Provider
	baseURL  string
	mount    string // the base path at the gateway
	path     string // the endpoint, under either base

	keyHeader string   // empty if the key is always a bearer token
	headers   []string // the request headers that are forwarded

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

	hourCache bool // cache writes may be for an hour, at a higher price

	// readEvent and readBody learn from a streamed event and from a whole response.
	readEvent, readBody func(r *reading, data []byte)
}
