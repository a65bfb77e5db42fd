package web

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"golang.org/x/oauth2"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run/fault"
)

const (
	callbackPath = "/sign-in/finish"

	sessionCookie, signInCookie = "colony_session", "colony_sign_in"
	sessionLife, signInLife     = 8 * time.Hour, 10 * time.Minute // GitHub's token lasts no longer

	// accessLife is how long a page may rely on what GitHub last said of a person. A command asks again.
	accessLife = 30 * time.Second
)

// sealed is a cookie's content. It is sealed with a key that follows from the
// App's own, so any server can read it, and no person's token is ever stored.
// The database holds only the nonce of each sign-in that has not been ended.
type sealed struct {
	Secret  string // the person's token, or while signing in the PKCE verifier
	Nonce   string // that forms must repeat, or while signing in the OAuth state
	Back    string `json:",omitempty"`
	Expires time.Time
}

// visitor is someone who has signed in.
type visitor struct {
	github.Person
	CSRF  string
	scope store.Scope
	asked time.Time
}

type sessions struct {
	github.SignIn
	store        *store.Store
	url, setUpAt string
	log          *slog.Logger
	seal         cipher.AEAD

	mu    sync.Mutex
	known map[string]visitor // by nonce
}

func newSessions(config Config) *sessions {
	// None of these can fail with a key of this length.
	key, _ := hkdf.Key(sha256.New, config.SignIn.PrivateKey, nil, "colony cookies", 32)
	block, _ := aes.NewCipher(key)
	seal, _ := cipher.NewGCMWithRandomNonce(block)
	return &sessions{
		SignIn: config.SignIn, store: config.Requests.Store, url: config.URL, setUpAt: config.SetUpAt, log: config.Log,
		seal: seal, known: map[string]visitor{},
	}
}

// issue sets a cookie or, with no life, removes it.
func (s *sessions) issue(w http.ResponseWriter, name string, t sealed, life time.Duration) {
	t.Expires = time.Now().Add(life)
	plain, _ := json.Marshal(t) // strings and a time
	http.SetCookie(w, &http.Cookie{
		Name: name, Value: base64.RawURLEncoding.EncodeToString(s.seal.Seal(nil, nil, plain, []byte(name))),
		Expires: t.Expires,
		Path:    "/", HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(s.url, "https://"),
	})
}

func (s *sessions) ticket(r *http.Request, name string) (t sealed, ok bool) {
	cookie, err := r.Cookie(name)
	if err != nil {
		return t, false
	}
	sealed, _ := base64.RawURLEncoding.DecodeString(cookie.Value)
	plain, err := s.seal.Open(nil, nil, sealed, []byte(name))
	ok = err == nil && json.Unmarshal(plain, &t) == nil
	return t, ok && time.Now().Before(t.Expires)
}

// visitor is nil for someone who has not signed in. While GitHub is down it comes with an error, and can only sign out.
func (s *sessions) visitor(r *http.Request) (*visitor, error) {
	t, ok := s.ticket(r, sessionCookie)
	if !ok {
		return nil, nil
	}
	if open, err := s.store.HasSession(r.Context(), t.Nonce); !open {
		return nil, err
	}
	s.mu.Lock()
	maps.DeleteFunc(s.known, func(_ string, v visitor) bool { return time.Since(v.asked) > accessLife })
	v, known := s.known[t.Nonce]
	s.mu.Unlock()
	if known && r.Method != http.MethodPost {
		return &v, nil
	}
	v = visitor{CSRF: t.Nonce, asked: time.Now()}
	person, err := s.Person(r.Context(), t.Secret)
	s.mu.Lock()
	defer s.mu.Unlock()
	if delete(s.known, t.Nonce); errors.Is(err, github.ErrSignedOut) {
		return nil, nil
	} else if err != nil {
		return &v, notices().GitHubDown
	}
	v.Person, v.scope = person, store.Only(person.Writable...)
	s.known[t.Nonce] = v
	return &v, nil
}

// address is the one that GitHub sends a person back to. It follows a change of port on this machine,
// or on the host that set-up was reached at, where no proxy with TLS stands between.
func (s *sessions) address(r *http.Request) string {
	configured, _ := url.Parse(s.url) // the settings have been checked
	asked := &url.URL{Scheme: "http", Host: r.Host}
	sameHost := (isLoopback(s.url) && isLoopback(asked.String())) ||
		(s.url == s.setUpAt && configured.Hostname() == asked.Hostname() && asked.Port() != "")
	if sameHost && configured.Scheme == "http" && configured.Port() != asked.Port() {
		return asked.String()
	}
	return s.url
}

// hint says beforehand why GitHub might refuse, since it need not send back someone whom it does.
func (s *sessions) hint(r *http.Request) string {
	if address := s.address(r); s.setUpAt != "" && address != s.setUpAt {
		return fmt.Sprintf(notices().Moved.Text, s.setUpAt, address+callbackPath)
	}
	return notices().SignIn.Hint
}

func (s *sessions) begin(w http.ResponseWriter, r *http.Request) error {
	t := sealed{Secret: oauth2.GenerateVerifier(), Nonce: rand.Text(), Back: localPath(r.FormValue("back"))}
	s.issue(w, signInCookie, t, signInLife)
	return redirect(w, r, s.Page(s.address(r)+callbackPath, t.Nonce, t.Secret))
}

func (s *sessions) finish(w http.ResponseWriter, r *http.Request) error {
	failed := notices().SignInFailed.with("", s.address(r)+"/sign-in")
	failed.Hint = s.hint(r)
	begun, ok := s.ticket(r, signInCookie)
	if !ok || r.FormValue("state") != begun.Nonce || r.FormValue("code") == "" {
		if v, _ := s.visitor(r); v != nil { // they have gone back in their history
			return redirect(w, r, "/")
		}
		return failed
	}
	token, err := s.Finish(r.Context(), s.address(r)+callbackPath, r.FormValue("code"), begun.Secret)
	if refusal, ok := errors.AsType[fault.Refusal](err); ok {
		return failed.with(string(refusal), "")
	} else if err != nil {
		s.log.Warn("a sign-in failed", "error", err)
		return failed.with("GitHub did not finish the sign-in. Try again in a moment; the server's log has the cause.", "")
	}
	// The browser is about to lose the cookie with which it could end its last sign-in.
	if last, ok := s.ticket(r, sessionCookie); ok {
		err = s.store.EndSession(r.Context(), last.Nonce)
	}
	t := sealed{Secret: token, Nonce: rand.Text()}
	if err := errors.Join(err, s.store.StartSession(r.Context(), t.Nonce, time.Now().Add(sessionLife))); err != nil {
		return err
	}
	s.issue(w, signInCookie, sealed{}, 0)
	s.issue(w, sessionCookie, t, sessionLife)
	return redirect(w, r, begun.Back)
}

// signOut ends every copy of the cookie. It asks GitHub nothing.
func (s *sessions) signOut(w http.ResponseWriter, r *http.Request) error {
	if t, ok := s.ticket(r, sessionCookie); ok {
		if !repeats(r, t.Nonce) {
			return notices().StaleForm
		}
		if err := s.store.EndSession(r.Context(), t.Nonce); err != nil {
			return err
		}
		s.issue(w, sessionCookie, sealed{}, 0)
	}
	return redirect(w, r, "/")
}

// repeats reports whether a form has its sign-in's nonce.
func repeats(r *http.Request, nonce string) bool {
	return subtle.ConstantTimeCompare([]byte(r.PostFormValue("csrf")), []byte(nonce)) == 1
}

// invitation is the page for someone who has not signed in.
func (s *sessions) invitation(r *http.Request) notice {
	if s.ClientID == "" {
		return notices().NoSignIn
	}
	m := notices().SignIn.with("", s.address(r)+"/sign-in")
	if m.Hint = s.hint(r); r.Method == http.MethodGet {
		m.Link += "?back=" + url.QueryEscape(r.URL.RequestURI())
	}
	return m
}
