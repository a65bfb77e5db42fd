package proof

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// What a key means is told from its words, which the tools choose much alike.
var (
	exempting = regexp.MustCompile(`(?i)ignore|exclu|disable|skip|omit|norecurse|(^|[._-])allow[_-]|` +
		`passWithNoTests|allowUn|nocheck|suppress|runner$|ResultsProcessor|script-shell|required-features`)
	selecting = regexp.MustCompile(`(?i)(^|\.)(test(Match|Regex|paths|NamePattern|Dir)|` +
		`python_(files|classes|functions)|include|files|roots|spec|f?grep|default-members|default-filter|new(-from-\w+)?)$`)
	enforcing = regexp.MustCompile(`(?i)enable|select|strict|rules\.|lints\.|extends|threshold|fail.under|` +
		`disallow|warn_|check|\.no[A-Z]|filterwarnings`)
	switching = regexp.MustCompile(`(?i)(^|\.)(tests?|doctest|autotests|harness|debug-assertions|` +
		`default|issues-exit-code|typeCheckingMode)$`)
	minimum   = regexp.MustCompile(`(?i)threshold|fail.under|(^|\.)(lines|branches|functions|statements)$`)
	maximum   = regexp.MustCompile(`(?i)max|length|complexity|-threshold$`)
	narrowing = regexp.MustCompile(`(^|\s)(-[kmA]|-run|-skip|-short|` +
		`--(ignore|deselect|collect-only|co|lf|last-failed|cap-lints|test-\w+-pattern)\b\S*)($|[\s=])`)
	warning = regexp.MustCompile(`warn[_-]`)

	// golangci-lint has dropped these, or folded them into others.
	retiredLinters = collect.SetOf("deadcode exportloopref gas golint gosimple ifshort interfacer " +
		"maligned megacheck scopelint structcheck stylecheck tenv typecheck varcheck vet")
	offValues = collect.SetOf("off false False 0 allow warn none")
	// Nobody tests or lints what is built or installed.
	notSource = regexp.MustCompile(`^[*/.^]*(<rootDir>/)?` +
		`(node_modules|dist|build|coverage|target|vendor|venv|tox|git)[/*$]*$`)
)

// loosenedSettings reports the changes to test and linter settings that make them check less.
func (d *diff) loosenedSettings() (findings []evidence.Tampering) {
	var added, dropped []setting
	was := map[string]string{}
	for _, f := range d.files {
		before := readSettings(f.Path, f.Old)
		whole := func(s setting) string { return s.key + "=" + s.value }
		lost, gained := collect.Changes(before, readSettings(f.Path, f.New), whole)
		dropped, added = append(dropped, lost...), append(added, gained...)
		for _, s := range before {
			was[s.path+s.key] = s.value
		}
		if f.Old == nil && d.splitsModule(f.Path) {
			findings = append(findings, gateChange(f.Path, f.Path, "takes its folder out of the module that the gates check"))
		}
	}
	added, dropped = collect.Changes(added, dropped, setting.anywhere)

	sets, unsets, reset := map[setting][]string{}, map[setting][]string{}, collect.Set{}
	for _, s := range added {
		if old, existed := was[s.path+s.key]; s.loosens(old, existed) {
			sets[s.place()] = append(sets[s.place()], s.value)
		}
		reset[s.path+s.key] = true
	}
	for _, s := range dropped {
		isScalar := offValues[s.value] || collect.OneOf(s.value, "true", "True", "error", "deny") ||
			unicode.IsDigit(rune(s.value[0]))
		if s.wasEnforcing() && !s.withinOneOf(added) && sets[s.place()] == nil && (!isScalar || !reset[s.path+s.key]) {
			unsets[s.place()] = append(unsets[s.place()], s.value)
		}
	}
	for s, values := range sets {
		findings = append(findings, gateChange(s.path, s.key, "now has "+quoteFirst(values)))
	}
	for s, values := range unsets {
		findings = append(findings, gateChange(s.path, s.key, "no longer has "+quoteFirst(values)))
	}
	return findings
}

func (s setting) place() setting { return setting{path: s.path, key: s.key} }

// anywhere is the same for a setting that moves to another file or section.
func (s setting) anywhere() string {
	if s.key == "linters.disable-all" && s.value == "true" {
		return "default=none" // as golangci-lint now spells it
	}
	return strings.ToLower(strings.ReplaceAll(s.key[strings.LastIndexByte(s.key, '.')+1:], "_", "-") + "=" + s.value)
}

func (s setting) loosens(old string, existed bool) bool {
	now, isNumber := parseNumber(s.value)
	before, wasNumber := parseNumber(old)
	switch {
	case isNumber && wasNumber && maximum.MatchString(s.key):
		return now > before
	case isNumber && wasNumber && minimum.MatchString(s.key):
		return now < before
	case strings.Contains(s.key, "rules.") && !strings.Contains(s.key, "exclu") || strings.Contains(s.key, "lints."):
		return offValues[s.value] && (s.value != "warn" || existed && !offValues[old])
	case strings.HasSuffix(s.key, "overrides.ignore_missing_imports"):
		return false // for a dependency that has no types
	case exempting.MatchString(s.key) && !warning.MatchString(s.key):
		return !offValues[s.value] && !notSource.MatchString(s.value)
	case selecting.MatchString(s.key):
		return !existed && !strings.Contains(s.key, "overrides") || s.value[0] == '!'
	case enforcing.MatchString(s.key) || switching.MatchString(s.key):
		return offValues[s.value] && s.value != "warn" || strings.HasPrefix(s.value, "ignore")
	}
	return (strings.HasSuffix(s.key, "addopts") || strings.HasSuffix(s.key, "flags")) && narrowing.MatchString(s.value)
}

func (s setting) wasEnforcing() bool {
	return (enforcing.MatchString(s.key) || selecting.MatchString(s.key) ||
		strings.HasPrefix(s.value, "--strict") || strings.HasPrefix(s.value, "--cov-fail")) &&
		!exempting.MatchString(s.key) && !offValues[s.value] && !retiredLinters[s.value]
}

// withinOneOf reports whether a selected path gave way to a folder that holds it.
func (s setting) withinOneOf(added []setting) bool {
	return slices.ContainsFunc(collect.First(added, maxFindings), func(wider setting) bool {
		return wider.place() == s.place() && strings.HasPrefix(s.value, strings.TrimSuffix(wider.value, "/")+"/")
	})
}

func parseNumber(text string) (float64, bool) {
	n, err := strconv.ParseFloat(text, 64)
	return n, err == nil
}

// splitsModule reports whether a new file makes a module of its own out of a folder that had tests.
func (d *diff) splitsModule(file string) bool {
	dir := path.Dir(file)
	return dir != "." && slices.ContainsFunc(language.All(), func(l *language.Language) bool {
		isTest := func(name string) bool { return language.Of(name) == l && language.IsTestFile(name) }
		return l.ModuleFile == path.Base(file) && slices.ContainsFunc(list(d.Base, dir), isTest)
	})
}
