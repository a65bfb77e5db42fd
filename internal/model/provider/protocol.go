package provider

import (
	"net/http"

	"colony.example/colony/internal/model/price"
)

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
