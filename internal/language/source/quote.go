package source

import (
	"strings"
	"unicode"
)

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
