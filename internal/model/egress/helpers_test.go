package egress

import (
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// access is what a rig may reach.
type access struct {
	Hosts         []string
	AnyPublicHost bool
}

// A rig is a proxy that is being served.
type rig struct {
	*Proxy
	t   *testing.T
	url string
}

func newRig(t *testing.T, cfg Config, allowed access) *rig {
	t.Helper()
	network, err := New(cfg)
	check(t, err)
	proxy := network.Open(allowed.Hosts, allowed.AnyPublicHost, slog.New(slog.DiscardHandler))
	return &rig{proxy, t, serve(t, proxy.ServeHTTP).URL}
}

func serve(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

type reply struct {
	status int
	body   string
}

func fetch(t *testing.T, transport *http.Transport, address string) reply {
	defer transport.CloseIdleConnections()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, address, nil)
	check(t, err)
	response, err := transport.RoundTrip(request)
	check(t, err)
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	check(t, err)
	return reply{response.StatusCode, string(body)}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
