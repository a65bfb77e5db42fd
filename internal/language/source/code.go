package source

import (
	"iter"
	"slices"
	"strings"
	"unicode"

	"colony.example/colony/internal/text/collect"
)

// A TokenKind is the class of a token.
type TokenKind uint8

// The kinds of token.
const (
	Symbol TokenKind = iota
	Word
	Number
	String // a string, always written in double quotes so that a change of style is no change
)

// A Token is a word, a literal or a symbol.
type Token struct {
	Kind       TokenKind
	Text       string
	Line       int
	Start, End int  // in bytes
	NewLine    bool // first on its line
	Span       int  // for an opening bracket, how many tokens on its partner is
}

// Code is a run of tokens with no comments. Python's blocks have braces in it,
// so that all languages have one shape.
type Code []Token

// maxDepth bounds every recursion over code.
const maxDepth = 64

// Link pairs brackets, and reports whether they nest within reason. One that is
// never closed stays an ordinary token.
func (c Code) Link() bool {
	var open []int
	for i, t := range c {
		switch t.Text {
		case "(", "[", "{":
			if open = append(open, i); len(open) > maxDepth {
				return false
			}
		case ")", "]", "}":
			if last := len(open) - 1; last >= 0 {
				c[open[last]].Span, open = i-open[last], open[:last]
			}
		}
	}
	return true
}

// At returns a token's text, or nothing beyond either end.
func (c Code) At(i int) string {
	if i < 0 || i >= len(c) {
		return ""
	}
	return c[i].Text
}

// Is reports whether a token has one of the texts.
func (t Token) Is(texts ...string) bool { return slices.Contains(texts, t.Text) }

// Is reports whether the token at i has one of the texts.
func (c Code) Is(i int, texts ...string) bool { return slices.Contains(texts, c.At(i)) }

// IsWord reports whether there is a word at i.
func (c Code) IsWord(i int) bool { return 0 <= i && i < len(c) && c[i].Kind == Word }

// After returns the index that follows a token, or the whole group that it opens.
func (c Code) After(i int) int {
	if i >= len(c) {
		return len(c)
	}
	return min(i+c[i].Span+1, len(c))
}

// Inside returns what a bracket encloses.
func (c Code) Inside(i int) Code {
	if i < 0 || i >= len(c) || c[i].Span == 0 {
		return nil
	}
	return c[i+1 : min(i+c[i].Span, len(c))]
}

// Outer yields the tokens that are in no bracket.
func (c Code) Outer() iter.Seq2[int, Token] {
	return func(yield func(int, Token) bool) {
		for i := 0; i < len(c); i = c.After(i) {
			if !yield(i, c[i]) {
				return
			}
		}
	}
}

// Find returns the index of the first outer token with one of the texts, or -1.
func (c Code) Find(texts ...string) int {
	for i, t := range c.Outer() {
		if t.Is(texts...) {
			return i
		}
	}
	return -1
}

// Split cuts at the outer separators, and drops empty parts.
func (c Code) Split(separators ...string) []Code {
	var parts []Code
	start := 0
	for i, t := range c.Outer() {
		if t.Is(separators...) {
			parts, start = append(parts, c[start:i]), i+1
		}
	}
	return slices.DeleteFunc(append(parts, c[start:]), func(part Code) bool { return len(part) == 0 })
}

// Has is like Find, at any depth.
func (c Code) Has(texts ...string) bool {
	return slices.ContainsFunc(c, func(t Token) bool { return t.Is(texts...) })
}

// String writes code in one layout, whatever a formatter made of it.
func (c Code) String() string {
	var b strings.Builder
	for i, t := range c {
		if t.Text == ";" && i == len(c)-1 || t.Is(",", ";") && c.Is(i+1, ")", "]", "}") {
			continue
		}
		clings := c.Is(i-1, "(", "[", "{", ".", "::", "!", "@", "#") || t.Is(")", "]", "}", ".", "::", ",", ":", ";")
		if i > 0 && !clings && (!t.Is("(", "[", "!") || c[i-1].Kind == Symbol && !c.Is(i-1, ")", "]")) {
			b.WriteByte(' ')
		}
		b.WriteString(t.Text)
	}
	return b.String()
}

// start is the beginning of code, small enough to look at again and again.
func (c Code) start() Code {
	start := slices.Clone(collect.First(c, MaxQuote))
	for i, t := range start {
		start[i].Text = t.Text[:min(len(t.Text), MaxName)]
	}
	return start
}

// Brief writes the start of code.
func (c Code) Brief() string { return c.start().String() }

// Words joins the names at the start of code.
func (c Code) Words() string {
	words := collect.Filter(c.start(), func(t Token) bool { return t.Kind == Word })
	return strings.Join(collect.Texts(words, func(t Token) string { return t.Text }), " ")
}

// TokenSet collects the tokens of the given kinds.
func (c Code) TokenSet(kinds ...TokenKind) collect.Set {
	s := collect.Set{}
	for _, t := range c {
		if slices.Contains(kinds, t.Kind) {
			s[t.Text] = true
		}
	}
	return s
}

// The most bytes of a quotation, and of a name.
const (
	MaxQuote = 80
	MaxName  = 200
)

// Clip makes source text fit for one short line.
func Clip(text string, size int) string {
	isBlank := func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }
	text = strings.Join(strings.FieldsFunc(text, isBlank), " ")
	if len(text) > size {
		text = text[:size] + "…"
	}
	return strings.ToValidUTF8(text, "")
}

// Quote shows source text in a finding.
func Quote(text string) string {
	return "`" + Clip(strings.ReplaceAll(text, "`", "'"), MaxQuote) + "`"
}
