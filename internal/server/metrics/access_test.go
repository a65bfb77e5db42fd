package metrics

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestWithNoTokenMetricsAreOnlyForThisMachine(t *testing.T) {
	for _, c := range []struct {
		public, host, peer string
		want               int
	}{
		{"", "127.0.0.1:8080", "127.0.0.1:1", http.StatusOK},
		{"http://localhost:8080", "localhost:8080", "[::1]:1", http.StatusOK},
		{"", "localhost:8080", "192.0.2.1:1", http.StatusForbidden},
		{"", "colony.example.com", "127.0.0.1:1", http.StatusForbidden},
	} {
		request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil)
		reply := httptest.NewRecorder()
		request.Host, request.RemoteAddr = c.host, c.peer
		served := http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})
		if Guard("", c.public, served).ServeHTTP(reply, request); reply.Code != c.want {
			t.Errorf("%+v: got %d", c, reply.Code)
		}
	}
}
