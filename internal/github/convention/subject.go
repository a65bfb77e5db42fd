package convention

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"colony.example/colony/internal/run/vcs"
)

var (
	standardTypes = strings.Fields("feat fix docs style refactor perf test build ci chore revert")

	// An area may be a list, as in "api, cli: ".
	prefixed = regexp.MustCompile(`^([\w./*{}@+-]+(?:, ?[\w./*{}@+-]+)*)(\([^()]+\))?(!?): +(\S.*)$`)
)

// A subject is a commit's first line, in the parts of "fix(parser)!: accept tabs".
type subject struct{ label, scope, breaking, text string }

func parse(line string) subject {
	if m := prefixed.FindStringSubmatch(line); m != nil {
		return subject{m[1], m[2], m[3], m[4]}
	}
	return subject{text: line}
}

func (s subject) String() string {
	if s.label == "" {
		return s.text
	}
	return s.label + s.scope + s.breaking + ": " + s.text
}

func (s subject) hasStandardType() bool {
	return slices.Contains(standardTypes, strings.ToLower(s.label))
}

var (
	lowerWord    = regexp.MustCompile(`^[a-z][a-z'-]*(,? |$)`)
	sentenceWord = regexp.MustCompile(`^[A-Z][a-z][a-z'-]*(,? |$)`)
)

// caseOf is empty for a text that starts with a name such as HTTP, iOS or go.mod, whose case is its own.
func caseOf(text string) vcs.LetterCase {
	switch {
	case lowerWord.MatchString(text):
		return vcs.LowerCase
	case sentenceWord.MatchString(text):
		return vcs.SentenceCase
	}
	return ""
}

func inCase(want vcs.LetterCase, text string) string {
	switch have := caseOf(text); {
	case want == "" || have == "" || have == want:
		return text
	case want == vcs.LowerCase:
		return string(unicode.ToLower(rune(text[0]))) + text[1:]
	}
	return string(unicode.ToUpper(rune(text[0]))) + text[1:]
}
