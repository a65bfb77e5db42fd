// Package secret finds credentials in text: the server's own, by value, and
// other people's, by their shape.
package secret

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// Mask stands where a secret was.
const Mask = "(redacted)"

// A shorter value, such as the placeholder key of a local model server, would match ordinary words.
const minLength = 12

type shape struct {
	name    string
	pattern *regexp.Regexp
}

// Only shapes with a fixed prefix are listed: a guess by entropy would hold up honest work.
var shapes = []shape{
	{"a private key", regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY(?: BLOCK)?-----` +
		`(?:\s|\\[nr]|[\w-]+: [\w,-]+)*[A-Za-z0-9+/]{40}(?:\\*[A-Za-z0-9+/=\s])*`)},
	{"a GitHub token", regexp.MustCompile(`gh[pousr]_[A-Za-z0-9][A-Za-z0-9._-]{35,}`)},
	{"a GitHub token", regexp.MustCompile(`github_pat_\w{60,}`)},
	{"an Anthropic key", regexp.MustCompile(`sk-ant-[\w-]{24,}`)},
	{"an OpenAI key", regexp.MustCompile(`sk-(?:(?:proj|svcacct|admin)-[\w-]{32,}|[A-Za-z0-9]{48})`)},
	{"an AWS access key", regexp.MustCompile(`A[KS]IA[A-Z2-7]{16}\b`)},
	{"a Google API key", regexp.MustCompile(`AIza[\w-]{34}(?:-|\w\b)`)},
	{"a Slack token", regexp.MustCompile(`x(?:ox[abeprs]|app)-\d+-[A-Za-z0-9-]{16,}`)},
	{"a Stripe key", regexp.MustCompile(`[sr]k_live_[A-Za-z0-9]{24,}`)},
	{"an npm token", regexp.MustCompile(`npm_[A-Za-z0-9]{36}\b`)},
	{"a GitLab token", regexp.MustCompile(`glpat-[\w-]{20,}`)},
	{"a Python package index token", regexp.MustCompile(`pypi-AgE[\w-]{50,}`)},
}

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
	slices.Sort(own)
	return Scanner{own: slices.Compact(own)}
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
	for _, shape := range shapes {
		for _, at := range shape.pattern.FindAllStringIndex(text, -1) {
			if !isLookalike(text[:at[0]], text[at[0]:at[1]]) {
				spans = append(spans, span{shape.name, at[0], at[1]})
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
