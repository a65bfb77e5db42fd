package message

import (
	"embed"
	"fmt"
	"regexp"
	"strings"
	"text/template"
	"time"

	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/words"
)

// maxBody is under GitHub's least limit, 65,535 bytes, with room for a marker.
const maxBody = 65_000

//go:embed templates/*.tmpl
var templateFiles embed.FS

var icons = map[evidence.CheckStatus]string{
	evidence.CheckPassed: "✅", evidence.CheckSkipped: "⏭️", evidence.CheckDoubt: "⚠️", evidence.CheckFailed: "❌",
}

// Every value that Colony did not write passes through one of the functions
// that textFuncs names. They need a Renderer, so they are bound at each use.
var templates = template.Must(template.New("").Funcs(textFuncs(markup.Text{}, 1)).Funcs(template.FuncMap{
	"join":      func(list []string) string { return strings.Join(list, ", ") },
	"short":     func(sha string) string { return sha[:min(len(sha), 7)] },
	"count":     words.Count,
	"icon":      func(s evidence.CheckStatus) string { return icons[s] },
	"inc":       func(i int) int { return i + 1 },
	"minus":     func(a, b int) int { return a - b },
	"gates":     gateSummary,
	"duration":  Duration,
	"cost":      Cost,
	"cacheHits": CacheHits,
	"clock":     func(t time.Time) string { return t.UTC().Format("15:04 MST") },
	"commands":  command.Usage,
	"headline":  Headline,
	"again":     command.Again,
}).ParseFS(templateFiles, "templates/*.tmpl"))

// textFuncs gives each kind of text a limit in bytes, divided by shrink.
func textFuncs(text markup.Text, shrink int) template.FuncMap {
	return template.FuncMap{
		"prose":  func(limit int, s string) string { return text.Prose(s, limit/shrink) },
		"line":   func(limit int, s string) string { return text.Line(s, limit/shrink) },
		"fenced": func(limit int, language, s string) string { return text.Block(s, language, limit/shrink) },
		// What a person will apply or approve must be whole and exact. Its length is bounded where it is made.
		"verbatim": func(language, s string) string {
			return markup.Fence(strings.TrimSuffix(text.Secrets.Redact(s), "\n"), language)
		},
		"code": func(s string) string { return text.Code(s, max(400/shrink, 60)) },
	}
}

// Templates leave blank lines where they had nothing to say.
var blankLines = regexp.MustCompile(`\n{3,}`)

func (r Renderer) render(name string, data any) string { return r.fit(name, data, maxBody) }

// fit keeps a page within a size by shortening all its texts alike, so that its structure survives.
func (r Renderer) fit(name string, data any, size int) string {
	var page string
	for shrink := 1; shrink == 1 || (len(page) > size && shrink <= 256); shrink *= 2 {
		var out strings.Builder
		err := template.Must(templates.Clone()).Funcs(textFuncs(r.Text, shrink)).ExecuteTemplate(&out, name, data)
		if err != nil {
			panic(fmt.Sprintf("rendering %s: %v", name, err)) // the templates are Colony's own
		}
		page = strings.TrimSpace(blankLines.ReplaceAllString(out.String(), "\n\n"))
	}
	return markup.Cut(page, size)
}

// Duration writes a length of time in at most two units.
func Duration(d time.Duration) string {
	const day = 24 * time.Hour
	switch {
	case d < time.Second:
		return fmt.Sprintf("%.1fs", d.Seconds())
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm %02ds", d/time.Minute, d%time.Minute/time.Second)
	case d < 2*day:
		return fmt.Sprintf("%dh %02dm", d/time.Hour, d%time.Hour/time.Minute)
	}
	return fmt.Sprintf("%dd %02dh", d/day, d%day/time.Hour)
}

// Cost writes an amount, and says so if it is not the gateway's own reading.
func Cost(s run.Spend) string {
	if s.Reported {
		return s.Cost.String() + " by the agent's own report"
	}
	if s.Estimated {
		return "at most " + s.Cost.String()
	}
	return s.Cost.String()
}

// CacheHits writes the share of prompt tokens that came from the provider's cache, or nothing if none were counted.
func CacheHits(s run.Spend) string {
	if s.Sent == 0 {
		return ""
	}
	return fmt.Sprintf("%d%%", 100*s.Cached/s.Sent)
}
