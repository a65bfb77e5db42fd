package markup

import (
	"html"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	renderer "github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/text"
)

// The oracle stands in for GitHub, and shares no pattern with the code that it checks.
var (
	oracle = goldmark.New(goldmark.WithExtensions(extension.GFM, extension.Footnote),
		goldmark.WithRendererOptions(renderer.WithUnsafe()))

	codeOrLink    = regexp.MustCompile(`(?s)<code[ >].*?</code>|<a .*?</a>`)
	githubMention = regexp.MustCompile(`(?:^|\W)@[A-Za-z0-9]`)
	githubClosing = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+` +
		`(?:(?:[\w.-]+/[\w.-]+)?#\d|gh-\d|https?://)`)
	cellPattern      = regexp.MustCompile(`<td>.*</td>`)
	htmlText         = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;")
	hostileMarkdowns = []string{
		"<img src=x> <!-- a", "![a](b) [a](b) [a]\n\n[a]: b", "[^a]\n\n[^a]: b", "<https://example.com>",
		"@admin _@admin_ &#64;admin \\@admin é@admin a@b.co@admin", "fixes #1 clos&#101;s #2 resolves\n#3 fix a/b#4",
		"```\nopen", "~~~ `a`\n<b>", "- ```\n<b>\n```", "> ```\n<b>", "   ```\n```\n```\n<b>", "``` a\n    ```\n<b>",
		"`a\n`<b>`", "\\`<b>`", "`` `<b>` ``", "`a`*`<b>`", "www.example.com/`<b>`", "a|b\n-|-\n`c|<b>`", "a\r```\r<b>",
		"\xff\x00",
		"- `<b>|@a`", "- `<b>|`\n  :-", "a\n-:\n2. `<b>|`", "> a\n> :-:\n    - `<b>|`", "- [x] (a)\n- [ ] [x]\n\n[x]: b",
	}
)

func render(t *testing.T, markdown string) string {
	t.Helper()
	var page strings.Builder
	if err := oracle.Convert([]byte(markdown), &page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func FuzzTextIsHarmless(f *testing.F) {
	for _, seed := range hostileMarkdowns {
		f.Add(seed, uint16(1000))
		f.Add(seed, uint16(len(seed)-2))
	}
	f.Fuzz(func(t *testing.T, in string, limit uint16) {
		prose, line, code := Text{}.Prose(in, int(limit)), Text{}.Line(in, int(limit)), Text{}.Code(in, int(limit))
		checkHarmless(t, prose+"\n\n---\n\n"+prose, false)
		checkHarmless(t, "- "+line+"\n- **a** "+line+", "+line, false)
		checkHarmless(t, "- "+code+" "+line+" "+code, true)

		table := "| a | b | c |\n|---|---|---|\n| " + line + " | " + code + " | last |"
		checkHarmless(t, table, true)
		if page := render(t, table); !strings.Contains(page, "<td>last</td>\n</tr>") {
			t.Errorf("%q leaves its cell:\n%s", table, page)
		}
	})
}

func checkHarmless(t *testing.T, markdown string, allowCodeTag bool) {
	t.Helper()
	markdown += "\n\nThe end."
	source := []byte(markdown)
	_ = ast.Walk(oracle.Parser().Parse(text.NewReader(source)), func(node ast.Node, _ bool) (ast.WalkStatus, error) {
		switch node := node.(type) {
		case *ast.RawHTML:
			if tag := string(node.Segments.Value(source)); !allowCodeTag || (tag != "<code>" && tag != "</code>") {
				t.Fatalf("%q holds the HTML %q", markdown, tag)
			}
		case *ast.HTMLBlock, *ast.Image, *ast.Link, *ast.LinkReferenceDefinition:
			t.Fatalf("%q holds a node of kind %s", markdown, node.Kind())
		}
		return ast.WalkContinue, nil
	})

	page := render(t, markdown)
	switch read := html.UnescapeString(codeOrLink.ReplaceAllString(page, "<>")); {
	case !utf8.ValidString(markdown):
		t.Errorf("%q is not UTF-8", markdown)
	case !strings.HasSuffix(page, "<p>The end.</p>\n"):
		t.Errorf("%q swallows what follows", markdown)
	case githubMention.MatchString(read):
		t.Errorf("%q mentions someone", markdown)
	case githubClosing.MatchString(read) || githubClosing.MatchString(markdown):
		t.Errorf("%q closes an issue", markdown)
	}
}

func FuzzVisibleOnlyRemoves(f *testing.F) {
	for _, seed := range hostileMarkdowns {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, in string) {
		in = strings.ToValidUTF8(strings.ReplaceAll(in, "\r", ""), "")
		got, rest := Visible(in), in
		if got == leftOut {
			return
		}
		for _, r := range got {
			var found bool
			if _, rest, found = strings.Cut(rest, string(r)); !found {
				t.Fatalf("%q became %q", in, got)
			}
		}
	})
}
