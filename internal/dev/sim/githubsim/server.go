// Package githubsim is a stateful GitHub on loopback, for tests, the demo and the benchmark.
//
// It is laid out like an Enterprise Server in private mode: git at URL, REST at
// URL/api/v3, GraphQL at URL/api/graphql, and nothing but pages, attachments
// and signed links without credentials. There is one App, installed for
// every owner. It acts over HTTP; people and CI act through the methods of [Repo]
// and [Issue]. Both cause signed webhooks. Merging needs git 2.38.
//
// Each resource has a file for its state, an api_ file for its routes and a
// json_ file for what GitHub sends about it; page_ files serve browsers. One lock
// guards all state. Exported methods and the dispatchers take it; the rest expect
// it held.
package githubsim

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"
)

// Options adjusts a Server. The zero value is ready to use.
type Options struct {
	// Permissions are the App's. By default it may read metadata and statuses,
	// and write contents, issues, pull requests, checks and actions.
	Permissions Permissions
	// Events are the webhook events that the App subscribes to. Nil means all.
	Events []string
	// Without lists the IDs of operations that answer 404, as on an Enterprise Server that predates them.
	Without []string
	// Observe sees every API request before it is answered. It may be called
	// from several goroutines at once.
	Observe func(Exchange)
}

// Server is a running GitHub. Its fields are read-only.
type Server struct {
	URL           string
	APIURL        string
	AppID         int64
	PrivateKey    []byte // PEM
	WebhookSecret string
	ClientID      string
	ClientSecret  string
	Slug          string
	Owner         string // owns the App, unless a manifest is posted for another organization

	dir        string
	without    []string
	observe    func(Exchange)
	created    time.Time
	skew       atomic.Int64 // see Advance
	http       *http.Server
	closing    chan struct{}
	closeOnce  sync.Once
	serving    tally
	delivering tally

	mu            sync.Mutex
	lastID        int64
	permissions   Permissions
	events        []string
	registration  registration
	manifest      Manifest
	drafts        map[string]*draft  // by code
	consents      map[string]consent // by code
	installations []*installation
	repos         []*Repo
	formerNames   map[string]*Repo // by nameKey
	tokens        map[string]*token
	downloads     map[string]download // by path
	faults        []*armedFault
	chaos         chaos
	mishaps       map[Mishap]int
	writeHook     WriteHook
	requests      []Request
	webhooks      webhooks
}

// Start serves a GitHub that keeps its repositories under dir.
func Start(dir string, opts Options) (*Server, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	key, err := appKey()
	if err != nil {
		return nil, fmt.Errorf("generating the App's key: %w", err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("starting the GitHub simulator: %w", err)
	}
	url := "http://" + listener.Addr().String()
	s := &Server{
		URL:           url,
		APIURL:        url + apiPrefix,
		AppID:         4242,
		PrivateKey:    encodeKey(key),
		WebhookSecret: rand.Text(),
		ClientID:      "Iv23" + rand.Text()[:16],
		ClientSecret:  rand.Text(),
		Slug:          "colony",
		Owner:         "acme",
		dir:           dir,
		permissions:   opts.Permissions,
		events:        opts.Events,
		without:       opts.Without,
		observe:       opts.Observe,
		closing:       make(chan struct{}),
		lastID:        3_000_000_000, // GitHub's IDs have outgrown an int32
		drafts:        map[string]*draft{},
		consents:      map[string]consent{},
		formerNames:   map[string]*Repo{},
		mishaps:       map[Mishap]int{},
		tokens:        map[string]*token{},
		downloads:     map[string]download{},
	}
	s.created = s.now()
	s.registration = registration{owner: s.Owner, name: s.Slug}
	if s.events == nil {
		s.events = allEvents
	}
	if s.permissions == nil {
		s.permissions = Permissions{
			"metadata": read, "statuses": read,
			"contents": write, "issues": write, "pull_requests": write, "checks": write, "actions": write,
		}
	}
	s.SetChaos(Chaos{})
	s.http = &http.Server{Handler: http.HandlerFunc(s.serve)}
	go s.http.Serve(listener) //nolint:errcheck // It returns only once Close has closed it.
	return s, nil
}

// Close drops stalled requests and delayed webhooks, waits for those under way, and stops.
func (s *Server) Close() {
	s.closeOnce.Do(func() { close(s.closing) })
	s.delivering.wait() // while their receiver can still call the API
	s.http.Close()
	s.serving.wait()
	s.delivering.wait()
}

// Bot returns the login under which the App acts.
func (s *Server) Bot() string { return s.app().bot() }

func (s *Server) nextID() int64 {
	s.lastID++
	return s.lastID
}

// Advance moves GitHub's clock, which otherwise runs with this machine's. A negative duration puts it back.
func (s *Server) Advance(d time.Duration) { s.skew.Add(int64(d)) }

// now has the precision of GitHub's timestamps.
func (s *Server) now() time.Time {
	return time.Now().Add(time.Duration(s.skew.Load())).UTC().Truncate(time.Second)
}
