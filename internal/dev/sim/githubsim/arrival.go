package githubsim

import (
	"net/http"
	"strings"
	"time"
)

// GitPush is the name that a [WriteHook] gets for a push.
const GitPush = "git/push"

// An arrival is what is known of a request before it is answered.
type arrival struct {
	request  *http.Request
	time     time.Time
	api, git bool
	token    *token // nil unless it is an installation's
	write    string // its name, if the App means to write
}

func (s *Server) arrive(r *http.Request, body []byte, operation string) arrival {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := r.URL.Path
	a := arrival{request: r, time: time.Now(), api: strings.HasPrefix(path, "/api/"), git: gitPath.MatchString(path)}
	t := s.tokens[secretOf(r)]
	if t == nil || t.installation == nil {
		return a
	}
	a.token = t
	switch {
	case a.git && strings.HasSuffix(path, receivePack):
		if updates, _ := parsePush(body); len(updates) > 0 { // Ahead of a large push, git sends an empty one.
			a.write = GitPush
		}
	case path == graphQLPath && !isMutation(operation):
	case r.Method != http.MethodGet:
		a.write = operation
	}
	return a
}

func (a arrival) installationID() int64 {
	if a.token == nil {
		return 0
	}
	return a.token.installation.id
}
