package markup

import "testing"

func TestProse(t *testing.T) {
	expect(t, Text{}.Prose, []conversion{
		{"keeps lists, emphasis and code", "- **a** `List<T>`\n- (`@b`)", "- **a** `List<T>`\n- (`@b`)"},
		{"keeps a pipe in an item's code", "- `a | b` | c\n2. `<d>|`", "- `a | b` &#124; c\n2. `<d>|`"},
		{"keeps no pipe outside a list", "`a|b`", "&#96;a&#124;b&#96;"},
		{"keeps no pipe that a table could cut at", "a\n:-\n2. `<b>|`", "a\n:-\n2. &#96;&lt;b>&#124;&#96;"},
		{"keeps a checkbox", "- [ ] a [ ]\n  1. [x] b", "- [ ] a &#91; ]\n  1. [x] b"},
		{"takes no link for a checkbox", "- [x](a)\n- [x]: a", "- &#91;x](a)\n- &#91;x]: a"},
		{"shows a type's brackets", "List<String>", "List&lt;String>"},
		{"shows an image as written", "![a](b)", "!&#91;a](b)"},
		{"shows an entity as written", "&#64;admin &amp;", "&amp;#64;admin &amp;amp;"},
		{"keeps an address whole", "https://example.com/?a=1&b=2", "https://example.com/?a=1&b=2"},
		{"keeps a block of code", "```go\n@a <b>\n```\n<c>", "```go\n@a <b>\n```\n&lt;c>"},
		{"closes a fence that was left open", "~~~\n```", "````\n```\n````"},
		{"moves a fence to the margin", "- a\n  ```\n  b\n    c\n  ```", "- a\n```\nb\n  c\n```"},
		{"shows the source of a diagram, which could hold links", "```Mermaid\na\n```", "```\na\n```"},
	})
}

func TestLine(t *testing.T) {
	expect(t, Text{}.Line, []conversion{
		{"stays in its cell", "a|b\n\n`c|d`", "a&#124;b &#96;c&#124;d&#96;"},
		{"opens no fence", "```\na", "&#96;&#96;&#96; a"},
		{"escapes nothing after it", `a\`, "a&#92;"},
	})
}

func TestCodeShowsItsTextExactly(t *testing.T) {
	for _, in := range []string{"", "List<String>", "a|b", "`a`", `a\`, "cat __init__.py *.go *.md | wc", "&lt; | ~~a~~"} {
		page := "| a |\n|---|\n| " + Text{}.Code(in, roomy) + " |"
		want := "<td><code>" + htmlText.Replace(in) + "</code></td>"
		if got := cellPattern.FindString(render(t, page)); got != want {
			t.Errorf("%q\n got %s\nwant %s", in, got, want)
		}
	}
}
