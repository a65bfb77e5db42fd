package web

import (
	"context"
	"errors"
	"log/slog"
	"net/http"
	"strconv"

	"colony.example/colony/internal/engine/intake"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/text/secret"
	"colony.example/colony/internal/ui/report"
)

// Config is what the dashboard needs.
type Config struct {
	URL      string // at which people open it
	SetUpAt  string // the address that the App was created for, if set-up created it
	Requests intake.Requests
	SignIn   github.SignIn
	Secrets  secret.Scanner
	Log      *slog.Logger
}

type dashboard struct {
	Config
	sessions *sessions
	pages    pages
}

// visit is one request from someone who has signed in. Its Reader sees only their repositories.
type visit struct {
	*dashboard
	report.Reader
	*visitor
	w   http.ResponseWriter
	r   *http.Request
	ctx context.Context // the request's
}

// NewDashboard returns all of its pages.
func NewDashboard(config Config) http.Handler {
	d := &dashboard{Config: config, pages: newPages(config.Secrets, config.SignIn.URL)}
	d.sessions = newSessions(config)
	routes := http.NewServeMux()
	routes.Handle("GET /sign-in", d.open(d.sessions.begin))
	routes.Handle("GET "+callbackPath, d.open(d.sessions.finish))
	routes.Handle("POST /sign-out", d.open(d.sessions.signOut))
	routes.Handle("/setup", d.open(alreadySetUp))
	routes.Handle("/setup/", d.open(alreadySetUp))
	for pattern, handle := range map[string]func(visit) error{
		"GET /{$}":                    visit.overview,
		"GET /runs":                   visit.runs,
		"GET /runs/{id}":              visit.run,
		"POST /runs/{id}":             visit.run, // back from the page that asks before cancelling
		"GET /runs/{id}/calls/{call}": visit.call,
		"GET /runs/{id}/files/{name}": visit.file,
		"POST /runs/{id}/{verb}":      visit.command,
		"GET /repos":                  visit.repos,
		"GET /repos/{id}":             visit.repo,
		"POST /repos/check":           visit.check,
		"POST /new":                   visit.startTask,
		"POST /repos/{id}/forget":     visit.forget,
		"GET /new":                    visit.newTask,
		"GET /backtests":              visit.backtests,
		"POST /backtests":             visit.addBacktest,
		"GET /backtests/{id}/{key}":   visit.backtest,
		"GET /ledger":                 visit.ledger,
		"GET /ledger.csv":             visit.ledgerCSV,
		"/":                           func(visit) error { return notices().NotFound },
	} {
		routes.Handle(pattern, d.signedIn(handle))
	}
	return guarded(routes)
}

func alreadySetUp(http.ResponseWriter, *http.Request) error { return notices().AlreadySetUp }

func (d *dashboard) open(handle func(http.ResponseWriter, *http.Request) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { d.explain(w, r, nil, handle(w, r)) })
}

func (d *dashboard) signedIn(handle func(visit) error) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		v, err := d.sessions.visitor(r)
		switch {
		case err != nil:
		case v == nil:
			err = d.sessions.invitation(r)
		case r.Method == http.MethodPost && errors.As(readForm(r), new(*http.MaxBytesError)):
			err = notices().TooLarge
		case r.Method == http.MethodPost && !repeats(r, v.CSRF):
			err = notices().StaleForm
		default:
			err = handle(visit{d, report.Reader{Store: d.Requests.Store, Scope: v.scope}, v, w, r, r.Context()})
		}
		d.explain(w, r, v, err)
	})
}

func (d *dashboard) explain(w http.ResponseWriter, r *http.Request, v *visitor, err error) {
	m, worded := errors.AsType[notice](err)
	switch {
	case err == nil || r.Context().Err() != nil:
		return
	case errors.Is(err, store.ErrNoRun):
		m = notices().NotFound
	case !worded:
		d.Log.Error("showing a page", "path", r.URL.Path, "error", err)
		m = notices().Broken
	}
	if r.Method == http.MethodPost && m.Status != http.StatusAccepted && r.ParseForm() == nil {
		m.Typed = r.PostForm.Get("text")
	}
	m.show(w, d.pages, v)
}

func readForm(r *http.Request) error {
	return errors.Join(r.ParseForm(), r.ParseMultipartForm(maxUpload))
}

func show[T any](v visit, name string, f frame, data T) error {
	f.Visitor = v.visitor
	return render(v.w, v.pages, http.StatusOK, name, f, data)
}

// number is zero, which nothing has for its ID, unless the text is one.
func number(text string) int64 {
	n, _ := strconv.ParseInt(text, 10, 64)
	return n
}
