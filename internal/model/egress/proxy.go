// Package egress is the HTTP proxy through which sandboxed code reaches the hosts that it is allowed.
package egress

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/http/httputil"
	"strings"
)

var errNotAllowed = errors.New("it is not in network.allow")

// The lists of hosts are published, and sandboxed code chooses their contents.
const maxUsed, maxRefused = 200, 20

// Proxy serves one sandbox.
type Proxy struct {
	network       *Network
	hosts         []string
	anyPublic     bool
	log           *slog.Logger
	used, refused hostSet
}

// Open returns a proxy to some hosts, or to any public one. Hosts are names, addresses or patterns such as
// *.example.com. Without a :port they mean ports 80 and 443. A malformed one matches nothing.
func (n *Network) Open(hosts []string, anyPublic bool, log *slog.Logger) *Proxy {
	return &Proxy{network: n, hosts: hosts, anyPublic: anyPublic, log: log}
}

// Used lists the hosts that were reached, sorted, as Open takes them.
func (p *Proxy) Used() []string { return p.used.sorted() }

// Refused lists the hosts that were asked for and not allowed, like Used.
func (p *Proxy) Refused() []string { return p.refused.sorted() }

func (p *Proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if r.Method == http.MethodConnect {
		p.tunnel(w, r)
	} else {
		p.fetch(w, r)
	}
}

func (p *Proxy) tunnel(w http.ResponseWriter, r *http.Request) {
	route, ok := p.route(w, r, "https", r.URL.Host)
	if !ok {
		return
	}
	far, err := p.network.connect(r.Context(), route)
	if err != nil {
		p.unreachable(w, route.to, err)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		p.unreachable(w, route.to, err)
		return
	}
	cut := func() { _, _ = near.Close(), far.Close() }
	defer context.AfterFunc(r.Context(), cut)()
	p.used.add(route.to, maxUsed)

	sent := make(chan struct{})
	go func() {
		defer close(sent)
		defer cut()
		_, _ = io.Copy(far, buffered.Reader)
	}()
	_, _ = io.Copy(near, io.MultiReader(strings.NewReader("HTTP/1.1 200 Connection established\r\n\r\n"), far))
	cut()
	<-sent
}

// fetch serves a request for an absolute URL.
func (p *Proxy) fetch(w http.ResponseWriter, r *http.Request) {
	// The operator's proxy would answer a TRACE with its own password.
	if defaultPorts[r.URL.Scheme] == "" || strings.EqualFold(r.Method, http.MethodTrace) {
		http.Error(w, "colony: that scheme or method is not proxied", http.StatusBadRequest)
		return
	}
	route, ok := p.route(w, r, r.URL.Scheme, urlAddress(r.URL))
	if !ok {
		return
	}
	n := p.network
	transport := &http.Transport{
		Proxy:              http.ProxyURL(route.proxy),
		DialContext:        n.Dial,
		TLSClientConfig:    n.tlsConfig(""),
		DisableKeepAlives:  true,
		DisableCompression: true,
	}
	if route.proxy == nil {
		transport.DialContext = func(context.Context, string, string) (net.Conn, error) {
			return n.connect(r.Context(), route)
		}
	}
	proxy := httputil.ReverseProxy{
		Transport: transport,
		// The query goes as it was sent, even if Go cannot parse it.
		Rewrite: func(r *httputil.ProxyRequest) { r.Out.URL.RawQuery = r.In.URL.RawQuery },
		ModifyResponse: func(*http.Response) error {
			p.used.add(route.to, maxUsed)
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { p.unreachable(w, route.to, err) },
		ErrorLog:     slog.NewLogLogger(p.log.Handler(), slog.LevelDebug),
	}
	proxy.ServeHTTP(w, r)
}

// route answers the request itself unless the host may be reached. A host that
// is not allowed is not even looked up, since a lookup can carry data out.
func (p *Proxy) route(w http.ResponseWriter, r *http.Request, scheme, address string) (found route, ok bool) {
	to, ok := parseHostPort(address)
	if !ok || to.port == 0 {
		http.Error(w, "colony: that is not a host and port", http.StatusBadRequest)
		return found, false
	}
	err := errNotAllowed
	if p.allows(to) {
		found, err = p.network.route(r.Context(), scheme, to)
	}
	switch {
	case errors.Is(err, errNotAllowed), errors.Is(err, errPrivate):
		p.refused.add(to, maxRefused)
		http.Error(w, fmt.Sprintf("colony: %s is refused: %v", to, err), http.StatusForbidden)
	case err != nil:
		p.unreachable(w, to, err)
	}
	return found, err == nil
}

// unreachable keeps the cause for the log, since it describes the operator's network.
func (p *Proxy) unreachable(w http.ResponseWriter, to hostPort, cause error) {
	p.log.Debug("the egress proxy could not reach a host", "host", to.String(), "error", cause)
	http.Error(w, fmt.Sprintf("colony: %s cannot be reached", to), http.StatusBadGateway)
}
