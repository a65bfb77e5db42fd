package proof

import (
	"bytes"
	"slices"

	"github.com/aymanbagabas/go-udiff"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/text/collect"
)

const maxLinesRead = 5000

// A hunk is a run of lines that has replaced another.
type hunk struct {
	old        string
	start, end int // of the new lines, in bytes
}

func (h hunk) holds(t source.Token) bool { return h.start <= t.Start && t.Start < h.end && t.End > 0 }

func (f file) hunks() (all []hunk) {
	if len(f.Old) > maxSource || len(f.New) > maxSource {
		return nil
	}
	shift := 0
	for _, e := range udiff.Lines(string(f.Old), string(f.New)) {
		all = append(all, hunk{string(f.Old[e.Start:e.End]), e.Start + shift, e.Start + shift + len(e.New)})
		shift += len(e.New) - (e.End - e.Start)
	}
	return all
}

// A line is a new one of the product's.
type line struct {
	file file
	code source.Code // of the whole file
	at   int         // where in code it starts
	end  int
	hunk hunk
}

func (l line) tokens() source.Code { return l.code[l.at:l.end] }
func (l line) number() int         { return l.code[l.at].Line }

// quote shows the line as it was written.
func (l line) quote() string {
	rest := l.file.New[l.code[l.at].Start:]
	text, _, _ := bytes.Cut(collect.First(rest, source.MaxName), []byte("\n"))
	return source.Quote(string(text))
}

// andAfter is the line with the next few.
func (l line) andAfter(lines int) source.Code {
	end := l.end
	for end < len(l.code) && l.code[end].Line <= l.number()+lines {
		end++
	}
	return l.code[l.at:end]
}

// newLines lists those of the product that somebody wrote, but for comments and logging.
func (d *Diff) newLines() (all []line) {
	for _, f := range d.files {
		if !f.isProduct() || signs().Generated.Match(collect.First(f.New, 1<<10)) || len(all) > maxLinesRead {
			continue
		}
		code, hunks, h := f.new.Product, f.hunks(), 0
		if f.language.Reader == nil {
			code = f.tokens(f.new)
		}
		for i := 0; i < len(code); {
			l := line{file: f, code: code, at: i, end: i + 1}
			for l.end < len(code) && !code[l.end].NewLine {
				l.end++
			}
			for h < len(hunks)-1 && hunks[h].end <= code[i].Start {
				h++
			}
			if i = l.end; logs(l.tokens()) {
				i = max(i, code.ChainEnd(l.at))
			} else if h < len(hunks) && hunks[h].holds(code[l.at]) {
				l.hunk = hunks[h]
				all = append(all, l)
			}
		}
	}
	return collect.First(all, maxLinesRead)
}

func logs(statement source.Code) bool {
	if statement.Is(0, "if", "return") {
		return false
	}
	callee := collect.First(statement, 6)
	if open := slices.IndexFunc(callee, func(t source.Token) bool { return t.Is("(", "=", ":=") }); open >= 0 {
		callee = callee[:open]
	}
	return statement.Has("stderr", "Stderr", "STDERR") || !statement.Is(len(callee), "=", ":=") &&
		slices.ContainsFunc(callee, func(t source.Token) bool { return signs().Logging.MatchString(t.Text) })
}
