// Package outbound sends Colony's own traffic through the operator's network.
package outbound

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/url"
	"os"

	"colony.example/colony/internal/sandbox"
)

// Network is the operator's proxy and extra CA.
type Network struct {
	Proxy   func(*url.URL) (*url.URL, error) // nil for none
	ExtraCA []byte
}

// Roots is nil for the system's.
func (n Network) Roots() (*x509.CertPool, error) {
	if len(n.ExtraCA) == 0 {
		return nil, nil
	}
	roots, err := x509.SystemCertPool()
	if err == nil && !roots.AppendCertsFromPEM(n.ExtraCA) {
		err = errors.New("COLONY_CA_FILE holds no PEM certificate")
	}
	return roots, err
}

// Transport is for Go's clients.
func (n Network) Transport() (*http.Transport, error) {
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.Proxy = nil
	if n.Proxy != nil {
		transport.Proxy = func(r *http.Request) (*url.URL, error) { return n.Proxy(r.URL) }
	}
	roots, err := n.Roots()
	if roots != nil {
		transport.TLSClientConfig = &tls.Config{RootCAs: roots}
	}
	return transport, err
}

// GitEnv returns the variables with which git reaches a site. It writes the extra CA to caFile.
func (n Network) GitEnv(siteURL, caFile string) (env []string, err error) {
	site, err := url.Parse(siteURL)
	if err == nil && n.Proxy != nil {
		// Go decides for git too, since the two read NO_PROXY differently.
		var proxy *url.URL
		if proxy, err = n.Proxy(site); proxy != nil {
			env = append(env, site.Scheme+"_proxy="+proxy.String())
		}
	}
	if err != nil || len(n.ExtraCA) == 0 {
		return env, err
	}
	env = append(env, "GIT_SSL_CAINFO="+caFile, "GIT_PROXY_SSL_CAINFO="+caFile)
	return env, os.WriteFile(caFile, sandbox.CABundle(n.ExtraCA), 0o600)
}
