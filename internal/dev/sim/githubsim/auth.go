package githubsim

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/golang-jwt/jwt/v4"
)

// Permissions maps GitHub's permission names to "read" or "write".
type Permissions map[string]string

const (
	read  = "read"
	write = "write"
)

func (p Permissions) allow(name, level string) bool {
	return p[name] == write || p[name] == read && level == read
}

func (p Permissions) without(names []string) Permissions {
	rest := maps.Clone(p)
	maps.DeleteFunc(rest, func(name, _ string) bool { return slices.Contains(names, name) })
	return rest
}

// appKey is shared by all servers, because making one takes longer than most tests.
var appKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

func encodeKey(key *rsa.PrivateKey) []byte {
	return pem.EncodeToMemory(&pem.Block{Type: "RSA PRIVATE KEY", Bytes: x509.MarshalPKCS1PrivateKey(key)})
}

// visibleRepo does not tell a repository out of scope from a missing one.
func (s *Server) visibleRepo(t *token, owner, name string) (*Repo, error) {
	r, err := s.repoNamed(owner, name)
	if err != nil || !t.covers(r) {
		return nil, errNotFound
	}
	return r, nil
}

// A guard checks the credentials of a call.
type guard func(*call) error

func anyone(*call) error { return nil }

// appJWT admits the App itself.
func appJWT(c *call) error {
	signed, isBearer := strings.CutPrefix(c.request.Header.Get("Authorization"), "Bearer ")
	var claims jwt.RegisteredClaims
	_, err := jwt.ParseWithClaims(signed, &claims, publicKey, jwt.WithValidMethods([]string{"RS256"}))
	switch {
	case !isBearer || err != nil:
		return refuse(http.StatusUnauthorized, "A JSON web token could not be decoded")
	case claims.Issuer != strconv.FormatInt(c.server.AppID, 10):
		return refuse(http.StatusUnauthorized, "'Issuer' claim ('iss') does not name this App")
	case claims.ExpiresAt == nil || time.Until(claims.ExpiresAt.Time) > 10*time.Minute:
		return refuse(http.StatusUnauthorized, "'Expiration time' claim ('exp') is too far in the future")
	}
	return nil
}

func publicKey(*jwt.Token) (any, error) {
	key, err := appKey()
	if err != nil {
		return nil, err
	}
	return &key.PublicKey, nil
}

// secretOf returns the token of a request to the API or to git, or "".
func secretOf(r *http.Request) string {
	scheme, secret, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "token") && !strings.EqualFold(scheme, "bearer") {
		_, secret, _ = r.BasicAuth()
	}
	return secret
}

// anyToken admits every installation and person.
func anyToken(c *call) (err error) {
	secret := secretOf(c.request)
	if _, _, isBasic := c.request.BasicAuth(); isBasic || secret == "" {
		return refuse(http.StatusUnauthorized, "Requires authentication")
	}
	c.token, err = c.server.liveToken(secret)
	return err
}

// needs admits a token that covers the call's repository and holds one of the
// named permissions at that level.
func needs(level string, names ...string) guard {
	return func(c *call) (err error) {
		if err := anyToken(c); err != nil {
			return err
		}
		if c.repo, err = c.server.visibleRepo(c.token, c.params["owner"], c.params["repo"]); err != nil {
			return err
		}
		if err := c.checkName(c.repo); err != nil {
			return err
		}
		if !slices.ContainsFunc(names, func(name string) bool { return c.token.allows(c.repo, name, level) }) {
			accepted := each(names, func(name string) string { return name + "=" + level })
			r := c.token.notAccessible()
			r.header = http.Header{"X-Accepted-GitHub-Permissions": {strings.Join(accepted, "; ")}}
			return r
		}
		if level == write && c.repo.archived {
			return refuse(http.StatusForbidden, "Repository was archived so is read-only.")
		}
		return nil
	}
}

func (t *token) notAccessible() *refusal {
	if t.installation == nil && !t.viaApp {
		return refuse(http.StatusForbidden, "Resource not accessible by personal access token")
	}
	return refuse(http.StatusForbidden, "Resource not accessible by integration")
}
