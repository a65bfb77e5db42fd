package egress

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net"
	"net/http"
	"net/url"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// urlAddress is the host and port of an http or https URL.
func urlAddress(u *url.URL) string {
	return net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
}

// connectThrough asks the operator's proxy for a tunnel.
func (n *Network) connectThrough(ctx context.Context, proxy *url.URL, to hostPort) (net.Conn, error) {
	if defaultPorts[proxy.Scheme] == "" {
		return nil, fmt.Errorf("the operator's proxy must be http or https, not %s", proxy.Scheme)
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	raw, err := n.Dial(ctx, "tcp", urlAddress(proxy))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { raw.Close() })()
	conn := raw
	if proxy.Scheme == "https" {
		conn = tls.Client(raw, n.tlsConfig(proxy.Hostname()))
	}
	tunnel := &bufferedConn{conn, bufio.NewReader(conn)}
	if err := tunnel.request(to, proxy.User); err != nil {
		conn.Close()
		return nil, err
	}
	return tunnel, nil
}

// A bufferedConn loses nothing that was read ahead with an HTTP header.
type bufferedConn struct {
	net.Conn
	in *bufio.Reader
}

func (c *bufferedConn) Read(p []byte) (int, error) { return c.in.Read(p) }

func (c *bufferedConn) request(to hostPort, user *url.Userinfo) error {
	address := to.address()
	r := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: address}, Host: address, Header: http.Header{}}
	if user != nil {
		password, _ := user.Password()
		r.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user.Username()+":"+password)))
	}
	if err := r.Write(c); err != nil {
		return err
	}
	response, err := http.ReadResponse(c.in, r) //nolint:bodyclose // The body is the tunnel.
	if err != nil {
		return err
	}
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("the operator's proxy answered %d", response.StatusCode)
	}
	return nil
}
