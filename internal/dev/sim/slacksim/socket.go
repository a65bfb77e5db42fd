package slacksim

import (
	"crypto/rand"
	"net/http"
	"slices"

	"github.com/gorilla/websocket"
)

type envelope struct {
	Type    string `json:"type"`
	ID      string `json:"envelope_id,omitempty"`
	Attempt int    `json:"retry_attempt"`
	Payload struct {
		Type  string `json:"type"`
		Event event  `json:"event"`
	} `json:"payload,omitzero"`

	acknowledged bool
}

type event struct {
	Message
	Type     string `json:"type"`
	EventTS  string `json:"event_ts"`
	Reaction string `json:"reaction,omitempty"`
	Item     *item  `json:"item,omitempty"`
}

type item struct {
	Type    string `json:"type"`
	Channel string `json:"channel"`
	TS      string `json:"ts"`
}

// Acknowledged reports whether the app has acknowledged every event.
func (s *Server) Acknowledged() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return !slices.ContainsFunc(s.envelopes, func(e *envelope) bool { return !e.acknowledged })
}

// Retry sends every event again, as if no acknowledgement had arrived.
func (s *Server) Retry() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.envelopes {
		e.ID, e.acknowledged = rand.Text(), false
		e.Attempt++
		s.send(e)
	}
}

// GiveUp drops the events that have not been acknowledged, as Slack does after a few minutes.
func (s *Server) GiveUp() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.envelopes = slices.DeleteFunc(s.envelopes, func(e *envelope) bool { return !e.acknowledged })
}

// Disconnect drops the app's connection. Events wait for the next one.
func (s *Server) Disconnect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.socket != nil {
		s.socket.Close()
		s.socket = nil
	}
}

func (s *Server) emit(happened event) {
	e := &envelope{Type: "events_api", ID: rand.Text()}
	e.Payload.Type, e.Payload.Event = "event_callback", happened
	s.envelopes = append(s.envelopes, e)
	s.send(e)
}

func (s *Server) send(e *envelope) {
	if s.socket != nil {
		_ = s.socket.WriteJSON(e) // what is lost is never acknowledged, and so is sent again
	}
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	upgrader := websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}
	socket, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return
	}
	defer socket.Close()
	s.greet(socket)
	for {
		var answer envelope
		if socket.ReadJSON(&answer) != nil {
			return
		}
		s.acknowledge(answer.ID)
		s.signal()
	}
}

func (s *Server) greet(socket *websocket.Conn) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.socket = socket
	s.send(&envelope{Type: "hello"})
	for _, e := range s.envelopes {
		if !e.acknowledged {
			s.send(e)
		}
	}
}

func (s *Server) acknowledge(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range s.envelopes {
		e.acknowledged = e.acknowledged || e.ID == id
	}
}
