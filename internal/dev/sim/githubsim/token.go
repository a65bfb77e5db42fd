package githubsim

import (
	"crypto/rand"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
)

// A token is an installation's, or a person's.
type token struct {
	login        string        // who acts with it
	installation *installation // nil for a person's
	viaApp       bool          // a person's, from signing in to the App
	repos        []*Repo       // nil for all of the installation's
	permissions  Permissions
	expires      time.Time
}

func (t *token) covers(r *Repo) bool {
	if t.installation == nil {
		return !r.deleted && r.canRead(t.login) && (!t.viaApp || r.InstallationID != 0)
	}
	return r.InstallationID == t.installation.id && (t.repos == nil || slices.Contains(t.repos, r))
}

// allows holds a person to their role as well.
func (t *token) allows(r *Repo, permission, level string) bool {
	return t.permissions.allow(permission, level) && (level == read || r.canWrite(t.login))
}

// PersonalToken returns a token with which login does what their role allows.
func (s *Server) PersonalToken(login string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	secret := "ghp_" + rand.Text() + rand.Text()[:10]
	s.tokens[secret] = &token{login: login, expires: s.now().AddDate(1, 0, 0), permissions: Permissions{
		"metadata": read, "statuses": read, "checks": read, // Only Apps write checks.
		"contents": write, "workflows": write, "issues": write, "pull_requests": write, "actions": write,
	}}
	return secret
}

// RevokeTokens ends a person's tokens, both personal and from signing in.
func (s *Server) RevokeTokens(login string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.tokens, func(_ string, t *token) bool { return strings.EqualFold(t.login, login) })
}

// ExpireTokens ends every installation token minted so far. Their holders, who
// were promised an hour, find out from a 401.
func (s *Server) ExpireTokens() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, t := range s.tokens {
		if t.installation != nil {
			t.expires = time.Time{}
		}
	}
}

func (s *Server) liveToken(secret string) (*token, error) {
	switch t := s.tokens[secret]; {
	case t == nil || s.now().After(t.expires):
		return nil, refuse(http.StatusUnauthorized, "Bad credentials")
	case t.installation != nil && t.installation.suspended != nil:
		return nil, errSuspended
	default:
		return t, nil
	}
}
