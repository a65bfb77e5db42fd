package proof

import (
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/text/collect"
)

// additions is what a change adds to its tests. Something lost in one place and
// gained in another has only moved.
type additions struct {
	checks   collect.Counts // assertions and table rows, by their text
	tokens   collect.Set    // of the test code that is new or changed, and in use
	expected collect.Set    // the values in those assertions and rows
	nonEmpty bool
}

func (d *diff) additions() additions {
	g := additions{checks: collect.Counts{}, tokens: collect.Set{}, expected: collect.Set{}}
	mentions := collect.Counts{}
	for _, f := range d.files {
		for _, t := range f.new.Code {
			mentions[t.Text]++
		}
		if f.New != nil && f.new.Code == nil && f.new.ForTests && !language.IsSource(f.Path) && len(f.New) <= maxSource {
			data, _ := language.LexJavaScript(f.New) // near enough for cases in JSON or YAML
			g.tokens.Merge(data.Values())
			g.nonEmpty = true
		}
	}
	for _, f := range d.currentPairs() {
		if f.old.Text == f.new.Text || !f.new.IsTest && mentions[f.new.ShortName] < 2 {
			continue
		}
		g.tokens.Merge(f.new.Code.Values(), f.new.Table.Values(), f.new.Code.TokenSet(source.Word))
		for _, check := range collect.Without(f.new.Checks(), f.old.Checks(), source.Code.String) {
			g.checks[check.String()]++
			g.expected.Merge(check.Values())
			g.nonEmpty = true
		}
	}
	return g
}

// cover reports whether the new tests use nearly all of the values in some old
// code, and most of its names, as they do when tests are merged into a table or split up.
func (g additions) cover(c source.Code) bool {
	values, words := c.Values(), c.TokenSet(source.Word)
	if len(values) == 0 {
		return g.nonEmpty && words.CountIn(g.tokens)*5 >= len(words)*4
	}
	return g.nonEmpty && values.CountIn(g.tokens) >= len(values)-len(values)/5 && words.CountIn(g.tokens)*3 >= len(words)
}
