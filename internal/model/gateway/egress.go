package gateway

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

var errNotGranted = errors.New("it is not in network.allow")

// tunnel serves CONNECT.
func (s *Session) tunnel(w http.ResponseWriter, r *http.Request) {
	route, ok := s.route(w, r, "https", r.URL.Host)
	if !ok {
		return
	}
	far, err := s.gateway.network.connect(r.Context(), route)
	if err != nil {
		s.unreachable(w, route.to, err)
		return
	}
	defer far.Close()
	near, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		s.unreachable(w, route.to, err)
		return
	}
	cut := func() { _, _ = near.Close(), far.Close() }
	defer context.AfterFunc(r.Context(), cut)()
	s.used.add(route.to)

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
func (s *Session) fetch(w http.ResponseWriter, r *http.Request) {
	// The operator's proxy would answer a TRACE with its own password.
	if defaultPorts[r.URL.Scheme] == "" || strings.EqualFold(r.Method, http.MethodTrace) {
		http.Error(w, "colony: that scheme or method is not proxied", http.StatusBadRequest)
		return
	}
	route, ok := s.route(w, r, r.URL.Scheme, urlAddress(r.URL))
	if !ok {
		return
	}
	n := s.gateway.network
	transport := &http.Transport{
		Proxy:              http.ProxyURL(route.proxy),
		DialContext:        n.dial,
		TLSClientConfig:    n.tlsConfig(""),
		DisableKeepAlives:  true,
		DisableCompression: true,
	}
	if route.proxy == nil {
		transport.DialContext = func(context.Context, string, string) (net.Conn, error) { return n.connect(r.Context(), route) }
	}
	proxy := httputil.ReverseProxy{
		Transport: transport,
		// The query goes as it was sent, even if Go cannot parse it.
		Rewrite: func(p *httputil.ProxyRequest) { p.Out.URL.RawQuery = p.In.URL.RawQuery },
		ModifyResponse: func(*http.Response) error {
			s.used.add(route.to)
			return nil
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) { s.unreachable(w, route.to, err) },
		ErrorLog:     slog.NewLogLogger(s.gateway.log.Handler(), slog.LevelDebug),
	}
	proxy.ServeHTTP(w, r)
}

// route answers the request itself unless the host may be reached. A host that
// was not granted is not even looked up, since a lookup can carry data out.
func (s *Session) route(w http.ResponseWriter, r *http.Request, scheme, address string) (found route, ok bool) {
	to, ok := parseHostPort(address)
	if !ok || to.port == 0 {
		http.Error(w, "colony: that is not a host and port", http.StatusBadRequest)
		return found, false
	}
	err := errNotGranted
	if s.grant.allows(to) {
		found, err = s.gateway.network.route(r.Context(), scheme, to)
	}
	switch {
	case errors.Is(err, errNotGranted), errors.Is(err, errPrivate):
		s.refused.add(to)
		http.Error(w, fmt.Sprintf("colony: %s is refused: %v", to, err), http.StatusForbidden)
	case err != nil:
		s.unreachable(w, to, err)
	}
	return found, err == nil
}

// unreachable keeps the cause for the log, since it describes the operator's network.
func (s *Session) unreachable(w http.ResponseWriter, to hostPort, cause error) {
	s.gateway.log.Debug("the egress proxy could not reach a host", "host", to.String(), "error", cause)
	http.Error(w, fmt.Sprintf("colony: %s cannot be reached", to), http.StatusBadGateway)
}
