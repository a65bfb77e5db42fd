package spec

import (
	"regexp"
	"strings"
	"unicode/utf8"
)

// The limit on characters is for scripts that put no spaces between words.
const smallWords, smallCharacters = 60, 500

var (
	namesCode  = regexp.MustCompile("`[^`]+`" + `|\w\(\)|\b[\w/-]{2,}\.[a-z]{1,4}\b`)
	address    = regexp.MustCompile(`https?://\S+`)
	namesChore = regexp.MustCompile(`(?i)\b(typos?|spelling|rename|bump)\b`)
)

// Small reports whether a task is short and says exactly where to look.
// Shortness is not enough: "Add single sign-on" is short.
func Small(title, body string) bool {
	task := address.ReplaceAllString(title+"\n"+body, "")
	short := len(strings.Fields(task)) <= smallWords && utf8.RuneCountInString(task) <= smallCharacters
	return short && (namesCode.MatchString(task) || namesChore.MatchString(task))
}

// Complete reports whether a task is a spec that says both what is required and how to tell that it is done.
func Complete(body string) bool {
	items, ok := readSections(body)
	return ok && len(items[requirements]) > 0 && len(items[criteria]) > 0
}
