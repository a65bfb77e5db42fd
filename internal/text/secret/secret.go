// Package secret finds credentials in text: the server's own, by value, and
// other people's, by their shape.
package secret

import (
	_ "embed"
	"encoding/base64"
	"encoding/hex"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/datafile"
)

// Mask stands where a secret was.
const Mask = "(redacted)"

// A shorter value, such as the placeholder key of a local model server, would match ordinary words.
const minLength = 12

//go:embed shapes.toml
var shapesFile string

type shape struct {
	Name    string
	Pattern *regexp.Regexp
}

var known = datafile.Lazy[struct{ Shapes []shape }](shapesFile)

// Scanner finds secrets. The zero Scanner knows only the shapes.
type Scanner struct {
	own []string
}

// NewScanner also looks for the given values, plain and in their common encodings.
func NewScanner(values ...string) Scanner {
	var own []string
	for _, value := range values {
		// Line by line, so that a key file is found however it is indented or quoted.
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= minLength && !strings.HasPrefix(line, "-----") {
				own = append(own, encodings(line)...)
			}
		}
	}
	return Scanner{collect.Unique(own)}
}

// Match is one secret in a text.
type Match struct {
	Kind  string // "a GitHub token"
	Value string
	Line  int
}

// Find lists the secrets in a text, in order.
func (s Scanner) Find(text string) []Match {
	var matches []Match
	line, counted := 1, 0
	for _, found := range s.spans(text) {
		line, counted = line+strings.Count(text[counted:found.start], "\n"), found.start
		matches = append(matches, Match{Kind: found.kind, Value: text[found.start:found.end], Line: line})
	}
	return matches
}

// Redact masks the secrets in a text.
func (s Scanner) Redact(text string) string {
	var redacted strings.Builder
	done := 0
	for _, found := range s.spans(text) {
		redacted.WriteString(text[done:found.start] + Mask)
		done = found.end
	}
	return redacted.String() + text[done:]
}

type span struct {
	kind       string
	start, end int
}

// spans joins secrets that overlap: masking one first would hide the other, and leave the rest of it.
func (s Scanner) spans(text string) []span {
	all := append(s.ownSpans(text), shapedSpans(text)...)
	slices.SortStableFunc(all, func(a, b span) int { return a.start - b.start })
	var joined []span
	for _, next := range all {
		if last := len(joined) - 1; last >= 0 && next.start < joined[last].end {
			joined[last].end = max(joined[last].end, next.end)
		} else {
			joined = append(joined, next)
		}
	}
	return joined
}

func (s Scanner) ownSpans(text string) (spans []span) {
	for _, value := range s.own {
		for end := 0; ; {
			skipped := strings.Index(text[end:], value)
			if skipped < 0 {
				break
			}
			end += skipped + len(value)
			spans = append(spans, span{"one of this server's credentials", end - len(value), end})
		}
	}
	return spans
}

func shapedSpans(text string) (spans []span) {
	for _, shape := range known().Shapes {
		for _, at := range shape.Pattern.FindAllStringIndex(text, -1) {
			if !isLookalike(text[:at[0]], text[at[0]:at[1]]) {
				spans = append(spans, span{shape.Name, at[0], at[1]})
			}
		}
	}
	return spans
}

// isLookalike recognises a documented example, and the end of a lower-case name such as task-<digest>.
func isLookalike(before, value string) bool {
	midWord := before != "" && unicode.IsLetter(rune(before[len(before)-1]))
	return strings.HasSuffix(value, "EXAMPLE") || (midWord && value == strings.ToLower(value))
}

// encodings lists the forms in which a value turns up in logs, addresses and headers.
func encodings(value string) []string {
	quoted, inHex := strconv.Quote(value), hex.EncodeToString([]byte(value))
	forms := []string{value, quoted[1 : len(quoted)-1], url.QueryEscape(value), inHex, strings.ToUpper(inHex)}
	// Base64 takes three bytes at a time, and a value can start at any of the three.
	for skip := range 3 {
		rest := []byte(value[skip:])
		whole := rest[:len(rest)/3*3]
		forms = append(forms, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
	}
	return forms
}
