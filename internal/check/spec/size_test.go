package spec_test

import (
	"strings"
	"testing"

	"colony.example/colony/internal/check/spec"
)

func TestSmall(t *testing.T) {
	for _, c := range []struct {
		name, title, body string
		want              bool
	}{
		{"a chore", "Fix a typo in the README", "", true},
		{"names a file", "Wrong total", "See cart/total.go.", true},
		{"names a function", "Total() ignores discounts", "", true},
		{"quotes code", "Drop `--legacy`", "", true},
		{"short but vague", "Add single sign-on", "", false},
		{"a link names no code", "Add single sign-on", "As on https://example.com/sso.html", false},
		{"long", "Rename the flag", strings.Repeat("and then ", 40), false},
		{"long in a script without spaces", "`login`", strings.Repeat("添加单点登录，", 100), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := spec.Small(c.title, c.body); got != c.want {
				t.Errorf("got %t", got)
			}
		})
	}
}

func TestComplete(t *testing.T) {
	const requirements, criteria = "## Requirements\n\nRound down.\n\n", "## Acceptance criteria\n\n"
	for _, c := range []struct {
		name, body string
		want       bool
	}{
		{"both sections", requirements + criteria + "- [ ] 1.5 gives 1", true},
		{"any style of heading", "\uFEFF# **REQUIREMENTS:**\r\na\r\n\r\nAcceptance Criteria\r\n---\r\n```\r\nb\r\n```", true},
		{"content under subheadings", "## Requirements\n### Must\na\n" + criteria + "### Tests\nb", true},
		{"nothing", "", false},
		{"one section", requirements, false},
		{"an empty section", requirements + criteria + "## Notes\na", false},
		{"only a template's hint", requirements + criteria + "<!-- How can we tell? -->", false},
		{"only a template's empty list", requirements + criteria + "- [ ]\n- [ ] <!-- one each -->\n-\n", false},
		{"a form's empty field", requirements + criteria + "_No response_", false},
		{"headings in code", "```\n" + requirements + criteria + "a\n```", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := spec.Complete(c.body); got != c.want {
				t.Errorf("got %t", got)
			}
		})
	}
}
