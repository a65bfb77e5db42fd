package proof

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// A removal is what a change takes out of the product, and tests may go with.
type removal struct {
	names   set // no longer declared
	options set // fields that are no longer read
	strings set
	phrases []string // the first of the strings that have several words
	modules set      // the stems of deleted files
}

func (d *diff) removal() removal {
	r := removal{names: set{}, options: set{}, strings: set{}, modules: set{}}
	declared, remaining, bodies, stems, tested := set{}, set{}, set{}, set{}, set{}
	for _, f := range d.files {
		declared.add(f.new.declared...)
		remaining.merge(f.new.product.vocabulary(word, text))
		if f.Old == nil {
			stems[stem(f.Path)] = true
		}
		known := tallyOf(f.old.declared)
		for _, u := range f.new.units {
			if u.forTests {
				tested.merge(u.code.vocabulary(word))
			} else if known[u.leaf] == 0 && len(u.body) > 3 {
				bodies[u.body.String()] = true
			}
		}
	}
	renamed := set{} // no longer declared, because their code has another name
	for _, f := range d.files {
		for _, u := range f.old.units {
			if !u.forTests && !declared[u.leaf] && bodies[u.body.String()] {
				renamed[u.leaf] = true
			}
		}
		// A name that the remaining tests use has not gone, whoever declares it.
		r.names.add(only(f.old.declared, func(name string) bool { return !declared[name] && !tested[name] && !renamed[name] && len(name) > 1 })...)
		if f.New == nil && isSource(f.Path) && !isTestFile(f.Path) && !stems[stem(f.Path)] {
			r.modules[stem(f.Path)] = true
		}
		shrank := len(f.new.product) < len(f.old.product)
		for i, t := range f.old.product {
			if shrank && !remaining[t.text] && t.kind == text && len(t.text) > len(`"ab"`) {
				r.addString(t.text)
			} else if shrank && !remaining[t.text] && t.kind == word && f.old.product.at(i-1) == "." {
				r.options[t.text] = true
			}
		}
	}
	return r
}

func (r *removal) addString(text string) {
	r.strings[text] = true
	if phrase := strings.Trim(text, `" `); strings.Contains(phrase, " ") && !strings.Contains(phrase, "%") && len(r.phrases) < maxFindings {
		r.phrases = append(r.phrases, phrase)
	}
}

// usedBy reports whether a piece of a test depends on something that was removed.
func (r removal) usedBy(c code) bool {
	local := set{}
	for i, t := range c {
		switch {
		case t.kind == text && (r.strings[t.text] || r.inText(t.text)):
			return true
		case t.kind != word || local[t.text]:
		case oneOf(c.at(i-1), "let", "const", "var", "mut", "for", "as") || c.at(i+1) == ":=" || c.at(i+1) == "=" && t.newLine && !oneOf(c.at(i-1), "(", ","):
			local[t.text] = true
		case r.names[t.text], r.options[t.text] && oneOf(c.at(i+1), ":", "="):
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
func (r removal) loadedBy(s *source) bool {
	return slices.ContainsFunc(s.code, func(t token) bool {
		return t.kind == text && strings.HasPrefix(t.text, `".`) && r.modules[stem(strings.Trim(t.text, `"`))]
	})
}

var testAffix = regexp.MustCompile(`^test_|[_.-](test|spec)$`)

// stem is the name that a module and its test file share.
func stem(name string) string {
	base := testAffix.ReplaceAllString(strings.TrimSuffix(path.Base(name), path.Ext(name)), "")
	if oneOf(base, "index", "__init__", "mod", "main") {
		return path.Base(path.Dir(name))
	}
	return base
}
