// Package web is the set-up pages and the dashboard. Pages are rendered here, by
// html/template, and work without their one script. No text from a user or an agent is ever markup.
package web

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"embed"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/dustin/go-humanize"

	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/datafile"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/secret"
	"colony.example/colony/internal/text/words"
	"colony.example/colony/internal/ui/report"
)

//go:embed templates static
var files embed.FS

const policy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; frame-ancestors 'none'; form-action "

// frame is what every page has around its content.
type frame struct {
	Title   string
	Section string // of the navigation
	Visitor *visitor
	Live    time.Duration // how often it brings itself up to date; zero for never
}

// How often a page is brought up to date: while work is under way, and while it only waits for GitHub or lists much.
const often, seldom = 2 * time.Second, 6 * time.Second

// page is what a template is given.
type page[T any] struct {
	frame
	Data T
}

// pages returns the template for a file in templates/. Each is parsed when it is first needed.
type pages func(name string) *template.Template

func newPages(secrets secret.Scanner, site string) pages {
	functions := template.FuncMap{
		// text is for whatever Colony did not write. Escaping is html/template's.
		"text":       func(s string) string { return markup.VisibleCharacters(secrets.Redact(s)) },
		"exact":      func(s string) string { return spellOut(secrets.Redact(s)) },
		"pieces":     pieces,
		"blocks":     blocks,
		"diff":       diffLines,
		"log":        logLines,
		"runs":       func(q report.Query) string { return runsAddress(q, site != "") },
		"once":       rand.Text,
		"spaced":     func(o backtest.Outcome) string { return strings.ReplaceAll(string(o), "-", " ") },
		"trend":      trendChart,
		"firstLine":  func(s string) string { return strings.SplitN(s, "\n", 2)[0] },
		"otherLines": func(s string) string { return strings.Join(strings.Split(s, "\n")[1:], "\n") },
		"cut":        func(limit int, s string) string { return markup.Cut(s, limit) },
		"ago":        ago,
		"instant":    func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"clock":      func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04:05 UTC") },
		"duration":   message.Duration,
		"cost":       message.Cost,
		"count":      words.Count,
		"comma":      func(n int) string { return humanize.Comma(int64(n)) },
		"inc":        func(i int) int { return i + 1 },
		"tone":       tone,
		"fates":      fateGroups,
		"timeline":   timeline,
		"days":       dayChart,
		"percent":    percent,
		"onGitHub":   func(r report.Row) string { return fmt.Sprintf("%s/%s/issues/%d", site, r.Repo, r.Number) },
		"site":       func() string { return site },
	}
	var parsed sync.Map
	return func(name string) *template.Template {
		known, ok := parsed.Load(name)
		if !ok {
			known = template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/layout.html",
				"templates/parts.html", "templates/figures.html", "templates/"+name+".html"))
			parsed.Store(name, known)
		}
		return known.(*template.Template)
	}
}

// runsAddress is empty on a page that stands alone.
func runsAddress(q report.Query, served bool) string {
	if !served {
		return ""
	}
	return strings.TrimSuffix("/runs?"+q.Encode(), "?")
}

// ago gives the date of whatever is older than a day, so that two such times can be told apart.
func ago(t time.Time) string {
	switch t = t.UTC(); {
	case time.Since(t) < 24*time.Hour:
		return humanize.Time(t)
	case t.Year() == time.Now().UTC().Year():
		return t.Format("2 Jan, 15:04")
	}
	return t.Format("2 Jan 2006")
}

// tone is the colour of a run's badge.
func tone(r report.Row) string {
	switch {
	case r.Failed || r.Outcome == pr.WasReverted:
		return "bad"
	case r.Result == run.AwaitsPerson || r.State == run.Waiting || (r.Result == run.Flawed && r.Outcome == pr.StillOpen):
		return "warn"
	case r.State == run.Running:
		return "busy"
	case r.State == run.Done && r.Outcome != pr.WasClosed:
		return "good"
	}
	return "idle"
}

// render writes nothing unless the whole page can be made.
func render[T any](w http.ResponseWriter, all pages, status int, name string, f frame, data T) error {
	var out bytes.Buffer
	if err := all(name).ExecuteTemplate(&out, "layout", page[T]{f, data}); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	_, _ = w.Write(out.Bytes()) // a browser that has gone away is no fault
	return nil
}

// notice is a page that only says something. As an error, it is the answer to the request.
type notice struct {
	Status                         int
	Title, Text, Link, Label, Hint string
	Typed                          string // in a form that came to nothing, to be copied
}

//go:embed notices.toml
var noticesFile string

var notices = datafile.Lazy[struct {
	NotFound, NoSuchMonth, Broken, Pending, Declined             notice
	TooLong, TooLarge, Empty, NoBacktest                         notice
	SignIn, Moved, NoSignIn, SignInFailed, StaleForm, GitHubDown notice
	NotSetUp, WrongToken, Restarted, SetupFailed, AlreadySetUp   notice
}](noticesFile)

func (m notice) Error() string { return m.Text }

// with replaces the text and the link, where they are given.
func (m notice) with(text, link string) notice {
	m.Text, m.Link = cmp.Or(text, m.Text), cmp.Or(link, m.Link)
	return m
}

func (m notice) show(w http.ResponseWriter, all pages, v *visitor) {
	if err := render(w, all, m.Status, "message", frame{Title: m.Title, Visitor: v}, m); err != nil {
		http.Error(w, m.Text, m.Status)
	}
}

// maxForm is well over what a form may say, so that a text which is too long can be handed back.
const maxForm, maxUpload = 2 << 20, 32 << 20

// guarded adds the static files and the headers that every page has, and refuses forms from other sites.
func guarded(routes *http.ServeMux) http.Handler {
	routes.HandleFunc("GET /static/{name}", func(w http.ResponseWriter, r *http.Request) {
		content, err := fs.ReadFile(files, path.Join("static", path.Base(r.PathValue("name"))))
		if err != nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Cache-Control", "no-cache")
		w.Header().Set("ETag", fmt.Sprintf(`"%.8x"`, sha256.Sum256(content)))
		http.ServeContent(w, r, r.PathValue("name"), time.Time{}, bytes.NewReader(content))
	})
	sameOrigin := http.NewCrossOriginProtection().Handler(routes)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy+"'self'")
		header.Set("X-Content-Type-Options", "nosniff")
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cache-Control", "no-store")
		limit := int64(maxForm)
		if r.URL.Path == "/backtests" {
			limit = maxUpload
		}
		r.Body = http.MaxBytesReader(w, r.Body, limit)
		sameOrigin.ServeHTTP(w, r)
	})
}

// localPath is the page to go back to, which must be one of this site's.
func localPath(wanted string) string {
	if !strings.HasPrefix(wanted, "/") || strings.HasPrefix(wanted, "//") || strings.ContainsAny(wanted, "\\\t\r\n") {
		return "/"
	}
	return wanted
}

func redirect(w http.ResponseWriter, r *http.Request, to string) error {
	http.Redirect(w, r, to, http.StatusSeeOther)
	return nil
}
