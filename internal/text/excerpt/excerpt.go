// Package excerpt cuts a long output down to its first errors and its last lines.
package excerpt

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// MaxLine is the size at which a line is cut.
const MaxLine = 600

// Gap stands for what was left out.
const Gap = "[…]"

const (
	leadUp   = 400  // bytes kept before an error
	followUp = 1200 // and after it
)

var (
	remark = regexp.MustCompile(`: (?:warning|note): |● Console|# TODO`)

	// progress names a test that has not failed, whatever its name says.
	progress = regexp.MustCompile(`^\s*(=== [A-Z]+|--- PASS:) `)

	// Logs are full of these words, so lines with them get a small share of their own.
	hintWords = []string{"error", "fail", "fatal", "exception", "_test.go:"}
)

// IsRemark reports whether a line that looks like an error is only a warning, a note or an expected failure.
func IsRemark(line string) bool { return remark.MatchString(line) }

// A Builder keeps the first errors in a stream of lines, and fills the rest of
// its size with the last lines.
type Builder struct {
	size          int
	errorLine     *regexp.Regexp
	lines         int
	errors, hints passages
	tail          []numberedLine
	tailSize      int
}

// New returns a Builder of an excerpt of about size bytes.
func New(size int, errorLine *regexp.Regexp) *Builder {
	return &Builder{
		size: size, errorLine: errorLine, errors: passages{limit: size * 6 / 10}, hints: passages{limit: size * 15 / 100},
	}
}

// Fresh returns an empty Builder that looks for the same errors.
func (e *Builder) Fresh(size int) *Builder { return New(size, e.errorLine) }

// Add adds the next line.
func (e *Builder) Add(text string) {
	line := e.push(text)
	switch {
	case !e.errors.full() && e.errorLine.MatchString(line.text) && !IsRemark(line.text):
		e.errors.open(last(e.tail, leadUp+line.size()), followUp)
	case progress.MatchString(line.text):
		e.errors.following, e.hints.following = 0, 0
	case e.errors.extend(line):
	case !e.hints.full() && isHint(line.text):
		e.hints.open([]numberedLine{line}, followUp/4)
	default:
		e.hints.extend(line)
	}
}

// AddError adds a line that is known to belong to a failure.
func (e *Builder) AddError(text string) {
	e.errors.open([]numberedLine{e.push(text)}, 0)
}

func (e *Builder) push(text string) numberedLine {
	if len(text) > MaxLine {
		text = strings.ToValidUTF8(text[:MaxLine], "") + Gap
	}
	e.lines++
	line := numberedLine{e.lines, text}
	e.tail = append(e.tail, line)
	for e.tailSize += line.size(); e.tailSize > e.size; e.tail = e.tail[1:] {
		e.tailSize -= e.tail[0].size()
	}
	return line
}

func isHint(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(hintWords, func(word string) bool { return strings.Contains(text, word) })
}

// Lines counts the lines that were added.
func (e *Builder) Lines() int { return e.lines }

func (e *Builder) String() string {
	kept := e.tail
	if len(kept) < e.lines {
		kept = slices.Concat(e.errors.lines, e.hints.lines, last(e.tail, e.size-e.errors.used-e.hints.used))
		slices.SortFunc(kept, func(a, b numberedLine) int { return cmp.Compare(a.number, b.number) })
	}
	var texts []string
	previous := 0
	for _, line := range slices.Compact(kept) {
		if line.number > previous+1 {
			texts = append(texts, Gap)
		}
		texts, previous = append(texts, line.text), line.number
	}
	return strings.Trim(strings.Join(texts, "\n"), "\n")
}

type numberedLine struct {
	number int
	text   string
}

func (l numberedLine) size() int { return len(l.text) + 1 }

// last returns as many of the final lines as fit in size.
func last(lines []numberedLine, size int) []numberedLine {
	for i, line := range slices.Backward(lines) {
		if size -= line.size(); size < 0 {
			return lines[i+1:]
		}
	}
	return lines
}

// passages collects runs of lines, first come first served, up to a limit in bytes.
type passages struct {
	lines       []numberedLine
	limit, used int
	following   int // bytes that the current passage may still take
}

func (p *passages) full() bool { return p.used >= p.limit }

func (p *passages) open(lines []numberedLine, following int) {
	p.following = following
	for _, line := range lines {
		p.keep(line)
	}
}

// extend reports whether the line continues the current passage.
func (p *passages) extend(line numberedLine) bool {
	if p.following <= 0 || p.full() {
		return false
	}
	p.following -= line.size()
	p.keep(line)
	return true
}

func (p *passages) keep(line numberedLine) {
	previous := 0
	if len(p.lines) > 0 {
		previous = p.lines[len(p.lines)-1].number
	}
	if p.full() || line.number <= previous {
		return
	}
	if line.number > previous+1 {
		p.used += len(Gap) + 1
	}
	p.lines = append(p.lines, line)
	p.used += line.size()
}
