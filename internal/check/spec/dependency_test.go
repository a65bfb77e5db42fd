package spec_test

import (
	"fmt"
	"strings"
	"testing"

	"colony.example/colony/internal/check/spec"
)

func TestDependsOn(t *testing.T) {
	const heading = "## Depends On\n"
	for _, c := range []struct{ text, refs, problems string }{
		{heading + "#12", "#12", ""},
		{heading + "- #1, #2 and acme/web.js#3 (the form)\n- #1", "#1 #2 acme/web.js#3", ""},
		{heading + "https://github.com/acme/web/issues/4#issuecomment-9", "acme/web#4", ""},
		{heading + "[#5](https://git.example.com/acme/web/pull/5)", "acme/web#5", ""},
		{heading + "| #6 | the form |\n|-|-|\n| #7 | the cart |", "#6 #7", ""},
		{heading + "None.", "", ""},
		{heading + "- N/A", "", ""},
		{"Depends on #1\n\nTotals go negative.", "#1", ""},
		{"**Depends on:** acme/web#1", "acme/web#1", ""},
		{"Depends on the size of the cart.", "", ""},

		{heading + "- #1\n- the new cart", "#1", "error"},
		{heading + "12", "", "error"},
		{heading + "#0", "", "error"},
		{heading + "#99999999999999999999", "", "error"},
		{heading + "#1, web#2", "#1", "error"},
		{heading + "#12, 13", "#12", "error"},
	} {
		t.Run(c.text, func(t *testing.T) {
			got := spec.Parse(c.text, exists)
			var refs []string
			for _, ref := range got.DependsOn {
				refs = append(refs, fmt.Sprintf("%s#%d", ref.Repo, ref.Number))
			}
			equal(t, strings.Join(refs, " "), c.refs)
			equal(t, severities(got), c.problems)
		})
	}
}
