package spec

import (
	"html"
	"regexp"
	"strings"
)

// An item is one entry of a section, as Markdown.
type item struct {
	lead string // what introduced its list, such as "Keep the signatures in:"
	text string
	kind itemKind
}

type itemKind int

const (
	prose   itemKind = iota // unless its form makes it a command
	script                  // a command from a block of shell
	example                 // any other code block
)

var (
	// typography undoes what Windows and word processors do to text.
	typography = strings.NewReplacer("\uFEFF", "", "\u200B", "", "\r\n", "\n", "\r", "\n", "\u00A0", " ", "\u202F", " ")

	codeSpan      = regexp.MustCompile("```(.+?)```|``(.+?)``|`([^`]+)`")
	codeOrComment = regexp.MustCompile(codeSpan.String() + `|(?s:<!--.*?(?:-->|$))`)
	codeOrEntity  = regexp.MustCompile(codeSpan.String() + `|&#?\w+;`)
	marker        = regexp.MustCompile(`^\s*(?:(?:[-*+•]|\d+[.)])(?:\s+|$))?(?:\[[ xX]?\](?:\s+|$))?`)
	// placeholder is what forms and people put in a section that they do not need.
	placeholder = regexp.MustCompile(`(?i)^[_*]*(no response|none|n/a)?\.?[_*]*$`)
)

func listItems(texts []string) []item {
	var items []item
	for _, text := range texts {
		if text = tidy(typography.Replace(text)); text != "" {
			items = append(items, item{text: text})
		}
	}
	return items
}

// tidy strips an item of its bullet, checkbox and comments. A placeholder becomes empty.
func tidy(text string) string {
	text = codeOrComment.ReplaceAllStringFunc(text, func(match string) string {
		if strings.HasPrefix(match, "<!--") && strings.HasSuffix(match, "-->") {
			return ""
		}
		return match
	})
	text = strings.TrimSpace(marker.ReplaceAllString(text, ""))
	if placeholder.MatchString(text) {
		return ""
	}
	return text
}

// unescape reads the entities outside code as GitHub shows them, which undoes
// markup.Text.Prose. It decodes only signs, so that none can hide a character.
func unescape(line string) string {
	return codeOrEntity.ReplaceAllStringFunc(line, func(match string) string {
		if sign := html.UnescapeString(match); len(sign) == 1 && strings.ContainsAny(sign, "<>&\"'[]`~|\\") {
			return sign
		}
		return match
	})
}

// sentence is the item with all that it needs to be understood alone.
func (it item) sentence() string {
	if it.kind == example {
		return strings.TrimSpace(it.lead + "\n" + it.text)
	}
	return strings.TrimSpace(it.lead + " " + it.text)
}

// cutCode splits text that starts with a code span into the code and the rest.
func cutCode(text string) (code, rest string, ok bool) {
	match := codeSpan.FindStringSubmatch(text)
	if match == nil || !strings.HasPrefix(text, match[0]) {
		return "", text, false
	}
	return strings.TrimSpace(strings.Join(match[1:], "")), strings.TrimSpace(text[len(match[0]):]), true
}

func withoutCode(text string) string {
	return codeSpan.ReplaceAllString(text, " ")
}
