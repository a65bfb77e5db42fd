package web

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"colony.example/colony/internal/text/markup"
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

// Blocks and pieces are all of Markdown that a page shows. They make no link, no image and no HTML.

// block is a heading, a block of code, or the prose between them.
type block struct {
	Text          string
	Heading, Code bool
}

var heading = regexp.MustCompile(`^#{1,6} +(.*?)[ #]*$`)

func blocks(markdown string) (all []block) {
	var prose []string
	add := func(more ...block) {
		if text := strings.Trim(strings.Join(prose, "\n"), "\n"); strings.TrimSpace(text) != "" {
			all = append(all, block{Text: text})
		}
		all, prose = append(all, more...), nil
	}
	for lines := strings.Split(markdown, "\n"); len(lines) > 0; {
		if code, _, rest, ok := markup.CutFence(lines); ok {
			add(block{Text: strings.TrimSuffix(code, "\n"), Code: true})
			lines = rest
			continue
		}
		if match := heading.FindStringSubmatch(lines[0]); match != nil {
			add(block{Text: match[1], Heading: true})
		} else {
			prose = append(prose, lines[0])
		}
		lines = lines[1:]
	}
	add()
	return all
}

// piece is plain text, and the code span or the strong text that follows it, if any.
type piece struct{ Plain, Code, Strong string }

var spanPattern = regexp.MustCompile("`+[^`\n]*`*|\\B\\*\\*[^\\s*/](?:[^*\n]*[^\\s*/])?\\*\\*\\B")

func pieces(s string) (all []piece) {
	done := 0
	for _, at := range spanPattern.FindAllStringIndex(s, -1) {
		span := s[at[0]:at[1]]
		if code := strings.Trim(span, "`"); code != "" && span == "`"+code+"`" {
			all, done = append(all, piece{Plain: s[done:at[0]], Code: code}), at[1]
		} else if span[0] == '*' {
			all, done = append(all, piece{Plain: s[done:at[0]], Strong: strings.Trim(span, "*")}), at[1]
		}
	}
	return append(all, piece{Plain: s[done:]})
}

// line is one of a patch or a log, with its class for the style sheet, and an anchor if it is worth going to.
type line struct{ Class, Text, Anchor string }

func diffLines(patch string) (lines []line) {
	inHeader := false
	for text := range strings.Lines(patch) {
		l := line{Class: map[byte]string{'+': "added", '-': "removed", '@': "hunk"}[text[0]], Text: text}
		if names, begins := strings.CutPrefix(text, "diff --git "); begins {
			l.Anchor = fmt.Sprint("line-", len(lines))
			if before, after, _ := strings.Cut(names, " b/"); "a/"+after == before+"\n" {
				l.Text = after
			}
		}
		if inHeader = l.Anchor != "" || (inHeader && l.Class != "hunk"); inHeader {
			l.Class = "file"
		}
		starts := func(start string) bool { return strings.HasPrefix(text, start) }
		if !inHeader || !slices.ContainsFunc([]string{"index ", "--- ", "+++ ", "new file mode 100644"}, starts) {
			lines = append(lines, l)
		}
	}
	return lines
}

var errorWord = regexp.MustCompile(`(?i)\b(fail(ed|ure)?|error|panic|fatal|exception)\b`)

// logLines marks commands and errors. The first of those errors has an anchor.
func logLines(log string) (lines []line) {
	anchor := "first-error"
	for text := range strings.Lines(log) {
		l := line{Text: text}
		if strings.HasPrefix(text, "$ ") {
			l.Class = "file"
		} else if errorWord.MatchString(noErrors.ReplaceAllString(text, "")) {
			l.Class, l.Anchor, anchor = "removed", anchor, ""
		}
		lines = append(lines, l)
	}
	return lines
}

var noErrors = regexp.MustCompile(`(?i)\b0 \w+|\w+:? 0\b`)
