package gateway

import (
	"bytes"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
)

// send builds the provider's request from nothing but the allowed parts of the agent's.
func (x *exchange) send(from *http.Request) (*http.Response, error) {
	target := *x.url
	if query := target.Query(); from.URL.Query().Get("beta") == "true" {
		query.Set("beta", "true")
		target.RawQuery = query.Encode()
	}
	var connected atomic.Bool
	ctx := httptrace.WithClientTrace(x.ctx, &httptrace.ClientTrace{
		GetConn: func(string) { connected.Store(false) }, // the client retries only what it has not sent
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})
	r, err := http.NewRequestWithContext(ctx, http.MethodPost, target.String(), bytes.NewReader(x.request.body))
	if err != nil {
		return nil, err
	}
	for _, name := range x.headers {
		if values := from.Header.Values(name); values != nil {
			r.Header[name] = values
		}
	}
	r.Header.Set("Content-Type", "application/json")
	x.authorise(r.Header)
	response, err := x.session.gateway.client.Do(r)
	if err != nil && !connected.Load() {
		x.reading = unspent
	}
	return response, err
}

func (e *endpoint) authorise(header http.Header) {
	switch {
	case e.Key == "":
	case e.Bearer || e.keyHeader == "":
		header.Set("Authorization", "Bearer "+e.Key)
	default:
		header.Set(e.keyHeader, e.Key)
	}
}
