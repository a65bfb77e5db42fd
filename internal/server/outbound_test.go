package server

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/server/settings"
	"colony.example/colony/internal/workspace"
)

// No resolver knows this name, so only the test's proxy can reach it.
const companyHost = "github.invalid"

// behindTLS serves a site under companyHost and on loopback, and returns the certificate to trust.
func behindTLS(t *testing.T, site string) (*httptest.Server, []byte) {
	t.Helper()
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	check(t, err)
	template := &x509.Certificate{
		DNSNames: []string{companyHost}, IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = companyHost
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	check(t, err)
	target, err := url.Parse(site)
	check(t, err)

	front := httptest.NewUnstartedServer(httputil.NewSingleHostReverseProxy(target))
	front.TLS = &tls.Config{Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: key}}}
	front.Config.ErrorLog = log.New(io.Discard, "", 0)
	front.StartTLS()
	t.Cleanup(front.Close)
	return front, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
}

// companyProxy wants a password, speaks TLS itself, and tunnels companyHost to the front. It returns its address.
func companyProxy(t *testing.T, front *httptest.Server) string {
	t.Helper()
	user := url.UserPassword("colony", "p@ss word")
	proxy := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Host != companyHost+":443" ||
			r.Header.Get("Proxy-Authorization") != "Basic "+base64.StdEncoding.EncodeToString([]byte("colony:p@ss word")) {
			w.Header().Set("Proxy-Authenticate", `Basic realm="company"`)
			w.WriteHeader(http.StatusProxyAuthRequired)
			return
		}
		far, err := net.Dial("tcp", front.Listener.Addr().String())
		if err != nil {
			t.Error(err)
			return
		}
		near, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(near, "HTTP/1.1 200 OK\r\n\r\n")
		relay := func(to, from net.Conn) {
			defer to.Close()
			_, _ = io.Copy(to, from)
		}
		go relay(far, near)
		relay(near, far)
	}))
	proxy.TLS = front.TLS
	proxy.StartTLS()
	t.Cleanup(proxy.Close)
	return (&url.URL{Scheme: "https", User: user, Host: proxy.Listener.Addr().String()}).String()
}

type variables map[string]string

func (v variables) applyNetwork(t *testing.T, config *Config) {
	t.Helper()
	v["COLONY_DATA_DIR"] = t.TempDir()
	read, err := settings.MachineFromEnvironment(func(name string) string { return v[name] })
	check(t, err)
	config.GitHubURL, config.GitHubAPIURL, config.Network = read.GitHubURL, read.GitHubAPIURL, read.Network
}

func TestTheAPIAndGitGoThroughTheOperatorsProxy(t *testing.T) {
	t.Parallel()
	hub, config := simulated(t)
	sim, err := hub.CreateRepo(githubsim.RepoOptions{Name: "app", Files: githubsim.Files{"a": "a"}})
	check(t, err)
	front, ca := behindTLS(t, hub.URL)
	variables{
		"COLONY_GITHUB_URL": "https://" + companyHost, "HTTPS_PROXY": companyProxy(t, front),
		"COLONY_CA_FILE": file(t, string(ca)),
	}.applyNetwork(t, &config)
	tools, err := start(t, config).runtime.WorkerConfig(config)
	check(t, err)
	site, err := config.GitHub()
	check(t, err)
	app, err := github.NewApp(site)
	check(t, err)

	repo := run.Repo{ID: sim.ID, Installation: sim.InstallationID, Owner: sim.Owner, Name: sim.Name}
	branch, err := app.DefaultBranch(t.Context(), repo)
	check(t, err)
	remote, err := app.Remote(t.Context(), repo, workspace.Push)
	check(t, err)
	mirror, err := tools.Phases.Mirrors.Open(t.Context(), repo.ID)
	check(t, err)
	check(t, mirror.Fetch(t.Context(), remote))
	branches, err := mirror.Branches(t.Context())
	check(t, err)
	check(t, mirror.Push(t.Context(), remote, branches[branch], "copy"))
	if pushed, err := sim.Resolve("copy"); err != nil || pushed != branches[branch].SHA {
		t.Errorf("pushed %s, %v", pushed, err)
	}
}

func TestNoProxyExemptsTheAPIAndGitAlike(t *testing.T) {
	config := settings.Defaults()
	variables{
		"COLONY_GITHUB_URL": "https://" + companyHost, "HTTPS_PROXY": "proxy.invalid:3128", "NO_PROXY": "*.invalid",
	}.applyNetwork(t, &config)
	transport, err := config.Transport()
	check(t, err)
	gitEnv, err := config.GitEnv(config.GitHubURL, "")
	check(t, err)
	proxy, err := transport.Proxy(httptest.NewRequest(http.MethodGet, config.GitHubAPIURL, nil))
	if proxy != nil || err != nil || len(gitEnv) > 0 {
		t.Errorf("the API goes through %v, %v; git is told %v", proxy, err, gitEnv)
	}
}

func TestAnUnknownCAStopsTheStartAndNamesTheRemedy(t *testing.T) {
	t.Parallel()
	hub, config := simulated(t)
	front, _ := behindTLS(t, hub.URL)
	variables{"COLONY_GITHUB_URL": front.URL}.applyNetwork(t, &config)
	if _, err := Start(t.Context(), config); err == nil || !strings.Contains(err.Error(), "COLONY_CA_FILE") {
		t.Errorf("got %v", err)
	}
}
