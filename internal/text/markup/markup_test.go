package markup

import (
	"strings"
	"testing"
	"unicode/utf8"

	"colony.example/colony/internal/text/secret"
)

const roomy = 1 << 20

// shown makes the gaps in a text visible.
func shown(s string) string { return strings.ReplaceAll(s, gap, "·") }

type conversion struct{ name, in, want string }

func expect(t *testing.T, convert func(string, int) string, cases []conversion) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			if got := shown(convert(c.in, roomy)); got != c.want {
				t.Errorf("%q\n got %q\nwant %q", c.in, got, c.want)
			}
		})
	}
}

func TestPlain(t *testing.T) {
	expect(t, Text{}.Plain, []conversion{
		{"leaves ordinary text alone", "List<String> & a[0] | #12\n\tnext", "List<String> & a[0] | #12\n\tnext"},
		{"mentions nobody", "@admin, (@acme/team) @@@admin", "@·admin, (@·acme/team) @·@·@·admin"},
		{"mentions nobody after a script without spaces", "谢谢@admin", "谢谢@·admin"},
		{"keeps an address", "admin@example.com", "admin@example.com"},
		{"mentions nobody after an address", "a@example.com@admin", "a@·example.com@·admin"},
		{"completes no keyword that stands before it", "acme/app#1 is done", "·acme/app#1 is done"},
		{"closes no issue by number", "Fixes #1, CLOSED: #2, resolve\nGH-3", "Fi·xes #1, CLOS·ED: #2, resolv·e\nGH-3"},
		{
			"closes no issue elsewhere", "fix acme/app#1 closes:a/b#2 fixed https://x",
			"fi·x acme/app#1 clos·es:a/b#2 fi·xed https://x",
		},
		{"sees a keyword that a control character split", "fi\x00xes #1", "fi·xes #1"},
		{"keeps a keyword without a reference", "fixes the bug in #1", "fixes the bug in #1"},
		{"skips no CI", "[skip ci] [CI skip] skip-checks: true", "[·skip ci] [·CI skip] skip-·checks: true"},
		{"commands no bot", "/approve\n  /lgtm\na/b", "·/approve\n  ·/lgtm\na/b"},
		{"drops controls and changes of direction", "a\r\n\x1b[0mb\u202ec", "a\n[0mbc"},
		{"mends invalid UTF-8", "a\xffb", "a\uFFFDb"},
	})
}

func TestTitleIsOneLine(t *testing.T) {
	expect(t, Text{}.Title, []conversion{{"joins lines", " Add\r\n\ta\u2028flag ", "Add a flag"}})
}

func TestBlock(t *testing.T) {
	expect(t, func(s string, limit int) string { return Text{}.Block(s, "go", limit) }, []conversion{
		{"keeps code as it is", "@Test\nList<String> a", "```go\n@Test\nList<String> a\n```"},
		{"outlasts the fences inside", "````\nx", "`````go\n````\nx\n`````"},
	})
}

func TestEveryPlaceMasksSecretsBeforeItCuts(t *testing.T) {
	const password = "a-password-of-the-server"
	text := Text{Secrets: secret.NewScanner(password)}
	for name, convert := range map[string]func(string, int) string{
		"Plain": text.Plain, "Title": text.Title, "Code": text.Code, "Line": text.Line, "Prose": text.Prose,
		"Block": func(s string, limit int) string { return text.Block(s, "", limit) },
	} {
		got := convert("a-pass\x00word-of-the-server and more words", len(password)-1)
		if !strings.Contains(got, "redacted) and more") || !strings.Contains(got, "…") {
			t.Errorf("%s gives %q", name, got)
		}
	}
}

func TestCut(t *testing.T) {
	if got := Cut("héllo wörld", 11); got != "héllo w…" {
		t.Errorf("got %q", got)
	}
	const s = "aé語😀aé語😀"
	for limit := range len(s) + 1 {
		got := Cut(s, limit)
		if len(got) > limit || !utf8.ValidString(got) || (got == s) != (limit == len(s)) {
			t.Errorf("at most %d bytes: got %q", limit, got)
		}
	}
}

// BenchmarkHostileText is the longest comment that GitHub takes, in the forms that make parsers quadratic.
func BenchmarkHostileText(b *testing.B) {
	for _, unit := range []string{
		"@", "`", " `a`", "```\n", "fix ", "fixgh-1", "fix-fixgh-1", "[", "[a](", "[a]: b\n", "[a]: b\n\n", "[^a]: b\n",
		"[^a]",
		">", "- ", "a <!--", "a <?", "<a ", "*a _", "a|b\n-|-\n", "www.a", "\u200d",
	} {
		in := strings.Repeat(unit, 64<<10/len(unit))
		b.Run("Prose/"+unit, func(b *testing.B) {
			for b.Loop() {
				Text{}.Prose(in, roomy)
			}
		})
		b.Run("Visible/"+unit, func(b *testing.B) {
			for b.Loop() {
				Visible(in)
			}
		})
	}
}
