package slacksim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// Fault is a way for one call to go wrong.
type Fault int

// The faults.
const (
	Down        Fault = iota + 1 // 503
	RateLimited                  // 429, for an hour
	AnswerLost                   // the call takes effect, and the caller gets 504
	Revoked                      // the token is refused
)

type method struct {
	scope  string
	handle func(*Server, url.Values) answer
}

const openMethod = "apps.connections.open"

var methods = map[string]method{
	openMethod:              {"", (*Server).open},
	"auth.test":             {"", (*Server).identify},
	"users.info":            {"users:read", (*Server).user},
	"conversations.info":    {"channels:read", (*Server).channel},
	"conversations.replies": {"channels:history", (*Server).replies},
	"conversations.history": {"channels:history", (*Server).history},
	"reactions.get":         {"reactions:read", (*Server).reacted},
	"chat.postMessage":      {"chat:write", (*Server).post},
	"chat.update":           {"chat:write", (*Server).update},
}

// Fail makes the next calls of a method go wrong, one fault each.
func (s *Server) Fail(method string, faults ...Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults[method] = faults
}

// Calls counts the calls of a method so far.
func (s *Server) Calls(method string) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.calls[method]
}

func (s *Server) serveMethod(w http.ResponseWriter, r *http.Request) {
	name := r.PathValue("method")
	token := cmp.Or(r.FormValue("token"), strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
	s.mu.Lock()
	defer s.mu.Unlock()
	defer s.signal()
	s.calls[name]++
	var fault Fault
	if queued := s.faults[name]; len(queued) > 0 {
		fault, s.faults[name] = queued[0], queued[1:]
	}
	switch fault {
	case Down:
		w.WriteHeader(http.StatusServiceUnavailable)
	case RateLimited:
		w.Header().Set("Retry-After", "3600")
		w.WriteHeader(http.StatusTooManyRequests)
	case AnswerLost:
		s.call(name, token, r.Form)
		w.WriteHeader(http.StatusGatewayTimeout)
	case Revoked:
		reply(w, answer{Error: "token_revoked"})
	default:
		reply(w, s.call(name, token, r.Form))
	}
}

func (s *Server) call(name, token string, form url.Values) answer {
	wanted := s.BotToken
	if name == openMethod {
		wanted = s.AppToken
	}
	switch m, known := methods[name]; {
	case !known:
		return answer{Error: "unknown_method"}
	case token != wanted:
		return answer{Error: "invalid_auth"}
	case m.scope != "" && !slices.Contains(s.scopes, m.scope):
		return answer{Error: "missing_scope"}
	default:
		return m.handle(s, form)
	}
}

func reply(w http.ResponseWriter, a answer) {
	a.OK = a.Error == ""
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(a) // the caller may have gone
}
