package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/text/collect"
)

// A removal is what a change takes out of the product, and tests may go with.
type removal struct {
	names   collect.Set // no longer declared
	options collect.Set // fields that are no longer read
	strings collect.Set
	phrases []string    // the first of the strings that have several words
	modules collect.Set // the stems of deleted files
}

func (d *Diff) removal() removal {
	r := removal{names: collect.Set{}, options: collect.Set{}, strings: collect.Set{}, modules: collect.Set{}}
	declared, remaining, bodies, stems, tested := collect.Set{}, collect.Set{}, collect.Set{}, collect.Set{}, collect.Set{}
	for _, f := range d.files {
		declared.Add(f.new.Declared...)
		remaining.Merge(f.new.Product.TokenSet(source.Word, source.String))
		if f.Old == nil {
			stems[stem(f.Path)] = true
		}
		known := collect.CountsOf(f.old.Declared)
		for _, u := range f.new.Units {
			if u.ForTests {
				tested.Merge(u.Code.TokenSet(source.Word))
			} else if known[u.ShortName] == 0 && len(u.Body) > 3 {
				bodies[u.Body.String()] = true
			}
		}
	}
	renamed := collect.Set{} // no longer declared, because their code has another name
	for _, f := range d.files {
		for _, u := range f.old.Units {
			if !u.ForTests && !declared[u.ShortName] && bodies[u.Body.String()] {
				renamed[u.ShortName] = true
			}
		}
		// A name that the remaining tests use has not gone, whoever declares it.
		isGone := func(name string) bool { return !declared[name] && !tested[name] && !renamed[name] && len(name) > 1 }
		r.names.Add(collect.Filter(f.old.Declared, isGone)...)
		if f.New == nil && language.IsSource(f.Path) && !f.new.ForTests && !stems[stem(f.Path)] {
			r.modules[stem(f.Path)] = true
		}
		shrank := len(f.new.Product) < len(f.old.Product)
		for i, t := range f.old.Product {
			if shrank && !remaining[t.Text] && t.Kind == source.String && len(t.Text) > len(`"ab"`) {
				r.addString(t.Text)
			} else if shrank && !remaining[t.Text] && t.Kind == source.Word && f.old.Product.At(i-1) == "." {
				r.options[t.Text] = true
			}
		}
	}
	return r
}

// followsRemoval reports whether a test has stopped using something that the product has lost.
func (d *Diff) followsRemoval(f pairing) bool {
	return d.removed.usedBy(f.old.Code) && (f.new == nil || !d.removed.usedBy(f.new.Code))
}

// removedFeature is the same in any language, for the whole change: a name that both the product and its tests
// used is gone from every changed file.
func (d *Diff) removedFeature() bool {
	product, tests, remaining := collect.Set{}, collect.Set{}, collect.Set{}
	for _, f := range d.files {
		before, after := f.tokens(f.old), f.tokens(f.new)
		if remaining.Merge(after.TokenSet(source.Word)); f.old.ForTests {
			tests.Merge(before.TokenSet(source.Word), collect.SetOf(strings.Join(wordsIn(before), " ")))
		} else if len(after) < len(before) {
			for name := range before.TokenSet(source.Word) {
				product[name] = product[name] || len(name) > 3 // a shorter one is only a variable
			}
			product[stem(f.Path)] = product[stem(f.Path)] || f.New == nil
		}
	}
	for name, used := range product {
		if used && tests[name] && !remaining[name] {
			return true
		}
	}
	return false
}

var word = regexp.MustCompile(`\w+`)

// wordsIn lists those inside strings.
func wordsIn(c source.Code) (words []string) {
	for text := range c.TokenSet(source.String) {
		words = append(words, word.FindAllString(text, -1)...)
	}
	return words
}

func (r *removal) addString(text string) {
	r.strings[text] = true
	phrase := strings.Trim(text, `" `)
	if strings.Contains(phrase, " ") && !strings.Contains(phrase, "%") && len(r.phrases) < maxFindings {
		r.phrases = append(r.phrases, phrase)
	}
}

// usedBy reports whether a piece of a test depends on something that was removed.
func (r removal) usedBy(c source.Code) bool {
	local := collect.Set{}
	for i, t := range c {
		switch {
		case t.Kind == source.String && (r.strings[t.Text] || r.inText(t.Text)):
			return true
		case t.Kind != source.Word || local[t.Text]:
		case c.Is(i-1, "let", "const", "var", "mut", "for", "as") || c.At(i+1) == ":=" ||
			c.At(i+1) == "=" && t.NewLine && !c.Is(i-1, "(", ","):
			local[t.Text] = true
		case r.names[t.Text], r.options[t.Text] && c.Is(i+1, ":", "="):
			return true
		}
	}
	return false
}

// inText finds a removed flag, keyword or phrase in a longer string.
func (r removal) inText(text string) bool {
	for part := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune(` "=:,`, r) }) {
		if r.strings[`"`+part+`"`] || r.strings[`"`+strings.TrimPrefix(part, "--")+`"`] {
			return true
		}
	}
	return slices.ContainsFunc(r.phrases, func(phrase string) bool { return strings.Contains(text, phrase) })
}

// loadedBy reports whether a file imports a removed module by its path.
func (r removal) loadedBy(s *source.File) bool {
	return slices.ContainsFunc(s.Code, func(t source.Token) bool {
		return t.Kind == source.String && strings.HasPrefix(t.Text, `".`) && r.modules[stem(strings.Trim(t.Text, `"`))]
	})
}

var testAffix = regexp.MustCompile(`^test_|[_.-](test|spec)$`)

// stem is the name that a module and its test file share.
func stem(name string) string {
	base := testAffix.ReplaceAllString(strings.TrimSuffix(path.Base(name), path.Ext(name)), "")
	if collect.OneOf(base, "index", "__init__", "mod", "main") {
		return path.Base(path.Dir(name))
	}
	return base
}

// additions is what a change adds to its tests. Something lost in one place and
// gained in another has only moved.
type additions struct {
	checks   collect.Counts // assertions and table rows, by their text
	tokens   collect.Set    // of the test code that is new or changed, and in use
	expected collect.Set    // the values in those assertions and rows
	nonEmpty bool
}

func (d *Diff) additions() additions {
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
