package convention

import (
	"regexp"
	"strings"

	"github.com/yuin/goldmark/ast"

	"colony.example/colony/internal/text/markup"
)

// A line is one line of a template, made harmless, or one whole code block.
type line struct {
	text   string
	isCode bool
	closer string // the keyword of a stub such as "Fixes #", which has no text
}

const closingKeyword = `(close[sd]?|fix(?:e[sd])?|resolve[sd]?)`

var (
	stub = regexp.MustCompile(`(?i)^\s*(?:[-*+] +)?[*_]*(?:this (?:pr|pull request) )?` + closingKeyword +
		`(?:[*_:\s]*#\s*(?:\w*|\.\.\.|[<({\[][^>)}\]]*[>)}\]])|[*_]*:)[*_.\s]*(?:\([^)]*\))?\s*$`)
	exampleReference = regexp.MustCompile(`(?i)\b` + closingKeyword +
		`:?\s+((?:[\w.-]+/[\w.-]+)?#\d+|gh-\d+|https?://\S+/(issues|pull)/\d+)`)

	atEntity = regexp.MustCompile(`(?i)&(#0*64|#x0*40|commat);`)
	// Left open, these would hide or swallow all that follows.
	engulfing = regexp.MustCompile(`(?i)<([!?]|(pre|script|style|textarea)\b)`)
)

// linesOf keeps a template's links and layout, and takes out what would mention people, close issues or hide text.
func linesOf(template string) (lines []line) {
	harmless := func(text string) string { return markup.Text{}.Plain(text, 2*maxTemplate) }
	for rest := strings.Split(markup.Visible(template), "\n"); len(rest) > 0; {
		if code, language, after, ok := markup.CutFence(rest); ok {
			lines, rest = append(lines, line{text: markup.Fence(harmless(code), language), isCode: true}), after
			continue
		}
		text := rest[0]
		rest = rest[1:]
		if match := stub.FindStringSubmatch(text); match != nil {
			lines = append(lines, line{closer: match[1]})
		} else {
			text = exampleReference.ReplaceAllString(atEntity.ReplaceAllString(text, "@"), "$1 #…")
			lines = append(lines, line{text: engulfing.ReplaceAllString(harmless(text), "&lt;$1")})
		}
	}
	return lines
}

var detailsTag = regexp.MustCompile(`(?i)<(/?)details\b`)

// missingEnds returns the tags that close the details elements left open in a text.
func missingEnds(markdown string) string {
	source, open := []byte(markdown), 0
	count := func(html []byte) {
		for _, tag := range detailsTag.FindAllSubmatch(html, -1) {
			if len(tag[1]) == 0 {
				open++
			} else if open > 0 {
				open--
			}
		}
	}
	if document, ok := markup.Parse(source); !ok {
		count(source)
	} else {
		_ = ast.Walk(document, func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if raw, ok := node.(*ast.RawHTML); ok && entering {
				count(raw.Segments.Value(source))
			} else if block, ok := node.(*ast.HTMLBlock); ok && entering {
				count(block.Lines().Value(source))
			}
			return ast.WalkContinue, nil
		})
	}
	return strings.Repeat("</details>", open)
}
