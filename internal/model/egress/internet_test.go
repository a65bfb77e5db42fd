package egress

import (
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"strings"
	"sync"
	"testing"
)

const publicAddress = "203.0.113.7"

// internet stands in for the resolver and the dialler. Whatever is dialled,
// one handler on loopback answers: with TLS on port 443, for *.example.com.
type internet struct {
	plain, secure *httptest.Server
	names         map[string][]string // any other name has the public address

	mu              sync.Mutex
	looked, dialled []string
}

func newInternet(t *testing.T, handler http.HandlerFunc) *internet {
	n := &internet{plain: serve(t, handler), secure: httptest.NewUnstartedServer(handler), names: map[string][]string{}}
	n.secure.Config.ErrorLog = log.New(io.Discard, "", 0) // many tunnels close unused
	n.secure.StartTLS()
	t.Cleanup(n.secure.Close)
	return n
}

func (n *internet) config() Config {
	return Config{Dial: n.dial, Resolve: n.resolve, RootCAs: n.trust().RootCAs}
}

func (n *internet) trust() *tls.Config {
	return n.secure.Client().Transport.(*http.Transport).TLSClientConfig.Clone()
}

func (n *internet) resolve(_ context.Context, _, host string) (found []netip.Addr, err error) {
	n.mu.Lock()
	defer n.mu.Unlock()
	n.looked = append(n.looked, host)
	addresses, listed := n.names[host]
	if !listed {
		addresses = []string{publicAddress}
	}
	for _, address := range addresses {
		found = append(found, netip.MustParseAddr(address))
	}
	if found == nil {
		err = &net.DNSError{Name: host, IsNotFound: true}
	}
	return found, err
}

func (n *internet) dial(ctx context.Context, _, address string) (net.Conn, error) {
	n.mu.Lock()
	n.dialled = append(n.dialled, address)
	n.mu.Unlock()
	server := n.plain
	if strings.HasSuffix(address, ":443") {
		server = n.secure
	}
	return new(net.Dialer).DialContext(ctx, "tcp", server.Listener.Addr().String())
}

// seen returns, and forgets, what was looked up and dialled.
func (n *internet) seen() string {
	n.mu.Lock()
	defer n.mu.Unlock()
	seen := strings.Join(append(n.looked, n.dialled...), " ")
	n.looked, n.dialled = nil, nil
	return seen
}

// get fetches a URL through the rig's egress proxy.
func (n *internet) get(r *rig, address string) reply {
	proxy, err := url.Parse(r.url)
	check(r.t, err)
	return fetch(r.t, &http.Transport{Proxy: http.ProxyURL(proxy), TLSClientConfig: n.trust()}, address)
}

// connect asks for a tunnel, and returns it with the answer's status.
func (r *rig) connect(address string) (net.Conn, string) {
	conn, err := net.Dial("tcp", strings.TrimPrefix(r.url, "http://"))
	check(r.t, err)
	r.t.Cleanup(func() { conn.Close() })
	fmt.Fprintf(conn, "CONNECT %s HTTP/1.1\r\nHost: x\r\n\r\n", address)
	start := make([]byte, len("HTTP/1.1 200"))
	_, err = io.ReadFull(conn, start)
	check(r.t, err)
	return conn, string(start[len("HTTP/1.1 "):])
}

func (r *rig) reaches(address string) bool {
	conn, status := r.connect(address)
	conn.Close()
	return status == "200"
}

func sayWhere(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, r.Host, r.URL.RequestURI()) }
