package testrun

import (
	"regexp"
	"strings"
	"unicode"
)

// terminalCode matches colours and cursor moves, titles and links, and the short escapes.
var terminalCode = regexp.MustCompile(`\x1b(\[[0-?]*[ -/]*[@-~]|\][^\a\x1b]*(\a|\x1b\\)?|[ -/]*[0-~])`)

// Plain makes a line valid UTF-8, with no colour codes or control characters.
func Plain(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\t' {
			return -1
		}
		return r
	}, terminalCode.ReplaceAllLiteralString(strings.ToValidUTF8(line, "\ufffd"), ""))
}
