package spec

import (
	"regexp"
	"slices"
	"strings"

	"github.com/yuin/goldmark/ast"
	gfm "github.com/yuin/goldmark/extension/ast"

	"colony.example/colony/internal/text/markup"
)

// wrapWidth is the length from which a line may have been wrapped rather than ended.
const wrapWidth = 60

var (
	plainLanguages = []string{"", "text", "markdown", "md"}

	startsList = regexp.MustCompile(`^\s*([-*+]|\d+[.)])\s`)
	markupOnly = regexp.MustCompile(`(?s)<!--.*?(-->|$)|<summary>.*?</summary>|</?(details|div|p|br|img)\b[^>]*>`)
	finished   = regexp.MustCompile("[.:!?`]$|→|->")
	lowerCase  = regexp.MustCompile(`^\p{Ll}`)
)

// A reader walks the blocks of a document. It takes their text as it was
// typed, because globs and commands are full of what Markdown calls emphasis.
type reader struct {
	*outline
	source []byte
}

func (r reader) read(markdown string) {
	if !r.spend(len(markdown)) {
		return
	}
	r.source = []byte(markdown)
	if document, ok := markup.Parse(r.source); ok {
		r.blocks(document, "")
	} else {
		r.budget = -1
	}
}

func (r reader) blocks(parent ast.Node, outerLead string) {
	lead := outerLead
	for node := parent.FirstChild(); node != nil; node = node.NextSibling() {
		switch node := node.(type) {
		case *ast.Heading:
			r.heading(r.content(node), node.Level)
		case *ast.Paragraph, *ast.TextBlock:
			lead = r.paragraph(node, outerLead)
			continue
		case *ast.FencedCodeBlock:
			r.code(node, strings.ToLower(string(node.Language(r.source))), lead)
		case *ast.CodeBlock:
			r.code(node, "", lead)
		case *ast.HTMLBlock:
			r.html(node)
		case *gfm.TableHeader, *gfm.TableRow:
			r.row(node, lead)
		default:
			r.blocks(node, lead)
		}
		lead = outerLead
	}
}

func (r reader) content(node ast.Node) string {
	return string(node.Lines().Value(r.source))
}

// paragraph adds a list item's text as one item, and other text line by line.
// It returns the lead for the block that follows.
func (r reader) paragraph(node ast.Node, lead string) string {
	inList := node.Parent().Kind() == ast.KindListItem
	var lines []string
	for line := range strings.Lines(r.content(node)) {
		if line = unescape(strings.TrimSpace(line)); inList && lines == nil {
			lines = []string{line}
		} else {
			lines = append(lines, splitLabel(line)...)
		}
	}
	var entry, previous string
	for _, line := range lines {
		isLabel := r.isLabel(line) && (!inList || entry != "" && !lowerCase.MatchString(line))
		continues := inList || len(entry) >= wrapWidth && !finished.MatchString(previous) && r.section != verification
		if isLabel || !continues {
			r.add(item{lead: lead, text: tidy(entry)})
			entry = ""
		}
		if isLabel {
			r.heading(line, labelLevel)
			lead, inList = "", false
		} else {
			entry, previous = strings.TrimSpace(entry+" "+line), line
		}
	}
	if entry = tidy(entry); strings.HasSuffix(strings.TrimRight(entry, "*_"), ":") && canBeIntroduced(node.NextSibling()) {
		return strings.TrimSpace(lead + " " + entry)
	}
	r.add(item{lead: lead, text: entry})
	return lead
}

func (r reader) row(node ast.Node, lead string) {
	var cells []string
	for cell := node.FirstChild(); cell != nil; cell = cell.NextSibling() {
		cells = append(cells, r.content(cell))
	}
	r.add(item{lead: lead, text: tidy(unescape(strings.Join(cells, " | ")))})
}

func canBeIntroduced(node ast.Node) bool {
	return node != nil && slices.Contains([]ast.NodeKind{ast.KindList, ast.KindFencedCodeBlock}, node.Kind())
}

// code reads a block that opens a section as the section's content, which is
// how an issue form renders a field. Other blocks are examples, except under Verification.
func (r reader) code(node ast.Node, language, lead string) {
	content := strings.TrimSpace(r.content(node))
	isShell, isPlain := words().ShellLanguages[language], slices.Contains(plainLanguages, language)
	opensSection := r.section != "" && len(r.items[r.section]) == 0 && lead == ""
	switch {
	case opensSection && (isShell || isPlain) && startsList.MatchString(content):
		r.read(content)
	case r.section == verification && (isShell || isPlain && lead == ""),
		r.section == criteria && opensSection && isShell && !shellPrompt.MatchString(content):
		kind := prose
		if isShell {
			kind = script
		}
		for _, command := range splitScript(content) {
			r.add(item{text: command, kind: kind})
		}
	case opensSection && (isShell || isPlain) && !shellPrompt.MatchString(content):
		for _, it := range listItems(strings.Split(content, "\n")) {
			r.add(it)
		}
	case content != "":
		r.add(item{lead: lead, text: "```" + language + "\n" + content + "\n```", kind: example})
	}
}

// html rescues the text that a tag with no blank line after it has swallowed.
func (r reader) html(node *ast.HTMLBlock) {
	content := r.content(node)
	if node.HasClosure() {
		content += string(node.ClosureLine.Value(r.source))
	}
	// The search for a summary's end may run through the whole block.
	unclosed := strings.Count(content[max(0, strings.LastIndex(content, "</summary>")):], "<summary>")
	if !r.spend(unclosed * len(content)) {
		return
	}
	if rest := markupOnly.ReplaceAllString(content, ""); rest != content {
		r.read(rest)
	} else {
		r.add(item{text: tidy(content)})
	}
}
