package egress

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"time"
)

const (
	connectTimeout = 30 * time.Second
	// addressTimeout is how long one address may keep a host's others waiting.
	addressTimeout = 5 * time.Second
)

var errPrivate = errors.New("its address is not public, and is not in the server's COLONY_ALLOW_PRIVATE")

// Config is the operator's network.
type Config struct {
	// Hosts, addresses and CIDR ranges that may be reached though they are not public.
	AllowPrivate []string
	Proxy        func(*url.URL) (*url.URL, error) // the operator's own proxy for a URL; nil for none
	RootCAs      *x509.CertPool                   // the system's when nil

	// Dial makes every connection, and Resolve looks up the hosts that a Proxy is asked for.
	// Both default to the system's.
	Dial    func(ctx context.Context, network, address string) (net.Conn, error)
	Resolve func(ctx context.Context, network, host string) ([]netip.Addr, error)
}

// Network makes outgoing connections.
type Network struct {
	Config
	private privateList
}

// New checks the configuration. It contacts nobody.
func New(cfg Config) (*Network, error) {
	if cfg.Dial == nil {
		cfg.Dial = (&net.Dialer{Timeout: connectTimeout}).DialContext
	}
	if cfg.Resolve == nil {
		cfg.Resolve = net.DefaultResolver.LookupNetIP
	}
	if cfg.Proxy == nil {
		cfg.Proxy = func(*url.URL) (*url.URL, error) { return nil, nil }
	}
	private, err := parsePrivateList(cfg.AllowPrivate)
	return &Network{cfg, private}, err
}

// Transport reaches any address, and so is only for those that the operator has chosen.
func (n *Network) Transport() *http.Transport {
	return &http.Transport{
		Proxy:               func(r *http.Request) (*url.URL, error) { return n.Proxy(r.URL) },
		DialContext:         n.Dial,
		TLSClientConfig:     n.tlsConfig(""),
		TLSHandshakeTimeout: connectTimeout,
		ForceAttemptHTTP2:   true,
		HTTP2:               &http.HTTP2Config{SendPingTimeout: time.Minute},
		MaxIdleConnsPerHost: 16,
		IdleConnTimeout:     30 * time.Second,
	}
}

func (n *Network) tlsConfig(serverName string) *tls.Config {
	return &tls.Config{RootCAs: n.RootCAs, ServerName: serverName}
}

// A route is a checked way to a host: the operator's proxy, or else addresses.
type route struct {
	to        hostPort
	proxy     *url.URL
	addresses []netip.Addr
}

// route resolves a host once. Only the addresses that were checked are dialled,
// so a name cannot change its answer in between.
func (n *Network) route(ctx context.Context, scheme string, to hostPort) (route, error) {
	proxy, err := n.Proxy(&url.URL{Scheme: scheme, Host: to.address()})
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

func (n *Network) lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	if addr, err := netip.ParseAddr(host); err == nil {
		return []netip.Addr{addr}, nil
	}
	return n.Resolve(ctx, "ip", host)
}

func (n *Network) connect(ctx context.Context, r route) (conn net.Conn, err error) {
	if r.proxy != nil {
		return n.connectThrough(ctx, r.proxy, r.to)
	}
	for i, addr := range r.addresses {
		timeout := addressTimeout
		if i == len(r.addresses)-1 {
			timeout = connectTimeout
		}
		attempt, cancel := context.WithTimeout(ctx, timeout)
		conn, err = n.Dial(attempt, "tcp", netip.AddrPortFrom(addr, r.to.port).String())
		cancel()
		if err == nil {
			break
		}
	}
	return conn, err
}
