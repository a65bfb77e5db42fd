package web

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/text/secret"
)

// HookPath is where GitHub sends webhooks.
const HookPath = "/api/github/hook"

// nowhere is the webhook of an App that polls.
// GitHub wants an address even for one that is off, and this one can never exist.
const nowhere = "https://colony.invalid"

var (
	accountName      = regexp.MustCompile(`^[\w-]{0,39}$`)
	organisationPage = regexp.MustCompile(
		`^(?:\w+://[^/]+/|[^/]*[.:][^/]*/)?(?:(?:orgs|organizations)/)?([\w-]+)(?:[/?#].*)?$`)
)

// NewApp is what set-up leaves.
type NewApp struct {
	github.Credentials
	GitHubURL    string `json:"github_url"`
	GitHubAPIURL string `json:"github_api_url"`
	PublicURL    string `json:"public_url"`
	Form         string `json:"form,omitempty"` // on GitHub, that creates it
}

// Handovers are the Apps that a person has been sent to GitHub to create, by the state that GitHub will send back.
type Handovers map[string]NewApp

// Setup creates the App by GitHub's manifest flow, for whoever has its token. It does so once.
type Setup struct {
	Token     string
	GitHub    github.Config // the site that is offered first
	PublicURL string        // empty for a machine that GitHub cannot reach
	Pending   Handovers     // from before a restart too; nil once there is an App
	Remember  func(Handovers) error
	Store     func(NewApp) error
	GoLive    func(context.Context, NewApp) error
	Log       *slog.Logger

	pages pages
	mu    sync.Mutex
}

// setupForm is the first page, and what is typed into it.
type setupForm struct {
	Token, Name, Organisation, Site string
	Public, Polls                   bool
	Problem                         string
}

// handover is the second page, whose form goes to GitHub.
type handover struct {
	setupForm
	TypedName, State, Manifest string
	Permissions                github.Permissions
}

// Routes are all that a server has before it is set up.
func (s *Setup) Routes() *http.ServeMux {
	s.pages = newPages(secret.Scanner{}, "")
	routes, all := http.NewServeMux(), http.NewServeMux()
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /setup": s.ask, "POST /setup": s.review, "POST /setup/create": s.handOver, "GET /setup/finish": s.finish,
		"/": func(http.ResponseWriter, *http.Request) error { return notices().NotSetUp },
	} {
		routes.HandleFunc(pattern, func(w http.ResponseWriter, r *http.Request) {
			err := handle(w, r)
			if m, ok := errors.AsType[notice](err); ok {
				m.show(w, s.pages, nil)
			} else if err != nil {
				s.Log.Error("setting up", "error", err)
				notices().SetupFailed.with(err.Error(), "").show(w, s.pages, nil)
			}
		})
	}
	all.Handle("/", guarded(routes))
	return all
}

func (s *Setup) form(r *http.Request) (setupForm, error) {
	if subtle.ConstantTimeCompare([]byte(r.FormValue("token")), []byte(s.Token)) != 1 {
		return setupForm{}, notices().WrongToken
	}
	field := func(name string) string { return strings.Trim(r.FormValue(name), " \t@/") }
	return setupForm{
		Token: s.Token, Name: field("name"), Organisation: organisationIn(field("organisation")),
		Site:   cmp.Or(field("site"), s.GitHub.URL),
		Public: field("public") != "", Polls: s.PublicURL == "",
	}, nil
}

// organisationIn also takes the address of any of an organisation's pages, or a repository's full name.
func organisationIn(typed string) string {
	if match := organisationPage.FindStringSubmatch(typed); match != nil {
		return match[1]
	}
	return typed
}

func (s *Setup) ask(w http.ResponseWriter, r *http.Request) error {
	form, err := s.form(r)
	if err != nil {
		return err
	}
	return render(w, s.pages, http.StatusOK, "setup", frame{Title: "Set up Colony"}, form)
}

// review shows what will be created.
func (s *Setup) review(w http.ResponseWriter, r *http.Request) error {
	form, err := s.form(r)
	if err != nil {
		return err
	}
	site, problem := form.check()
	if form.Problem = problem; problem != "" {
		return render(w, s.pages, http.StatusBadRequest, "setup", frame{Title: "Set up Colony"}, form)
	}
	app := NewApp{
		GitHubURL: site.String(), GitHubAPIURL: github.APIURL(site),
		PublicURL: cmp.Or(s.PublicURL, r.Header.Get("Origin"), "http://"+r.Host),
	}
	if app.GitHubURL == s.GitHub.URL {
		app.GitHubAPIURL = s.GitHub.APIURL
	}
	form.Site, form.Polls = app.GitHubURL, form.Polls || (isLoopback(app.PublicURL) && !isLoopback(app.GitHubURL))
	typedName := form.Name
	manifest := manifestFor(app.PublicURL, &form).For(site)
	encoded, err := json.Marshal(manifest)
	if err != nil {
		return err
	}
	state := rand.Text()
	if app.Form = app.GitHubURL; form.Organisation != "" {
		app.Form += "/organizations/" + form.Organisation
	}
	app.Form += "/settings/apps/new?state=" + state
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Pending == nil {
		return notices().AlreadySetUp
	}
	s.Pending[state] = app
	if err := s.Remember(s.Pending); err != nil {
		return err
	}
	w.Header().Set("Content-Security-Policy", policy+"*") // GitHub may pass the form on to its sign-in, wherever that is
	return render(w, s.pages, http.StatusOK, "handover", frame{Title: "Create the App"},
		handover{form, typedName, state, string(encoded), manifest.Permissions})
}

// handOver has the browser send its form on to GitHub, unless the page is from before a restart:
// the App would then be made for settings that the server no longer has.
func (s *Setup) handOver(w http.ResponseWriter, r *http.Request) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	app, known := s.Pending[r.URL.Query().Get("state")]
	if _, err := s.form(r); err != nil || !known {
		return notices().Restarted
	}
	http.Redirect(w, r, app.Form, http.StatusTemporaryRedirect)
	return nil
}

func (f setupForm) check() (site *url.URL, problem string) {
	address := f.Site
	if !strings.Contains(address, "://") {
		address = "https://" + address
	}
	site, err := url.Parse(strings.ToLower(address))
	switch {
	case err != nil || site.Host == "" || (site.Scheme != "https" && site.Scheme != "http"):
		return nil, "GitHub's address must look like https://github.example.com."
	case !accountName.MatchString(f.Organisation):
		return nil, "Give the organisation's name as it stands in its address, such as acme."
	case len([]rune(f.Name)) > 34:
		return nil, "GitHub allows an App's name 34 characters."
	}
	return &url.URL{Scheme: site.Scheme, Host: strings.TrimPrefix(site.Host, "www.")}, ""
}

func isLoopback(address string) bool {
	parsed, err := url.Parse(address)
	if err != nil {
		return false
	}
	ip, _ := netip.ParseAddr(parsed.Hostname())
	return ip.IsLoopback() || parsed.Hostname() == "localhost"
}

func manifestFor(address string, form *setupForm) github.Manifest {
	m := github.AppManifest()
	if form.Name == "" { // names are unique across GitHub
		if form.Name = fmt.Sprintf("%.34s", m.Name+" for "+form.Organisation); form.Organisation == "" {
			form.Name = m.Name + " " + rand.Text()[:6]
		}
	}
	m.Name, m.Public, m.URL, m.CallbackURLs = form.Name, form.Public, address, []string{address + callbackPath}
	m.RedirectURL, m.SetupURL = address+"/setup/finish", address+"/repos"
	if m.Hook = (&github.Hook{URL: address + HookPath, Active: true}); form.Polls {
		m.Hook = &github.Hook{URL: nowhere + HookPath}
	}
	return m
}

// finish takes the credentials, goes live, and leads on to installing.
func (s *Setup) finish(w http.ResponseWriter, r *http.Request) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, state := context.WithoutCancel(r.Context()), r.FormValue("state")
	app, expected := s.Pending[state]
	if !expected {
		return notices().WrongToken
	}
	site := s.GitHub
	site.URL, site.APIURL = app.GitHubURL, app.GitHubAPIURL
	if app.AppID == 0 { // otherwise this is a reload, after a later step failed
		if app.Credentials, err = github.Convert(ctx, site, r.FormValue("code")); err != nil {
			return fmt.Errorf("%w; reload this page to try again", err)
		}
		app.Form = ""
		s.Pending[state] = app
	}
	if err := s.Store(app); err != nil {
		return fmt.Errorf("storing the App's credentials: %w; fix that, and reload this page", err)
	}
	site.AppID, site.PrivateKey = app.AppID, []byte(app.PrivateKey)
	created, err := github.NewApp(site)
	if err != nil {
		return err
	}
	self, err := created.Identity(ctx)
	if err == nil {
		err = s.GoLive(ctx, app)
	}
	if err != nil {
		return fmt.Errorf("the App is created and stored, but %w; reload this page to try again", err)
	}
	if s.Pending = nil; s.Remember(nil) != nil {
		s.Log.Warn("set-up's own file could not be removed from the data folder")
	}
	return redirect(w, r, self.Page+"/installations/new")
}
