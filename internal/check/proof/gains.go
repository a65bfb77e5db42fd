package proof

import "slices"

// gains is what a change adds to its tests. Something lost in one place and
// gained in another has only moved.
type gains struct {
	checks     tally // assertions and table rows, by their text
	vocabulary set   // of the test code that is new or changed, and in use
	expected   set   // the values in those assertions and rows
	exist      bool
}

func (d *diff) gains() gains {
	g := gains{checks: tally{}, vocabulary: set{}, expected: set{}}
	mentions := tally{}
	for _, f := range d.files {
		for _, t := range f.new.code {
			mentions[t.text]++
		}
		if f.New != nil && f.new.code == nil && isTestFile(f.Path) && !isSource(f.Path) && len(f.New) <= maxSource {
			data, _ := lex(javascript, f.New) // near enough for cases in JSON or YAML
			g.vocabulary.merge(data.values())
			g.exist = true
		}
	}
	for _, f := range d.successions() {
		if f.old.text == f.new.text || !f.new.isTest && mentions[f.new.leaf] < 2 {
			continue
		}
		g.vocabulary.merge(f.new.code.values(), f.new.table.values(), f.new.code.vocabulary(word))
		for _, check := range without(f.new.checks(), f.old.checks(), code.String) {
			g.checks[check.String()]++
			g.expected.merge(check.values())
			g.exist = true
		}
	}
	return g
}

// checks lists a unit's table rows and the assertions that can fail.
func (u *unit) checks() []code {
	all := slices.Clone(u.rows)
	for _, a := range only(u.assertions, assertion.canFail) {
		all = append(all, a.code)
	}
	return all
}

// cover reports whether the new tests use nearly all of the values in some old
// code, and most of its names, as they do when tests are merged into a table or split up.
func (g gains) cover(c code) bool {
	values, words := c.values(), c.vocabulary(word)
	if len(values) == 0 {
		return g.exist && words.countIn(g.vocabulary)*5 >= len(words)*4
	}
	return g.exist && values.countIn(g.vocabulary) >= len(values)-len(values)/5 && words.countIn(g.vocabulary)*3 >= len(words)
}
