package slack

import (
	"strings"
	"testing"
)

func TestMarkdown(t *testing.T) {
	for text, want := range map[string]string{
		"List&lt;String&gt; &amp;&amp; &amp;lt;":            "List<String> && &lt;",
		"&lt;@U1&gt; is typed, <@U1> is meant":              "<@U1> is typed, name-of-U1 is meant",
		"<#C1|general> <#C2|> <#C3>":                        "#general #name-of-C2 #name-of-C3",
		"<!here> <!subteam^S1|@payments>":                   "here payments",
		"<!date^1700000000^{date}|14 November>":             "14 November",
		"<https://example.com/?a=1&amp;b=2>":                "https://example.com/?a=1&b=2",
		"<https://example.com/x|the docs>":                  "the docs (https://example.com/x)",
		"<http://main.py|main.py> <mailto:a@b.org|a@b.org>": "main.py a@b.org",
		"It says ```panic: $1\nexit 2``` and stops":         "It says\n```\npanic: $1\nexit 2\n```\nand stops",
		"Run\n```\n  make\n```\nthen ```a```":               "Run\n```\n  make\n```\nthen\n```\na\n```",
		"<@U0> <@U0|colony>: ask <@U01>":                    "ask name-of-U01",
	} {
		if got := markdown(withoutMention(text, "U0"), func(id string) string { return "name-of-" + id }); got != want {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestTitleOf(t *testing.T) {
	for body, want := range map[string]string{
		"Fix  refunds\nThey round up.": "Fix refunds",
		"```\npanic: nil map\n```":     "panic: nil map",
		"> It crashed":                 "It crashed",
		strings.Repeat("é", 200):       strings.Repeat("é", 48) + "…",
		" \n":                          "",
	} {
		if got := titleOf(body); got != want {
			t.Errorf("the title of %q is %q, want %q", body, got, want)
		}
	}
}
