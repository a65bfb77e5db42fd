package markup

import (
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
)

// gfm has the parts of GitHub's Markdown that decide what is shown. Emphasis
// does not, and unused footnotes stay in the tree.
var gfm = parser.NewParser(
	parser.WithBlockParsers(parser.DefaultBlockParsers()...),
	parser.WithBlockParsers(util.Prioritized(extension.NewFootnoteBlockParser(), 999)),
	parser.WithParagraphTransformers(
		util.Prioritized(paragraphMeter{}, 0),
		util.Prioritized(parser.LinkReferenceParagraphTransformer, 100),
		util.Prioritized(extension.NewTableParagraphTransformer(), 200),
	),
	parser.WithInlineParsers(
		util.Prioritized(inlineMeter{}, 0),
		util.Prioritized(parser.NewCodeSpanParser(), 100),
		util.Prioritized(extension.NewFootnoteParser(), 101),
		util.Prioritized(parser.NewLinkParser(), 200),
		util.Prioritized(parser.NewAutoLinkParser(), 300),
		util.Prioritized(parser.NewRawHTMLParser(), 400),
		util.Prioritized(extension.NewLinkifyParser(), 999),
	),
)

// Parse reads anyone's Markdown. Crafted text can keep goldmark busy for
// seconds, so Parse gives up on what is too complex to read quickly.
func Parse(source []byte) (document ast.Node, ok bool) {
	defer func() {
		if cause := recover(); cause != nil && cause != (tooComplex{}) {
			panic(cause)
		}
	}()
	pc := parser.NewContext()
	return gfm.Parse(blockMeter{text.NewReader(source), pc}, parser.WithContext(pc)), true
}
