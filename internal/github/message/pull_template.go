package message

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"colony.example/colony/internal/github/convention"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
)

// fillTemplate completes the repository's pull request template, if any, with only what Colony has verified.
func (r Renderer) fillTemplate(d pr.Delivery, summary string) string {
	v := d.Run.Work.CurrentVerification()
	if d.Template == "" || v == nil {
		return ""
	}
	changed := func(is func(name string) bool) bool {
		return slices.ContainsFunc(d.Changed, func(name string) bool { return is(strings.ToLower(name)) })
	}
	isChangelog := func(name string) bool { return strings.HasPrefix(path.Base(name), "changelog") }
	isDoc := func(name string) bool {
		return !isChangelog(name) && collect.OneOf(path.Ext(name), ".md", ".mdx", ".rst", ".adoc")
	}
	testsPassed := passed(*v, "test", "unit", "integration", "e2e")
	return r.Text.Secrets.Redact(convention.Fill(d.Template, convention.Facts{
		Summary: summary, Issue: max(d.Change.Number, 0),
		Testing: fmt.Sprintf("Colony ran the gates on %.7s: ", d.Head.SHA) + r.Text.Line(gateSummary(*v), 1000) +
			". The evidence is below.",

		TestsPassed: testsPassed, LintPassed: passed(*v, "lint"),
		BuildPassed: passed(*v, "build"), TypesPassed: passed(*v, "typecheck"),
		TestsAdded: testsPassed && v.RedGreen != nil &&
			(v.RedGreen.Verdict == evidence.RedByAssertion || v.RedGreen.Verdict == evidence.RedByBuild),
		ChangelogChanged: changed(isChangelog), DocsChanged: changed(isDoc),
		SignedOff: d.Run.Policy.Signoff, TitleConforms: d.Run.Policy.Convention.Style == vcs.ConventionalStyle,
	}))
}

// passed reports whether the gates with one of some words in their names have all passed or been skipped,
// and at least one has passed.
func passed(v evidence.Verification, words ...string) (some bool) {
	for _, g := range v.Gates {
		name, _, _ := strings.Cut(strings.ToLower(g.Name), ":")
		named := slices.ContainsFunc(words, func(word string) bool { return strings.Contains(name, word) })
		if named && g.Status != evidence.Skipped {
			if some = g.Status == evidence.Passed; !some {
				return false
			}
		}
	}
	return some
}
