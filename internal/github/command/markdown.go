package command

import (
	"bytes"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"

	"colony.example/colony/internal/text/markup"
)

// commandStarts returns the offset of each "/colony" that begins a line of prose.
func commandStarts(comment string) []int {
	var starts []int
	end := 0
	for line := range strings.Lines(comment) {
		end += len(line)
		start := end - len(strings.TrimLeftFunc(line, isBlank))
		if word, _ := cutWord(line); strings.EqualFold(word, prefix) {
			starts = append(starts, start)
		}
	}
	if len(starts) == 0 {
		return nil
	}
	isProse := prose([]byte(comment))
	return slices.DeleteFunc(starts, func(start int) bool { return !isProse[start] })
}

// Prose is what a comment's author says in their own voice, with a space for each other byte of a line.
func Prose(comment string) string {
	source := []byte(comment)
	for i, own := range prose(source) {
		if !own && source[i] != '\n' {
			source[i] = ' '
		}
	}
	return string(source)
}

// prose marks the bytes that the author says in their own voice: not quoted,
// not shown as code, and not hidden. In Markdown that is too tangled to parse, none is.
func prose(source []byte) []bool {
	marks := make([]bool, len(source))
	mark := func(segment text.Segment) {
		for i := segment.Start; i < segment.Stop; i++ {
			marks[i] = true
		}
	}
	var visit func(ast.Node)
	visit = func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Blockquote, *ast.CodeSpan, *ast.Image:
		case *ast.Text:
			mark(node.Segment)
		case *ast.HTMLBlock:
			for _, line := range underScreenshot(node, source) {
				mark(line)
			}
		default:
			for child := node.FirstChild(); child != nil; child = child.NextSibling() {
				visit(child)
			}
		}
	}
	if document, ok := markup.Parse(source); ok {
		visit(document)
	}
	return marks
}

// underScreenshot returns the plain lines right below a pasted image. GitHub
// writes that as an <img> tag, and Markdown counts them as part of its HTML.
func underScreenshot(block *ast.HTMLBlock, source []byte) []text.Segment {
	lines := block.Lines().Sliced(0, block.Lines().Len())
	for i, line := range lines {
		content := line.Value(source)
		if bytes.Count(content, []byte("<")) > bytes.Count(content, []byte("<img ")) {
			return lines[:i]
		}
	}
	return lines
}
