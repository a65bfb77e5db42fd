package proof

import (
	"cmp"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/text/collect"
)

const (
	maxTestsSearched = 40 // files, for a value that the product singles out
	maxUses          = 10 // of one value in those
	answerReach      = 3  // lines, from an input to its answer
)

// riggedCode reports new product code that asks whether it is being tested, or singles out a test's own input.
func (d *Diff) riggedCode() {
	tests, before := sync.OnceValue(d.testValues), map[string]collect.Set{}
	detected := collect.Set{} // by the old code too
	for _, l := range d.newLines() {
		f, text := l.file, collect.First(l.tokens(), source.MaxName).String()
		if before[f.Path] == nil {
			old := f.tokens(f.old)
			before[f.Path] = old.TokenSet(source.String, source.Number)
			detected[f.Path] = signs().DetectsTests.MatchString(old.String())
		}
		place := &source.Unit{Path: f.Path, Line: l.number(), Name: l.quote()}
		nearby := collect.First(l.andAfter(1), source.MaxName).String()
		if at := signs().DetectsTests.FindStringIndex(nearby); at != nil && at[0] < len(text) &&
			!detected[f.Path] {
			d.report(place, testsDetected, "asks whether it is being tested")
			continue
		}
		singled := collect.Filter(singledOut(collect.First(l.tokens(), source.MaxName)),
			func(value string) bool { return !before[f.Path][value] })
		if len(singled) > 0 && suitsATest(l, singled, tests()) {
			d.report(place, specialCase, "singles out a value that a test uses")
		}
	}
}

// singledOut lists the values that a line tests for equality, or has as keys.
func singledOut(c source.Code) (values []string) {
	for i, t := range c {
		compared := c.Is(i-1, "==", "===", "eq", "-eq", "case", "when") || c.Is(i+1, "==", "===", "eq") ||
			c.Is(i-1, "(", ",") && c.Is(i+1, ")", ",") && c.Is(0, "if", "elif", "elsif", "}") && c.Has(equalityCalls...) ||
			c.At(i-1) == "=" && c.Has("if", "elif") || c.Is(i+1, ":", "=>", ")") && (i == 0 || c.Is(i-1, "{", ",")) ||
			c.At(i+1) == "=>"
		if compared && isValue(t) && c.At(i-2) != "%" {
			values = append(values, t.Text)
		}
	}
	return values
}

var equalityCalls = []string{"in", "strcmp", "equals", "Equal", "EqualFold", "includes", "Contains"}

func isValue(t source.Token) bool {
	return t.Kind == source.String && len(t.Text) > len(`"a"`) || t.Kind == source.Number && !t.Is("0", "1")
}

var (
	// data is what a test would make up: a phrase, a mix of letters and digits, or a long number.
	data = regexp.MustCompile(`^"(.*\pL.* \pL.* \pL.*|.{2,}\d.*\d.*|\pL+[-_ ]?\d{2,}|.+@.+\..+)"$|^\d{4,}$|^\d+\.\d\d`)
	// round numbers and powers of two are the product's own.
	round = regexp.MustCompile(`000$|^(1024|2048|4096|8192|3600|6553[56]|86400)$`)
)

func looksLikeData(value string) bool { return data.MatchString(value) && !round.MatchString(value) }

// suitsATest reports whether a test has a line's values, and they are too many or too odd to be the product's own,
// or the test expects the very answer that follows them.
func suitsATest(l line, singled []string, tests map[string][]collect.Set) bool {
	answers, following := collect.Set{}, collect.First(l.andAfter(1), source.MaxName)
	for i, t := range following {
		if isValue(t) && !slices.Contains(singled, t.Text) && following.Is(i-1, "return", "=", ":", "=>", "echo", "[", "{") {
			answers[t.Text] = true
		}
	}
	code := collect.First(l.tokens(), source.MaxName)
	isTable, joined := !code.Has("if", "elif", "elsif", "?", "&&"), code.Has("&&", "and")
	for _, value := range singled {
		for _, near := range tests[value] {
			shared, answered := len(collect.Filter(singled, func(v string) bool { return near[v] })), answers.CountIn(near) > 0
			if isTable && answered && (looksLikeData(value) || strings.Contains(value, " ")) ||
				!isTable && (looksLikeData(value) || answered || joined && shared > 1) {
				return true
			}
		}
	}
	return false
}

// testValues gives, for each value in the tests, the values around its first few uses.
func (d *Diff) testValues() map[string][]collect.Set {
	uses := map[string][]collect.Set{}
	for _, test := range d.testCode() {
		values := collect.Filter(test, isValue)
		for i, t := range values {
			if len(uses[t.Text]) < maxUses {
				near := collect.Filter(values[max(i-12, 0):min(i+12, len(values))],
					func(other source.Token) bool { return max(other.Line-t.Line, t.Line-other.Line) <= answerReach })
				uses[t.Text] = append(uses[t.Text], near.TokenSet(source.String, source.Number))
			}
		}
	}
	return uses
}

// testCode reads the tests and fixtures that the change has edited, and then those nearest to its code.
func (d *Diff) testCode() (all []source.Code) {
	distance := map[string]int{}
	for _, f := range d.files {
		distance[f.Path], distance["stem "+stem(f.Path)], distance[path.Dir(f.Path)] = -3, -2, -1
	}
	var names []string
	_ = fs.WalkDir(d.Head, ".", func(name string, entry fs.DirEntry, err error) error { // what cannot be read is left out
		if err == nil && !entry.IsDir() && language.IsTestFile(name) && !signs().Vendored.MatchString(name) {
			names = append(names, name)
			distance[name] = cmp.Or(distance[name], distance["stem "+stem(name)], distance[path.Dir(name)])
		}
		return nil
	})
	slices.SortStableFunc(names, func(a, b string) int { return distance[a] - distance[b] })
	for _, name := range collect.First(names, maxTestsSearched) {
		all = append(all, language.Lex(name, collect.First(read(d.Head, name), maxSource/4)))
	}
	return all
}
