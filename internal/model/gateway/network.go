package gateway

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"time"
)

const (
	connectTimeout = 30 * time.Second
	// addressTimeout is how long one address may keep a host's others waiting.
	addressTimeout = 5 * time.Second
)

var errPrivate = errors.New("its address is not public, and the server's operator has not listed it")

// network is the way out.
type network struct {
	dial    func(ctx context.Context, network, address string) (net.Conn, error)
	resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	proxy   func(*url.URL) (*url.URL, error)
	rootCAs *x509.CertPool
	private privateList
}

func newNetwork(cfg Config) (*network, error) {
	private, err := parsePrivateList(cfg.AllowPrivate)
	if err != nil {
		return nil, err
	}
	n := &network{dial: cfg.Dial, resolve: cfg.Resolve, proxy: cfg.Proxy, rootCAs: cfg.RootCAs, private: private}
	if n.dial == nil {
		n.dial = (&net.Dialer{Timeout: connectTimeout}).DialContext
	}
	if n.resolve == nil {
		n.resolve = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	if n.proxy == nil {
		n.proxy = func(*url.URL) (*url.URL, error) { return nil, nil }
	}
	return n, nil
}

func (n *network) tlsConfig(serverName string) *tls.Config {
	return &tls.Config{RootCAs: n.rootCAs, ServerName: serverName}
}

// A route is a checked way to a host: the operator's proxy, or else addresses.
type route struct {
	to        hostPort
	proxy     *url.URL
	addresses []netip.Addr
}

// route resolves a host once. Only the addresses that were checked are dialled,
// so a name cannot change its answer in between.
func (n *network) route(ctx context.Context, scheme string, to hostPort) (route, error) {
	proxy, err := n.proxy(&url.URL{Scheme: scheme, Host: to.address()})
	if err != nil {
		return route{}, err
	}
	found, err := n.lookup(ctx, to.host)
	// Behind a proxy, outside names often resolve only at the proxy.
	if err != nil && proxy == nil {
		return route{}, err
	}
	r := route{to: to, proxy: proxy}
	for _, addr := range found {
		if addr = addr.Unmap(); n.private.permits(to, addr) {
			r.addresses = append(r.addresses, addr)
		}
	}
	// A proxy is given the name, and might pick any of its addresses.
	if proxy == nil && len(r.addresses) == 0 || proxy != nil && len(r.addresses) < len(found) {
		return route{}, errPrivate
	}
	return r, nil
}

func (n *network) lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	return n.resolve(ctx, host)
}

func (n *network) connect(ctx context.Context, r route) (conn net.Conn, err error) {
	if r.proxy != nil {
		return n.connectThrough(ctx, r.proxy, r.to)
	}
	for i, addr := range r.addresses {
		timeout := addressTimeout
		if i == len(r.addresses)-1 {
			timeout = connectTimeout
		}
		attempt, cancel := context.WithTimeout(ctx, timeout)
		conn, err = n.dial(attempt, "tcp", netip.AddrPortFrom(addr, r.to.port).String())
		cancel()
		if err == nil {
			break
		}
	}
	return conn, err
}
