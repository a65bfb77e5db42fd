package slack

import (
	"cmp"
	"regexp"
	"strings"

	"colony.example/colony/internal/text/markup"
)

const maxTitle = 100

var (
	// Slack escapes every angle bracket that a person types, so the rest are its own.
	token     = regexp.MustCompile(`<[^<>]+>`)
	codeBlock = regexp.MustCompile("(?s)[ \t]*\n?```\n?(.+?)\n?```[ \t]*\n?")
	unescape  = strings.NewReplacer("&lt;", "<", "&gt;", ">", "&amp;", "&")
)

// withoutMention drops a user's mentions, with the punctuation that addresses them.
func withoutMention(text, user string) string {
	return regexp.MustCompile(`<@`+regexp.QuoteMeta(user)+`(\|[^<>]*)?>[,:]? ?`).ReplaceAllString(text, "")
}

// markdown turns Slack's markup into Markdown. name says what a user's or a channel's ID stands for.
func markdown(text string, name func(id string) string) string {
	// Slack lets code share a line with its fence, where Markdown would hide it.
	text = codeBlock.ReplaceAllString(text, "\n```\n$1\n```\n")
	text = token.ReplaceAllStringFunc(text, func(t string) string { return expand(t[1:len(t)-1], name) })
	return strings.TrimSpace(unescape.Replace(text))
}

// expand writes out a token. People get no @, which on GitHub would name somebody else.
func expand(token string, name func(id string) string) string {
	target, label, _ := strings.Cut(token, "|")
	if id, ok := strings.CutPrefix(target, "@"); ok {
		return name(id)
	}
	if id, ok := strings.CutPrefix(target, "#"); ok {
		if label == "" {
			label = name(id)
		}
		return "#" + label
	}
	if special, ok := strings.CutPrefix(target, "!"); ok { // a group, a broadcast or a date
		return cmp.Or(strings.TrimPrefix(label, "@"), special)
	}
	_, address, _ := strings.Cut(target, ":")
	switch label {
	case "", target:
		return target
	case strings.TrimPrefix(address, "//"): // Slack took a word such as main.py for an address
		return label
	}
	return label + " (" + target + ")"
}

// titleOf is the first line that says something.
func titleOf(body string) string {
	for line := range strings.Lines(body) {
		if line = strings.Join(strings.Fields(strings.TrimLeft(line, "> ")), " "); strings.Trim(line, "`") != "" {
			return markup.Cut(line, maxTitle)
		}
	}
	return ""
}
