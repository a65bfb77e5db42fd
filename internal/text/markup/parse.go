package markup

import (
	"bytes"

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

// tooComplex is the panic that ends a parse, which goldmark has no other way to do.
type tooComplex struct{}

// The meters count the most work that goldmark could do next, in bytes scanned.
// Unlike a deadline, that gives the same answer on a busy machine.
const (
	maxWork  = 32 << 20
	lineWork = 64  // for offering a line to a block
	cellWork = 256 // for making a table's cell
)

var workKey = parser.NewContextKey()

func spend(pc parser.Context, work int) {
	spent := pc.ComputeIfAbsent(workKey, func() any { return new(int) }).(*int)
	if *spent += work; *spent > maxWork {
		panic(tooComplex{})
	}
}

// blockMeter bounds nesting: every line is read again for each block around it.
type blockMeter struct {
	text.Reader
	pc parser.Context
}

func (m blockMeter) PeekLine() ([]byte, text.Segment) {
	line, segment := m.Reader.PeekLine()
	spend(m.pc, lineWork+len(line))
	return line, segment
}

// paragraphMeter allows for each line being a link definition, which moves all
// the others, or a table's row, which is filled out to the width of its rule.
type paragraphMeter struct{}

func (paragraphMeter) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	lines, columns := paragraph.Lines().Len(), 0
	for _, line := range paragraph.Lines().Sliced(0, lines) {
		if content := line.Value(reader.Source()); len(bytes.Trim(content, "|-: \t\r\n")) == 0 {
			columns = max(columns, bytes.Count(content, []byte("|")))
		}
	}
	spend(pc, lines*(4*lines+columns*cellWork))
}

// inlineMeter allows for a search, from each sign, to the end of its line and
// through its block's list of lines.
type inlineMeter struct{}

func (inlineMeter) Trigger() []byte { return []byte("[]<`(*_~") }

func (inlineMeter) Parse(block ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	rest, _ := reader.PeekLine()
	spend(pc, len(rest)+block.Lines().Len())
	return nil
}
