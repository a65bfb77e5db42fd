package markup

import (
	"strings"
	"testing"
)

// fill repeats text up to the size of GitHub's largest comment.
func fill(text string) string { return strings.Repeat(text, 65_000/len(text)) }

var tangles = map[string]string{
	"nested quotes":         fill(">"),
	"nested lists":          fill("- ") + "a",
	"blank lines in a nest": strings.Repeat("- ", 50) + "a" + fill("\n"),
	"unclosed links":        fill("[a]("),
	"unclosed tags":         fill("<a b='"),
	"near addresses":        fill("_a"),
	"definitions":           fill("[a]:b\n"),
	"a wide and sparse table": strings.Repeat("|a", 8000) + "\n" + strings.Repeat("|-", 8000) + strings.Repeat("\na",
		1000),
}

func TestTooComplexMarkdownIsLeftOut(t *testing.T) {
	for name, tangle := range tangles {
		in := "![a](b) <!-- x -->\n\n" + tangle
		if got := Visible(in); got != leftOut {
			t.Errorf("%s became %.40q", name, got)
		}
		if got := Images(in); got != nil {
			t.Errorf("%s shows %q", name, got)
		}
	}
}

func TestLongMarkdownIsNotTooComplex(t *testing.T) {
	for name, in := range map[string]string{
		"a pasted log":      fill("[12:00:01] [INFO] main_loop(worker_1): read <nil> from `queue[3]`\n"),
		"a table":           "|a|b|c|\n|-|-|-|\n" + fill("| [name](https://example.com/a_b) | `x` | 1 |\n"),
		"nested task lists": fill("- [ ] a\n  - [x] b\n    1. c\n       > d\n\n"),
		"short paragraphs":  fill("a\n\n"),
		"one long line":     fill("All work and no play. "),
		"a tangle in code":  "```\n" + fill(">[a](") + "\n```",
	} {
		if got := Visible(in); got != in {
			t.Errorf("%s became %.40q", name, got)
		}
	}
}
