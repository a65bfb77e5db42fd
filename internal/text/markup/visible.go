package markup

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/yuin/goldmark/ast"
	extended "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// leftOut stands in for Markdown in which the hidden cannot be told from the visible.
const leftOut = "(This text was left out: its Markdown is too complex to check for hidden content.)"

var (
	newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

	// Comments, and the declarations and instructions that a browser treats as
	// comments. The group matches a comment that is left open.
	hiddenHTML = regexp.MustCompile(`(?s)<!--(?:-?>|.*?(?:--!?>|($)))|<[?!].*?(?:>|$)`)
	commentEnd = regexp.MustCompile(`--!?>`)

	languageName = regexp.MustCompile(`^[\w+#.-]{0,24}`)
)

// Visible removes from Markdown what a person reading it on GitHub could not
// see, and so did not approve. Everything else stays as it was typed: a comment
// inside code is visible, and List<String> is not a tag to be tidied away.
func Visible(markdown string) string {
	source := []byte(newlines.Replace(markdown))
	document, ok := Parse(source)
	if !ok {
		return leftOut
	}
	hidden := slices.Concat(comments(document, source), unusedDefinitions(document, source),
		surplusCells(document, source), fenceRemarks(document, source))
	slices.SortFunc(hidden, func(a, b text.Segment) int { return a.Start - b.Start })

	var kept strings.Builder
	done := 0
	for _, span := range hidden {
		kept.Write(source[done:max(done, span.Start)])
		done = max(done, span.Stop)
	}
	kept.Write(source[done:])
	return VisibleCharacters(kept.String())
}

// comments finds what a browser would take as one. A comment that is left open
// hides everything up to the next piece of HTML that closes it.
func comments(document ast.Node, source []byte) (spans []text.Segment) {
	open := false
	inHTML := func(start, stop int) {
		if open {
			end := commentEnd.FindIndex(source[start:stop])
			if end == nil {
				return
			}
			start += end[1]
			spans[len(spans)-1].Stop, open = start, false
		}
		for _, match := range hiddenHTML.FindAllSubmatchIndex(source[start:stop], -1) {
			span := text.NewSegment(start+match[0], start+match[1])
			if open = match[2] >= 0; open {
				span.Stop = len(source)
			}
			spans = append(spans, span)
		}
	}
	walk(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.RawHTML:
			inHTML(node.Segments.At(0).Start, node.Segments.At(node.Segments.Len()-1).Stop)
		case *ast.HTMLBlock:
			inHTML(node.Lines().At(0).Start, endOf(node))
		}
	})
	return spans
}

// unusedDefinitions are Markdown's own way to write a comment.
func unusedDefinitions(document ast.Node, source []byte) (spans []text.Segment) {
	wanted := map[string]bool{}
	want := func(reference *ast.ReferenceLink) {
		if reference != nil {
			wanted[util.ToLinkReference(reference.Value)] = true
		}
	}
	walk(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.Link:
			want(node.Reference)
		case *ast.Image:
			want(node.Reference)
		}
	})
	walk(document, func(node ast.Node) {
		used := true
		switch node := node.(type) {
		case *ast.LinkReferenceDefinition:
			label := util.ToLinkReference(node.Label)
			used, wanted[label] = wanted[label], false // only a label's first definition counts
		case *extended.Footnote:
			used = node.Index >= 0
		}
		if !used {
			first := restOfLine(source, node.Pos()) // all that there is of an empty footnote
			spans = append(spans, text.NewSegment(node.Pos(), max(node.Pos()+len(first), endOf(node))))
		}
	})
	return spans
}

// surplusCells are those of a row that has more than its table's header.
func surplusCells(document ast.Node, source []byte) (spans []text.Segment) {
	walk(document, func(node ast.Node) {
		if node.Kind() != extended.KindTableRow || node.LastChild().Lines().Len() == 0 {
			return
		}
		end := endOf(node.LastChild())
		rest := restOfLine(source, end)
		if _, surplus, _ := bytes.Cut(rest, []byte("|")); !util.IsBlank(surplus) {
			end += len(rest)
			spans = append(spans, text.NewSegment(end-len(surplus), end))
		}
	})
	return spans
}

// fenceRemarks are whatever follows the language on a code fence's first line.
func fenceRemarks(document ast.Node, source []byte) (spans []text.Segment) {
	walk(document, func(node ast.Node) {
		if fence, ok := node.(*ast.FencedCodeBlock); ok && fence.Info != nil {
			info := fence.Info.Segment
			spans = append(spans, info.WithStart(info.Start+len(languageName.Find(info.Value(source)))))
		}
	})
	return spans
}

func restOfLine(source []byte, from int) []byte {
	rest, _, _ := bytes.Cut(source[from:], []byte("\n"))
	return rest
}

// endOf is where the last line of a block, or of any block within it, ends.
func endOf(block ast.Node) (end int) {
	walk(block, func(node ast.Node) {
		if node.Type() == ast.TypeBlock && node.Lines().Len() > 0 {
			end = max(end, node.Lines().At(node.Lines().Len()-1).Stop)
		}
		if html, ok := node.(*ast.HTMLBlock); ok {
			end = max(end, html.ClosureLine.Stop)
		}
	})
	return end
}

func walk(node ast.Node, visit func(ast.Node)) {
	visit(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		walk(child, visit)
	}
}

// The emoji whose invisible characters follow no general rule: keycaps, and the
// flags of England, Scotland and Wales. Other tag characters spell hidden text.
var spelledEmoji = regexp.MustCompile("[0-9#*]\ufe0f\u20e3|🏴(?:" +
	inTags("gbeng") + "|" + inTags("gbsct") + "|" + inTags("gbwls") + ")")

func inTags(code string) string {
	const firstTag, cancelTag = '\U000e0000', "\U000e007f"
	return strings.Map(func(r rune) rune { return firstTag + r }, code) + cancelTag
}

// VisibleCharacters removes the characters that take no room. It keeps the
// single joiner or selector that emoji and several scripts need after a letter.
func VisibleCharacters(s string) string {
	var kept strings.Builder
	done := 0
	for _, emoji := range spelledEmoji.FindAllStringIndex(s, -1) {
		kept.WriteString(dropInvisible(s[done:emoji[0]]) + s[emoji[0]:emoji[1]])
		done = emoji[1]
	}
	return kept.String() + dropInvisible(s[done:])
}

func dropInvisible(s string) string {
	const nonJoiner, joiner, emojiStyle = '\u200c', '\u200d', '\ufe0f'
	previous := ' '
	return strings.Map(func(r rune) rune {
		shapesPrevious := (r == nonJoiner || r == joiner || r == emojiStyle) && previous > unicode.MaxASCII &&
			(!isInvisible(previous) || (previous == emojiStyle && r == joiner))
		if isInvisible(r) && !shapesPrevious {
			return -1
		}
		previous = r
		return r
	}, s)
}

func isInvisible(r rune) bool {
	return r != '\n' && r != '\t' && !unicode.Is(unicode.Prepended_Concatenation_Mark, r) &&
		unicode.In(r, unicode.Cc, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// OneLine is the visible characters, on one line. They can steer no terminal.
func OneLine(s string) string { return squeeze(VisibleCharacters(s)) }

func squeeze(s string) string { return strings.Join(strings.Fields(s), " ") }
