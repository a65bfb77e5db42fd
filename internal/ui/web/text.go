package web

import (
	"regexp"
	"strconv"
	"strings"
	"unicode"
)

// spellOut shows, as escapes, the characters that take no room. In a prompt or a diff they are evidence.
func spellOut(s string) string {
	var out strings.Builder
	for _, r := range s {
		if unicode.IsGraphic(r) || unicode.IsSpace(r) {
			out.WriteRune(r)
		} else {
			out.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		}
	}
	return out.String()
}

// piece is plain text, and the code span that follows it if any. That is all of Markdown that a page shows.
type piece struct{ Plain, Code string }

var codeSpan = regexp.MustCompile("`+[^`\n]*`*")

func pieces(s string) (all []piece) {
	done := 0
	for _, at := range codeSpan.FindAllStringIndex(s, -1) {
		span := s[at[0]:at[1]]
		if code := strings.Trim(span, "`"); code != "" && span == "`"+code+"`" {
			all, done = append(all, piece{s[done:at[0]], code}), at[1]
		}
	}
	return append(all, piece{Plain: s[done:]})
}
