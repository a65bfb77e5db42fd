package provider

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"colony.example/colony/internal/model/price"
)

// ErrIdentity is the failure of a cloud's library to find or renew this machine's credentials.
var ErrIdentity = errors.New("the server's credentials for it could not be found or renewed")

// An Endpoint is a provider as the operator has set it up. It is safe for concurrent use.
type Endpoint struct {
	*Provider
	Upstream
	base        *url.URL
	deployments price.Deployments
	transport   *http.Transport

	mu     sync.Mutex
	signer signer // once the identity has been found
}

// BaseURL is where a provider's requests go.
func (p *Provider) BaseURL(u Upstream) (*url.URL, error) {
	base, err := url.Parse(cmp.Or(u.BaseURL, p.DefaultURL))
	if err != nil || base.Host == "" || base.Scheme != "http" && base.Scheme != "https" {
		// The URL itself may hold a password.
		return nil, fmt.Errorf("the base URL for %s must start with https:// or http:// and name a host", p.Name)
	}
	return base, nil
}

// Open contacts nobody.
func (p *Provider) Open(u Upstream, deployments price.Deployments, transport *http.Transport) (*Endpoint, error) {
	base, err := p.BaseURL(u)
	return &Endpoint{Provider: p, Upstream: u, base: base, deployments: deployments, transport: transport}, err
}

// Free is true of a server on this machine that asks for no credentials.
func (e *Endpoint) Free() bool { return e.Identity == nil && e.keyless() }

// Served returns the provider's name for a model, and whether it comes from one region, which costs more.
func (e *Endpoint) Served(model string) (name string, regional bool) {
	model = cmp.Or(e.deployments[model], model)
	if e.name == nil {
		return model, false
	}
	return e.name(e.Upstream, model)
}

// outgoing is a request on its way from its protocol's form to a provider's.
type outgoing struct {
	model    string
	streamed bool
	path     string // escaped, and under the base URL
	query    url.Values
	header   http.Header
	body     document
}

// NewRequest builds the provider's request from nothing but the allowed parts of the agent's.
func (e *Endpoint) NewRequest(ctx context.Context, r *Request, from *http.Request) (*http.Request, error) {
	out := &outgoing{
		streamed: r.Streamed, path: r.Protocol.path, query: e.base.Query(), body: maps.Clone(r.body),
		header: http.Header{"Content-Type": {"application/json"}},
	}
	out.model, _ = e.Served(r.Model)
	out.body.setText("model", out.model)
	if from.URL.Query().Get("beta") == "true" {
		out.query.Set("beta", "true")
	}
	for _, name := range r.Protocol.headers {
		if values := from.Header.Values(name); values != nil {
			out.header[name] = values
		}
	}
	if e.address != nil {
		e.address(e.Upstream, out)
	}
	return e.build(ctx, http.MethodPost, out)
}

func (e *Endpoint) build(ctx context.Context, method string, out *outgoing) (*http.Request, error) {
	var body []byte
	if out.body != nil {
		body = out.body.encode()
	}
	target := e.base.JoinPath(out.path)
	target.RawQuery = out.query.Encode()
	r, err := http.NewRequestWithContext(ctx, method, target.String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	maps.Copy(r.Header, out.header)
	switch {
	case e.Key != "" && (e.Bearer || e.keyHeader == ""):
		bearer(r, e.Key)
	case e.Key != "":
		r.Header.Set(e.keyHeader, e.Key)
	case e.Identity != nil:
		if err := e.sign(r, body); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrIdentity, err)
		}
	}
	return r, nil
}

func bearer(r *http.Request, token string) { r.Header.Set("Authorization", "Bearer "+token) }

// sign looks for the identity until it has found it, since a file or a metadata server may come after Colony starts.
func (e *Endpoint) sign(r *http.Request, body []byte) (err error) {
	e.mu.Lock()
	if e.signer == nil {
		e.signer, err = e.Identity.find(context.Background(), e.Upstream, e.transport) // it outlasts the request
	}
	sign := e.signer
	e.mu.Unlock()
	if err != nil {
		return err
	}
	return sign(r, body)
}

// Do sends a request, and returns the response in its protocol's form. It follows no redirect, which would take the
// credentials along.
func (e *Endpoint) Do(r *http.Request) (*http.Response, error) {
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	response, err := (&http.Client{Transport: e.transport, CheckRedirect: stay}).Do(r)
	if err == nil && e.unwrap != nil {
		e.unwrap(response)
	}
	return response, err
}

// Try checks the credentials at no cost. The status is 0 if they were found, but the provider has no way to try them.
func (e *Endpoint) Try(ctx context.Context) (status int, err error) {
	r, err := e.build(ctx, http.MethodGet,
		&outgoing{path: e.freePath, query: e.base.Query(), header: e.Speaks[0].freeHeaders})
	if err != nil || e.freePath == "" {
		return 0, err
	}
	response, err := e.Do(r)
	if err != nil {
		return 0, errors.Unwrap(err) // without the URL, which may hold a password
	}
	defer response.Body.Close()
	if failure, _ := ReadFailure(response.Body); failure.means(ErrKey) { // not all say so with 401
		return http.StatusUnauthorized, nil
	}
	return response.StatusCode, nil
}

// Redact takes the credentials that a request was sent with out of an error, which may quote them.
func (e *Endpoint) Redact(text []byte, sent http.Header) []byte {
	token := strings.TrimPrefix(sent.Get("Authorization"), "Bearer ")
	for _, secret := range []string{e.Key, token, sent.Get("X-Amz-Security-Token")} {
		if secret != "" {
			text = bytes.ReplaceAll(text, []byte(secret), []byte("[redacted]"))
		}
	}
	return text
}
