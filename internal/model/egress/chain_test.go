package egress

import (
	"net"
	"net/http"
	"net/url"
	"strings"
	"testing"
)

// The operator's proxy is played by another Proxy, with an internet of its own.
func TestAllTrafficGoesThroughTheOperatorsProxy(t *testing.T) {
	outside := newInternet(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Proxy-Authorization") != "" {
			t.Error("the proxy's password went beyond it")
		}
		sayWhere(w, r)
	})
	company := newRig(t, outside.config(), access{Hosts: []string{"*.example.com"}})
	inside := newInternet(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.RequestURI, "/") {
			sayWhere(w, r)
			return
		}
		equal(t, "password", r.Header.Get("Proxy-Authorization"), "Basic dXNlcjpwYXNz")
		company.ServeHTTP(w, r)
	})
	inside.names = map[string][]string{"a.example.com": nil, "mixed.example.com": {publicAddress, "10.0.0.1"}}

	for scheme, port := range defaultPorts {
		cfg := inside.config()
		cfg.Proxy = func(target *url.URL) (*url.URL, error) {
			if target.Hostname() == "direct.example.com" {
				return nil, nil
			}
			return url.Parse(scheme + "://user:pass@proxy.example.com")
		}
		r := newRig(t, cfg, access{AnyPublicHost: true})
		proxy := net.JoinHostPort("proxy.example.com", port)

		for _, address := range []string{"https://a.example.com/x", "http://a.example.com/x"} {
			equal(t, address, inside.get(r, address).body, "a.example.com/x")
			equal(t, "traffic", inside.seen(), "a.example.com "+proxy)
		}
		own := fetch(t, r.network.Transport(), "https://models.example.com/v1/messages")
		equal(t, "a model request", own.body, "models.example.com/v1/messages")
		equal(t, "traffic", inside.seen(), proxy)
		inside.get(r, "https://direct.example.com/")
		equal(t, "traffic", inside.seen(), "direct.example.com "+publicAddress+":443")

		for _, address := range []string{"10.0.0.1:443", "mixed.example.com:443"} {
			equal(t, address, r.reaches(address), false)
		}
		equal(t, "traffic", inside.seen(), "mixed.example.com")
		equal(t, "a host that the proxy refuses", r.reaches("other.test:443"), false)
		inside.seen()
	}
}
