package convention

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Facts is what Colony can say about a pull request.
type Facts struct {
	Summary, Testing string // Markdown that is already safe
	Issue            int    // that the pull request closes; zero for none

	// What Colony has verified.
	TestsPassed, LintPassed, BuildPassed, TypesPassed bool
	TestsAdded                                        bool // and shown red on the base commit
	ChangelogChanged, DocsChanged                     bool
	SignedOff, TitleConforms                          bool
}

var (
	heading   = regexp.MustCompile(`^ {0,3}(#{1,6}\s.*|(\*\*|__)[^*_]+(\*\*|__):?\s*|[A-Z][\w ]{2,30}:\s*)$`)
	underline = regexp.MustCompile(`^ {0,3}(={2,}|-{2,})\s*$`)
	notProse  = regexp.MustCompile("^\\s*([-*+>|<]|\\d+[.)]|```|~~~)")
)

// Fill completes a pull request template. Where no heading asks for them, the
// summary goes first and the testing last. It names the issue only in a stub
// that the template has, such as "Fixes #".
func Fill(template string, f Facts) string {
	lines := linesOf(head(template, maxTemplate))
	asksTesting := patterns().AsksTesting.MatchString
	summaryAt, testingAt := 0, len(lines)
	if at, ok := answerPlace(lines, asksTesting); ok {
		testingAt = at
	}
	for _, asks := range slices.Backward(patterns().AsksSummary) {
		onlyAsks := func(title string) bool { return asks.MatchString(title) && !asksTesting(title) }
		if at, ok := answerPlace(lines, onlyAsks); ok {
			summaryAt = at
		}
	}

	var body strings.Builder
	endParagraph := func() {
		if text := body.String(); text != "" && !strings.HasSuffix(text, "\n\n") {
			body.WriteString("\n")
		}
	}
	paragraph := func(when bool, text string) {
		if when && text != "" {
			endParagraph()
			body.WriteString(text + "\n\n")
		}
	}
	issue := f.Issue
	for i, l := range lines {
		paragraph(i == summaryAt, f.Summary)
		paragraph(i == testingAt, f.Testing)
		switch {
		case l.isCode:
			paragraph(true, l.text)
		case l.closer != "" && issue > 0:
			paragraph(true, fmt.Sprintf("%s #%d", l.closer, issue))
			issue = 0
		case strings.TrimSpace(l.text) == "":
			endParagraph()
		default:
			body.WriteString(ticked(lines[i:], f) + "\n")
		}
	}
	paragraph(summaryAt == len(lines), f.Summary)
	paragraph(true, missingEnds(body.String()))
	paragraph(testingAt == len(lines), f.Testing)
	return strings.Trim(body.String(), "\n")
}

// answerPlace finds the first heading that asks something, and returns the line after the prose under it.
func answerPlace(lines []line, asks func(title string) bool) (at int, ok bool) {
	isHeading := func(i int) bool {
		underlined := lines[i].text != "" && i+1 < len(lines) && underline.MatchString(lines[i+1].text)
		return !lines[i].isCode && (heading.MatchString(lines[i].text) || underlined)
	}
	for i, l := range lines {
		if !isHeading(i) || !asks(l.text) || patterns().NotAQuestion.MatchString(l.text) {
			continue
		}
		if at = i + 1; at < len(lines) && underline.MatchString(lines[at].text) {
			at++
		}
		for at < len(lines) && !isHeading(at) && lines[at].closer == "" && !notProse.MatchString(lines[at].text) {
			at++
		}
		return at, true
	}
	return 0, false
}
