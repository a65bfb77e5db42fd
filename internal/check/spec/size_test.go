package spec_test

import (
	"testing"

	"colony.example/colony/internal/check/spec"
)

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
