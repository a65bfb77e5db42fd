// Package web is the set-up pages and the dashboard. Pages are rendered here, by
// html/template, and work without their one script. No text from a user or an agent is ever markup.
package web

import (
	"bytes"
	"cmp"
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
	Live    bool // it reloads itself
}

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
		"text":     func(s string) string { return markup.VisibleCharacters(secrets.Redact(s)) },
		"exact":    func(s string) string { return spellOut(secrets.Redact(s)) },
		"pieces":   pieces,
		"cut":      func(limit int, s string) string { return markup.Cut(s, limit) },
		"ago":      humanize.Time,
		"instant":  func(t time.Time) string { return t.UTC().Format(time.RFC3339) },
		"clock":    func(t time.Time) string { return t.UTC().Format("2 Jan 2006, 15:04:05 UTC") },
		"duration": message.Duration,
		"cost":     message.Cost,
		"count":    words.Count,
		"comma":    func(n int) string { return humanize.Comma(int64(n)) },
		"inc":      func(i int) int { return i + 1 },
		"tone":     tone,
		"fates":    fateGroups,
		"timeline": timeline,
		"days":     dayChart,
		"percent":  percent,
		"onGitHub": func(r report.Row) string { return fmt.Sprintf("%s/%s/issues/%d", site, r.Repo, r.Number) },
		"site":     func() string { return site },
	}
	var parsed sync.Map
	return func(name string) *template.Template {
		known, ok := parsed.Load(name)
		if !ok {
			known = template.Must(template.New("").Funcs(functions).ParseFS(files, "templates/layout.html",
				"templates/parts.html", "templates/"+name+".html"))
			parsed.Store(name, known)
		}
		return known.(*template.Template)
	}
}

// tone is the colour of a run's badge.
func tone(r report.Row) string {
	switch {
	case r.Failed || r.Outcome == pr.WasReverted:
		return "bad"
	case r.State == run.Blocked || r.State == run.Paused || r.State == run.Waiting:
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
}

//go:embed notices.toml
var noticesFile string

var notices = datafile.Lazy[struct {
	NotFound, NoSuchMonth, Broken, Pending, Declined      notice
	SignIn, NoSignIn, SignInFailed, StaleForm, GitHubDown notice
	NotSetUp, WrongToken, SetupFailed, AlreadySetUp       notice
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
		r.Body = http.MaxBytesReader(w, r.Body, 64<<10)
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
