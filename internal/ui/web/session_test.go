package web

import (
	"net/http"
	"testing"
)

func TestSignInFollowsOnlyAChangeOfPort(t *testing.T) {
	for _, c := range []struct{ configured, setUpAt, host, want string }{
		{"http://127.0.0.1:8080", "", "localhost:9090", "http://localhost:9090"},
		{"http://box:8080", "http://box:8080", "box:9090", "http://box:9090"},
		{"http://box:8080", "http://box:8080", "other:9090", "http://box:8080"},
		{"http://box:8080", "http://box:8080", "box", "http://box:8080"}, // a proxy has dropped the port
		{"http://box:8080", "", "box:9090", "http://box:8080"},           // the operator has named it
		{"https://box", "https://box", "box:8080", "https://box"},
	} {
		s := sessions{url: c.configured, setUpAt: c.setUpAt}
		if got := s.address(&http.Request{Host: c.host}); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
