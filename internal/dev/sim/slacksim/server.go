// Package slacksim is a Slack workspace on loopback, for tests. It serves Socket
// Mode and the few Web API methods that Colony uses.
package slacksim

import (
	"crypto/rand"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/gorilla/websocket"
)

// BotUser is the app's own user ID.
const BotUser = "U0COLONY"

// Server is one workspace with the app installed. It is safe for concurrent use.
type Server struct {
	APIURL             string
	AppToken, BotToken string
	CA                 []byte // PEM; no system trusts it

	// Heard is signalled after a call or an acknowledgement. It holds one signal, for one waiter.
	Heard chan struct{}

	http   *httptest.Server
	scopes []string

	mu        sync.Mutex
	clock     time.Time
	names     map[string]string // of users and channels, by ID
	messages  []*Message
	envelopes []*envelope
	socket    *websocket.Conn // nil while the app is not connected
	faults    map[string][]Fault
	calls     map[string]int
}

// Start serves a workspace whose bot token has these scopes.
func Start(scopes []string) *Server {
	s := &Server{
		AppToken: "xapp" + "-" + rand.Text(), BotToken: "xoxb" + "-" + rand.Text(), scopes: scopes,
		clock: time.Now().Truncate(time.Second), names: map[string]string{}, faults: map[string][]Fault{},
		calls: map[string]int{},
	}
	s.Heard = make(chan struct{}, 1)
	routes := http.NewServeMux()
	routes.HandleFunc("POST /api/{method}", s.serveMethod)
	routes.HandleFunc("GET /link", s.serveSocket)
	s.http = httptest.NewUnstartedServer(routes)
	// Like Slack, it takes HTTP/2 from any client that offers it.
	s.http.EnableHTTP2, s.http.TLS = true, &tls.Config{NextProtos: []string{"h2", "http/1.1"}}
	s.http.Config.ErrorLog = log.New(io.Discard, "", 0) // a client that stops in a handshake is no news
	s.http.StartTLS()
	s.APIURL = s.http.URL + "/api"
	s.CA = pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: s.http.Certificate().Raw})
	return s
}

// Close stops the server.
func (s *Server) Close() {
	s.Disconnect()
	s.http.Close()
}

// Name says what a user or a channel is called.
func (s *Server) Name(id, name string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.names[id] = name
}

// Pass moves the workspace's clock on. Otherwise it moves a few milliseconds with each thing that happens.
func (s *Server) Pass(d time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clock = s.clock.Add(d)
}

func (s *Server) stamp() string {
	s.clock = s.clock.Add(2 * time.Millisecond)
	return timestamp(s.clock)
}

func timestamp(t time.Time) string { return fmt.Sprintf("%d.%06d", t.Unix(), t.Nanosecond()/1000) }

func (s *Server) signal() {
	select {
	case s.Heard <- struct{}{}:
	default:
	}
}
