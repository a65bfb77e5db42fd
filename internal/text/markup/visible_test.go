package markup

import "testing"

func TestVisibleRemoves(t *testing.T) {
	for _, c := range []conversion{
		{"a comment in a line", "a <!-- x --> b", "a  b"},
		{"a comment over several paragraphs", "a\n\n<!-- x\n\ny -->\nb", "a\n\n\nb"},
		{"a comment within HTML", "<details><!-- x -->a</details>", "<details>a</details>"},
		{"a comment in a table", "|a|\n|-|\n|b<!-- x -->|", "|a|\n|-|\n|b|"},
		{"a comment that never ends", "a\n\n<!-- x\n\ny", "a\n\n"},
		{"all that an open comment in HTML swallows", "<div><!-- x\n\ny\n\n<!-- z -->\na", "<div>\na"},
		{"no more than an empty comment", "<div><!-->a<!--->b</div>", "<div>ab</div>"},
		{"instructions and declarations", "a <?x?> <!X y> b", "a   b"},
		{"a definition that no link uses", "a\n\n[//]: # (x)\nb", "a\n\n\nb"},
		{"a definition with its title on the next line", "[x]: y\n  'z'\n\na", "\n\na"},
		{"a definition that only code names", "`[x]`\n\n[x]: y 'z'", "`[x]`\n\n"},
		{"a definition that names itself", "[x]: y 'see [x] now'", ""},
		{"a definition that an earlier one overrides", "[a]\n\n[a]: b\n[a]: x 'y'", "[a]\n\n[a]: b\n"},
		{"a definition after bare carriage returns", "a\r\r[x]: y", "a\n\n"},
		{"a footnote that nothing refers to", "a\n\n[^x]: y z\n\n    w\n\nb", "a\n\n\n\nb"},
		{"empty footnotes", "a\n\n[^x]:\n[^y]:\n\nb", "a\n\n\n\n\nb"},
		{"surplus cells", "|a|b|\n|-|-|\n|c|d|x|y|\n|e||x\nf | g\\|h | x", "|a|b|\n|-|-|\n|c|d|\n|e||\nf | g\\|h |"},
		{"surplus cells in a quote", "> |a|\n> |-|\n>\t|`b|x`|\n> |c|", "> |a|\n> |-|\n>\t|`b|\n> |c|"},
		{"a definition that only a surplus cell uses", "|a|\n|-|\n|b|[x]|\n\n[x]: y", "|a|\n|-|\n|b|\n\n"},
		{"words after a fence's language", "```c++ x y\na\n```\n- ~~~ sh\tx\n  b", "```c++\na\n```\n- ~~~ sh\n  b"},
		{"words joined to a fence's language", "```go\u00a0x,y\na\n```", "```go\na\n```"},
		{"tag characters", "a\U000e0078\U000e0079b", "ab"},
		{"tag characters behind a flag", "🏴\U000e0078\U000e0079\U000e007f", "🏴"},
		{"changes of direction", "a\u202eb\u2066c", "abc"},
		{"characters without width", "\ufeffa\u200bb\u200dc\u00add\u3164e\x1b", "abcde"},
		{"a run of selectors", "😀\ufe0f\ufe0f\ufe01\U000e0101", "😀\ufe0f"},
		{"a run of joiners", "é\u200d\u200c\u200d", "é\u200d"},
		{"carriage returns", "a\r\nb", "a\nb"},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := Visible(c.in); got != c.want {
				t.Errorf("%+q\n got %+q\nwant %+q", c.in, got, c.want)
			}
		})
	}
}

func TestVisibleKeeps(t *testing.T) {
	for name, in := range map[string]string{
		"types and tags":            "List<String>, a < b, <kbd>x</kbd>\n\n<T>\nx",
		"spacing and punctuation":   "  a \t\n\n\n* b  \n1) c\\*&amp;\u00a0\n",
		"comments in code":          "`<!-- a -->`\n\n```html\n<!-- b -->\n```\n\n    <!-- c -->\n",
		"full and short rows":       "|a|b|\n|-|-|\n|c|d\\|e| \n|f|\n|\ng|h",
		"pipes outside a table":     "a|b|c\nd|e|f|g",
		"an escaped comment":        `\<!-- a -->`,
		"definitions in use":        "[a][B  c] ![d] [e]: see\n\n[b c]: x\n[d]: y\n[e]: z",
		"a footnote in use":         "a[^1]\n\n[^1]: b c",
		"a family":                  "👩\u200d👩\u200d👧",
		"a styled and joined emoji": "❤\ufe0f\u200d🔥",
		"keycaps":                   "1\ufe0f\u20e3 #\ufe0f\u20e3",
		"the flag of Scotland":      "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f",
		"Persian":                   "می\u200cخواهم",
		"an Arabic number sign":     "\u0600١٢",
		"Devanagari and Sinhala":    "क्\u200dष ශ්\u200dරී",
	} {
		t.Run(name, func(t *testing.T) {
			if got := Visible(in); got != in {
				t.Errorf("\n got %+q\nwant %+q", got, in)
			}
		})
	}
}
