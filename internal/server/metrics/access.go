package metrics

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"slices"
)

// Guard asks for the token. With none set, it serves only this machine, and only while nothing says that
// a proxy or a tunnel on this machine brings others.
func Guard(token, publicURL string, metrics http.Handler) http.Handler {
	public, _ := url.Parse(publicURL) // it has been checked
	isPublic := publicURL != "" && !isLoopback(public.Host)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		given, wanted := []byte(r.Header.Get("Authorization")), []byte("Bearer "+token)
		switch {
		case token != "" && subtle.ConstantTimeCompare(given, wanted) != 1:
			w.Header().Set("WWW-Authenticate", "Bearer")
			http.Error(w, "send COLONY_METRICS_TOKEN as a bearer token", http.StatusUnauthorized)
		case token == "" && (isPublic || !isFromThisMachine(r)):
			http.Error(w, "set COLONY_METRICS_TOKEN, and send it as a bearer token", http.StatusForbidden)
		default:
			metrics.ServeHTTP(w, r)
		}
	})
}

func isFromThisMachine(r *http.Request) bool {
	has := func(header string) bool { return r.Header.Get(header) != "" }
	forwarded := slices.ContainsFunc([]string{"Forwarded", "X-Forwarded-For", "X-Real-Ip", "Via"}, has)
	return isLoopback(r.RemoteAddr) && isLoopback(r.Host) && !forwarded
}

func isLoopback(address string) bool {
	host := (&url.URL{Host: address}).Hostname()
	return host == "localhost" || net.ParseIP(host).IsLoopback()
}
