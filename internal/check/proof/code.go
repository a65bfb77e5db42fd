package proof

import (
	"iter"
	"slices"
	"strings"
)

type tokenKind uint8

const (
	symbol tokenKind = iota
	word
	number
	text // a string, always written in double quotes so that a change of style is no change
)

type token struct {
	kind       tokenKind
	text       string
	line       int
	start, end int  // in bytes
	newLine    bool // first on its line
	span       int  // for an opening bracket, how many tokens on its partner is
}

// code is a run of tokens with no comments. Python's blocks have braces in it,
// so that all four languages have one shape.
type code []token

// maxDepth bounds every recursion over code.
const maxDepth = 64

// link pairs brackets, and reports whether they nest within reason. One that is
// never closed stays an ordinary token.
func (c code) link() bool {
	var open []int
	for i, t := range c {
		switch t.text {
		case "(", "[", "{":
			if open = append(open, i); len(open) > maxDepth {
				return false
			}
		case ")", "]", "}":
			if last := len(open) - 1; last >= 0 {
				c[open[last]].span, open = i-open[last], open[:last]
			}
		}
	}
	return true
}

// at returns a token's text, or nothing beyond either end.
func (c code) at(i int) string {
	if i < 0 || i >= len(c) {
		return ""
	}
	return c[i].text
}

func (c code) isWord(i int) bool { return 0 <= i && i < len(c) && c[i].kind == word }

// after returns the index that follows a token, or the whole group that it opens.
func (c code) after(i int) int {
	if i >= len(c) {
		return len(c)
	}
	return min(i+c[i].span+1, len(c))
}

// inside returns what a bracket encloses.
func (c code) inside(i int) code {
	if i < 0 || i >= len(c) || c[i].span == 0 {
		return nil
	}
	return c[i+1 : min(i+c[i].span, len(c))]
}

// outer yields the tokens that are in no bracket.
func (c code) outer() iter.Seq2[int, token] {
	return func(yield func(int, token) bool) {
		for i := 0; i < len(c); i = c.after(i) {
			if !yield(i, c[i]) {
				return
			}
		}
	}
}

// find returns the index of the first outer token with one of the texts, or -1.
func (c code) find(texts ...string) int {
	for i, t := range c.outer() {
		if oneOf(t.text, texts...) {
			return i
		}
	}
	return -1
}

// split cuts at the outer separators, and drops empty parts.
func (c code) split(separators ...string) []code {
	var parts []code
	start := 0
	for i, t := range c.outer() {
		if oneOf(t.text, separators...) {
			parts, start = append(parts, c[start:i]), i+1
		}
	}
	return slices.DeleteFunc(append(parts, c[start:]), func(part code) bool { return len(part) == 0 })
}

func (c code) has(texts ...string) bool {
	return slices.ContainsFunc(c, func(t token) bool { return oneOf(t.text, texts...) })
}

// String writes code in one layout, whatever a formatter made of it.
func (c code) String() string {
	var b strings.Builder
	for i, t := range c {
		if t.text == ";" && i == len(c)-1 || oneOf(t.text, ",", ";") && oneOf(c.at(i+1), ")", "]", "}") {
			continue
		}
		if i > 0 && !oneOf(c.at(i-1), "(", "[", "{", ".", "::", "!", "@", "#") && !oneOf(t.text, ")", "]", "}", ".", "::", ",", ":", ";") &&
			(!oneOf(t.text, "(", "[", "!") || c[i-1].kind == symbol && !oneOf(c.at(i-1), ")", "]")) {
			b.WriteByte(' ')
		}
		b.WriteString(t.text)
	}
	return b.String()
}

// start is the beginning of code, small enough to look at again and again.
func (c code) start() code {
	start := slices.Clone(c[:min(len(c), maxQuote)])
	for i, t := range start {
		start[i].text = t.text[:min(len(t.text), maxSubject)]
	}
	return start
}

func (c code) brief() string { return c.start().String() }

// words joins the names at the start of code.
func (c code) words() string {
	return strings.Join(textsOf(only(c.start(), func(t token) bool { return t.kind == word }), func(t token) string { return t.text }), " ")
}

// vocabulary collects the tokens of the given kinds.
func (c code) vocabulary(kinds ...tokenKind) set {
	s := set{}
	for _, t := range c {
		if slices.Contains(kinds, t.kind) {
			s[t.text] = true
		}
	}
	return s
}
