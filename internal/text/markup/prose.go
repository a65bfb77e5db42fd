package markup

import (
	"regexp"
	"strings"
)

var (
	fenceOpening = regexp.MustCompile("^([ \t]*)(`{3,}|~{3,})[ \t]*([\\w+#-]*)[^`]*$")
	// A table would cut a span in two at a pipe.
	codeSpan, pipedCodeSpan = spanOf("[^`|]"), spanOf("[^`]")
	// Pipes outside code are escaped, so only a line like this could make a table.
	tableRule = regexp.MustCompile(`(?m)^[ \t>:]*-[ \t:-]*$`)
	// The space after a checkbox keeps it from starting a link or a definition.
	listItem = regexp.MustCompile(`^([ \t]*(?:[-*+]|\d+[.)])(?: +\[[ xX]\])?)( .*)`)

	// GitHub draws these instead of showing their source, with whatever links and images they hold.
	drawnLanguage = regexp.MustCompile(`(?i)^(mermaid|math|geojson|topojson|stl)$`)
	// Any other & is left alone: within a bare address, GitHub would not decode its escape.
	entity = regexp.MustCompile(`&(#?\w+;)`)

	emphasisEscaper = strings.NewReplacer("*", "&#42;", "_", "&#95;")
	escaper         = strings.NewReplacer(
		"<", "&lt;", "[", "&#91;", "`", "&#96;", "~", "&#126;", "|", "&#124;", `\`, "&#92;",
	)
)

// spanOf finds only a code span that every parser would agree on: it follows a
// space, so no link can swallow its opening.
func spanOf(character string) *regexp.Regexp {
	return regexp.MustCompile("(?:^|\\s)[(*_\"]*(`" + character + "+`)(?:[^`]|$)")
}

// Prose keeps the harmless part of Markdown: paragraphs, lists, checkboxes,
// emphasis and code. HTML, images and links with a text of their own are shown
// as written. It must start a line, and a blank one must part it from a table.
func (t Text) Prose(s string, limit int) string {
	s = t.clean(s, limit)
	itemSpan := pipedCodeSpan
	if tableRule.MatchString(s) {
		itemSpan = codeSpan
	}
	var out []string
	for lines := strings.Split(s, "\n"); len(lines) > 0; {
		if code, language, rest, ok := CutFence(lines); ok {
			out, lines = append(out, Fence(code, drawnLanguage.ReplaceAllString(language, ""))), rest
		} else {
			out, lines = append(out, proseLine(lines[0], itemSpan)), lines[1:]
		}
	}
	return strings.Join(out, "\n")
}

// CutFence takes the code block that the first line opens, if it opens one, so that
// the block can be fenced afresh at the margin, and closed even if its author forgot.
func CutFence(lines []string) (code, language string, rest []string, ok bool) {
	opening := fenceOpening.FindStringSubmatch(lines[0])
	if opening == nil {
		return "", "", lines, false
	}
	indent, fence := opening[1], opening[2]
	var inside []string
	for rest = lines[1:]; len(rest) > 0 && !strings.HasPrefix(strings.TrimSpace(rest[0]), fence); rest = rest[1:] {
		inside = append(inside, strings.TrimPrefix(rest[0], indent))
	}
	return strings.Join(inside, "\n"), opening[3], rest[min(1, len(rest)):], true
}

func proseLine(line string, itemSpan *regexp.Regexp) string {
	if item := listItem.FindStringSubmatch(line); item != nil {
		return item[1] + inline(item[2], itemSpan)
	}
	return inline(line, codeSpan)
}

// Line is Prose on one line, fit for a table cell or a list item.
func (t Text) Line(s string, limit int) string {
	return inline(t.clean(squeeze(s), limit), codeSpan)
}

func inline(line string, kept *regexp.Regexp) string {
	var out strings.Builder
	for {
		span := kept.FindStringSubmatchIndex(line)
		if span == nil {
			return out.String() + escape(line)
		}
		out.WriteString(escape(line[:span[2]]) + line[span[2]:span[3]])
		line = line[span[3]:]
	}
}

func escape(s string) string {
	return escaper.Replace(entity.ReplaceAllString(unmention(s), "&amp;$1"))
}
