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
	"path"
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

var accountName = regexp.MustCompile(`^[\w-]{0,39}$`)

// NewApp is what set-up leaves.
type NewApp struct {
	github.Credentials
	GitHubURL    string `json:"github_url"`
	GitHubAPIURL string `json:"github_api_url"`
	PublicURL    string `json:"public_url"`
}

// Setup creates the App by GitHub's manifest flow, for whoever has its token. It does so once.
type Setup struct {
	Token     string
	GitHub    github.Config // the site that is offered first
	PublicURL string        // empty for a machine that GitHub cannot reach
	Store     func(NewApp) error
	GoLive    func(context.Context, NewApp) error
	Log       *slog.Logger

	pages   pages
	mu      sync.Mutex
	pending map[string]NewApp // by the state that GitHub will send back; nil once there is an App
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
	Action, Manifest string
	Permissions      github.Permissions
}

// Routes are all that a server has before it is set up.
func (s *Setup) Routes() *http.ServeMux {
	s.pages, s.pending = newPages(secret.Scanner{}, ""), map[string]NewApp{}
	routes, all := http.NewServeMux(), http.NewServeMux()
	for pattern, handle := range map[string]func(http.ResponseWriter, *http.Request) error{
		"GET /setup": s.ask, "POST /setup": s.handOver, "GET /setup/finish": s.finish,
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
	organisation := field("organisation")
	if strings.Contains(organisation, "/") { // its address was pasted
		organisation = path.Base(organisation)
	}
	return setupForm{
		Token: s.Token, Name: field("name"), Organisation: organisation, Site: cmp.Or(field("site"), s.GitHub.URL),
		Public: field("public") != "", Polls: s.PublicURL == "",
	}, nil
}

func (s *Setup) ask(w http.ResponseWriter, r *http.Request) error {
	form, err := s.form(r)
	if err != nil {
		return err
	}
	return render(w, s.pages, http.StatusOK, "setup", frame{Title: "Set up Colony"}, form)
}

func (s *Setup) handOver(w http.ResponseWriter, r *http.Request) error {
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
	manifest := manifestFor(app.PublicURL, &form).For(site)
	encoded, err := json.Marshal(manifest)
	if err != nil {
		return err
	}
	state, owner := rand.Text(), ""
	s.mu.Lock()
	if s.pending != nil {
		s.pending[state] = app
	}
	s.mu.Unlock()
	if form.Organisation != "" {
		owner = "/organizations/" + form.Organisation
	}
	w.Header().Set("Content-Security-Policy", policy+"*") // GitHub may pass the form on to its sign-in, wherever that is
	return render(w, s.pages, http.StatusOK, "handover", frame{Title: "Create the App"}, handover{
		setupForm: form, Action: app.GitHubURL + owner + "/settings/apps/new?state=" + state, Manifest: string(encoded),
		Permissions: manifest.Permissions,
	})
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
	app, expected := s.pending[state]
	if !expected {
		return notices().WrongToken
	}
	site := s.GitHub
	site.URL, site.APIURL = app.GitHubURL, app.GitHubAPIURL
	if app.AppID == 0 { // otherwise this is a reload, after a later step failed
		if app.Credentials, err = github.Convert(ctx, site, r.FormValue("code")); err != nil {
			return fmt.Errorf("%w; reload this page to try again", err)
		}
		s.pending[state] = app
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
	s.pending = nil
	return redirect(w, r, self.Page+"/installations/new")
}
