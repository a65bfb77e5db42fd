package convention

import (
	"regexp"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/renderer/html"
)

func TestTemplate(t *testing.T) {
	for want, tree := range map[string]files{
		"":         {".github/PULL_REQUEST_TEMPLATE/a.md": "one of several", "src/pull_request_template.md": "elsewhere"},
		"first\n":  {".github/Pull_Request_Template.md": "\ufefffirst\r\n", "pull_request_template.md": "second"},
		"docs":     {"docs/PULL_REQUEST_TEMPLATE": "docs"},
		"a line\n": {"pull_request_template.txt": "a line\n" + strings.Repeat("x", maxTemplate)},
	} {
		equal(t, Template(tree.tree()), want)
	}
}

var fillCases = map[string]struct{ template, want string }{
	"empty": {"<!-- Thanks! -->\n", "SUMMARY\n\nTESTING"},
	"headings": {
		"## Why\n## Type of change\n- [X] Bug\n## Description\n<!-- a\n## Summary -->\nSay what.\n\nFixes # (issue)\n" +
			"## How has this been tested?\n- [ ] Manually",
		"## Why\n## Type of change\n- [ ] Bug\n## Description\n\nSay what.\n\nSUMMARY\n\nFixes #7\n\n" +
			"## How has this been tested?\n\nTESTING\n\n- [ ] Manually",
	},
	"other headings": {"**Test plan**:\n\nWhat changed\n---", "**Test plan**:\n\nTESTING\n\nWhat changed\n---\n\nSUMMARY"},
	"examples": {
		"- Closes #123\nResolves: #<number>\nWrite it so: fixes a/b#45.",
		"SUMMARY\n\nCloses #7\n\nWrite it so: fixes #….\n\nTESTING",
	},
	"code": {
		"```release-note\n## Summary\n- [x] Tests pass",
		"SUMMARY\n\n```release-note\n## Summary\n- [x] Tests pass\n```\n\nTESTING",
	},
	"details":   {"<details>\n\n`<details>`", "SUMMARY\n\n<details>\n\n`<details>`\n\n</details>\n\nTESTING"},
	"addressed": {"cc @acme/team &#64;ann\n/assign\n\n<!-- open", "SUMMARY\n\ncc @·acme/team @·ann\n·/assign\n\nTESTING"},
}

func TestFill(t *testing.T) {
	for name, c := range fillCases {
		t.Run(name, func(t *testing.T) {
			got := Fill(c.template, Facts{Summary: "SUMMARY", Testing: "TESTING", Issue: 7})
			equal(t, strings.ReplaceAll(got, "\u200b", "·"), c.want)
		})
	}
	equal(t, Fill("Fixes #123", Facts{Summary: "SUMMARY"}), "SUMMARY")
}

func TestABoxIsTickedOnlyByItsFacts(t *testing.T) {
	var f Facts
	switches := map[string]*bool{
		"tests": &f.TestsPassed, "lint": &f.LintPassed, "build": &f.BuildPassed,
		"types": &f.TypesPassed, "added": &f.TestsAdded,
		"log": &f.ChangelogChanged, "docs": &f.DocsChanged, "signoff": &f.SignedOff, "title": &f.TitleConforms,
	}
	for sentence, needs := range map[string]string{
		"All tests pass.": "tests",
		"New and existing unit tests pass locally with my changes":                   "tests added",
		"Lint, type-check and tests pass":                                            "lint types tests",
		"The code compiles; I've added tests":                                        "build added",
		"I have added tests that prove my fix is effective or that my feature works": "added",
		"Updated `CHANGELOG.md` (if applicable)":                                     "log",
		"**Docs** have been updated":                                                 "docs",
		"Commits are signed off (DCO)":                                               "signoff",
		"The PR title follows [Conventional Commits](https://example.com)":           "title",

		"I have signed the CLA": "", "I agree to the DCO": "", "Commits are signed": "", "I have read CONTRIBUTING": "",
		"Tests pass and I tested it manually": "", "I read the guide and tests pass": "", "Tests pass\n  on Windows": "",
		"Tests do not pass": "", "No tests added": "", "Tests are not needed": "",
		"Docs updated or not needed": "", "Tests pass?": "",
		"Integration tests pass": "", "`make e2e` passes": "", "Tests pass in CI": "",
		"Tests": "", "Documentation update": "", "": "",
	} {
		for without := range switches {
			for name, fact := range switches {
				*fact = name != without
			}
			want := needs != "" && !strings.Contains(needs, without)
			if got := strings.HasPrefix(Fill("- [x] "+sentence, f), "- [x]"); got != want {
				t.Errorf("%q with every fact but %s: ticked is %t", sentence, without, got)
			}
		}
	}
}

func FuzzFillLeavesNothingOpen(f *testing.F) {
	for _, c := range fillCases {
		f.Add(c.template)
	}
	for _, seed := range []string{
		"<pre>", "<div>\n```\n\n```", "- ```\n  a\n  ```", "<!<!-- -->-- a", "fixes\n#1", "~~~ `a`\n@b",
	} {
		f.Add(seed)
	}
	github := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(html.WithUnsafe()))
	acts := regexp.MustCompile(`(?i)(^|\W)@[a-z0-9]|\b(closes|fixes|resolves):?\s+#\d`)
	f.Fuzz(func(t *testing.T, template string) {
		body := Fill(template, Facts{Summary: "Summary"})
		var page strings.Builder
		if err := github.Convert([]byte(body+"\n\nThe end."), &page); err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(page.String(), "<p>The end.</p>\n") || acts.MatchString(body) {
			t.Errorf("%q became %q", template, body)
		}
	})
}
