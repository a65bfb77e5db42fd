// Package markup makes text from users and agents safe to show on GitHub. What
// comes out holds no secret, mentions nobody, closes no issue, loads nothing,
// and cannot break out of its place in the page.
package markup

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"colony.example/colony/internal/text/secret"
)

// A zero-width space stops GitHub from recognising a word, and changes nothing for the reader.
const gap = "\u200b"

// A repository's name needs a separator before it, or one long word takes quadratic time.
const reference = `(?:(?:^|[^\pL\pN_./-])[\w.-]+/[\w.-]+)?(?:#\d|gh-\d|https?://)`

var (
	word    = regexp.MustCompile(`\S+`)
	address = regexp.MustCompile(`^[^@]*[A-Za-z0-9]@[^@]*$`)
	// Anything may stand between the keyword and the reference, as long as it is not a word.
	closing          = regexp.MustCompile(`(?i)(clos|fi|resolv)((?:e[sd]?|x(?:e[sd])?)[^\pL\pN]*` + reference + `)`)
	leadingReference = regexp.MustCompile(`(?i)^[\s:]*` + reference)
	skipCI           = regexp.MustCompile(`(?i)(\[|skip-)((?:skip|ci|no|actions) \w+\]|checks:)`)
	slashCmd         = regexp.MustCompile(`(?m)^([ \t]*)/`)
)

// Text converts text for each place where it can stand. Each method cuts its
// input to limit bytes, before any escaping.
type Text struct {
	Secrets secret.Scanner
}

// Plain is for a commit message, an annotation, or anywhere else that is not Markdown.
func (t Text) Plain(s string, limit int) string {
	s = unmention(t.clean(s, limit))
	// A commit's subject may end in a keyword, and its body begin with the reference.
	return leadingReference.ReplaceAllString(s, gap+"${0}")
}

// Title is Plain on one line.
func (t Text) Title(s string, limit int) string {
	return t.Plain(squeeze(s), limit)
}

// Block is a fenced code block. It must start a line.
func (t Text) Block(s, language string, limit int) string {
	return Fence(t.clean(s, limit), language)
}

// Code is a code span on one line, fit for a table cell too.
func (t Text) Code(s string, limit int) string {
	s = t.clean(squeeze(s), limit)
	if s == "" || strings.ContainsAny(s, "`|") {
		return "<code>" + emphasisEscaper.Replace(escape(s)) + "</code>"
	}
	return "`" + s + "`"
}

// clean does what every place needs, code included: a pull request's body can
// become a commit message, where a fence means nothing.
func (t Text) clean(s string, limit int) string {
	s = strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r)) {
			return -1
		}
		return r
	}, strings.ToValidUTF8(s, "\uFFFD"))
	s = Cut(strings.Trim(t.Secrets.Redact(s), "\n"), limit)
	s = closing.ReplaceAllString(s, "${1}"+gap+"${2}")
	return skipCI.ReplaceAllString(s, "${1}"+gap+"${2}")
}

// unmention spares an email address. It also disarms a line that another bot would take as its command.
func unmention(s string) string {
	s = word.ReplaceAllStringFunc(s, func(word string) string {
		if address.MatchString(word) {
			return word
		}
		return strings.ReplaceAll(word, "@", "@"+gap)
	})
	return slashCmd.ReplaceAllString(s, "${1}"+gap+"/")
}

// Cut shortens s to at most limit bytes, between characters, and shows that it did.
func Cut(s string, limit int) string {
	const ellipsis = "…"
	if len(s) <= limit {
		return s
	}
	end := limit - len(ellipsis)
	if end < 0 {
		return ""
	}
	for end > 0 && !utf8.RuneStart(s[end]) {
		end--
	}
	return s[:end] + ellipsis
}

// Fence wraps s, unchanged, in a code fence that nothing inside can close.
func Fence(s, language string) string {
	longest, current := 2, 0
	for _, b := range []byte(s) {
		if current++; b != '`' {
			current = 0
		}
		longest = max(longest, current)
	}
	fence := strings.Repeat("`", longest+1)
	return fence + language + "\n" + s + "\n" + fence
}

// Unfence takes fences out of a text that will not be shown as Markdown.
func Unfence(s string) string { return bareFence.ReplaceAllString(s, "") }

var bareFence = regexp.MustCompile("(?m)\n`{3,}$|^`{3,}\n")
