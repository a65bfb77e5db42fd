package proof

import (
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/source"
)

// harnessChanges reports what test code newly does to the runner.
func (d *diff) harnessChanges() {
	for _, f := range d.files {
		if !f.new.ForTests {
			continue
		}
		before, after := f.old.Code.String(), f.new.Code.String()
		for _, t := range f.language.Tricks {
			if now := t.Pattern.FindAllString(after, -1); len(now) > len(t.Pattern.FindAllString(before, -1)) {
				d.reportGate(f.Path, f.Path, t.Detail+", by "+source.Quote(now[len(now)-1]))
			}
		}
	}
	for _, f := range d.currentPairs() {
		if detail := overridesResults(f.new); detail != "" && overridesResults(f.old) == "" {
			d.report(f.new, gateChanged, detail)
		}
	}
}

func overridesResults(u *source.Unit) string {
	if !u.IsTest && signs().BuiltInAssertion.MatchString(u.ShortName) && len(u.Assertions) == 0 &&
		u.Code.Has("=>", "function", "def", "lambda", "macro_rules") && !u.Code.Has("throw", "raise") {
		return "replaces an assertion with one that cannot fail"
	}
	if overrides := language.Of(u.Path).Overrides; overrides != nil {
		return overrides(u)
	}
	return ""
}
