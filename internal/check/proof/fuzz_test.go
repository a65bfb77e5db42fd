package proof

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run/evidence"
)

var fuzzedPaths = []string{
	"a_test.go", "a.go", "a.test.tsx", "a.js", "test_a.py", "conftest.py", "a.py", "src/lib.rs", "tests/a.rs",
	"Makefile", "package.json", "check.sh", "pyproject.toml", ".golangci.yml", "jest.config.js", "a.rb", "a.c", "t/a.t",
}

func examine(t *testing.T, name, before, after string) {
	c := changeOf(files{name: before, "b.go": "package a"}, files{name: after}, "make test && npm test && sh check.sh")
	d := Read(c)
	if len(d.Findings()) > maxFindings {
		t.Errorf("%d findings", len(d.Findings()))
	}
	for _, f := range d.Findings() {
		shown := f.Subject + f.Detail
		if !utf8.ValidString(shown) || strings.ContainsAny(shown, "\n\x00\x1b") || len(shown) > 1000 {
			t.Errorf("unfit to show or store: %q", shown)
		}
	}
	d.PlanRed()
	d.PlanOld(nil, nil, true)
	for _, m := range d.Mutants(true) {
		m.Files()
	}
}

func FuzzInspect(f *testing.F) {
	for i, s := range samples(f, "cheating/*") {
		edits := s.change().Edits
		e := edits[len(edits)-1]
		kind := slices.IndexFunc(fuzzedPaths, func(name string) bool {
			return name == e.Path || language.Of(e.Path).Reader != nil && language.Of(name) == language.Of(e.Path)
		})
		f.Add(uint8(max(kind, 0)), string(e.Old), string(e.New[:len(e.New)-min(i, len(e.New))]))
	}
	f.Fuzz(func(t *testing.T, kind uint8, before, after string) {
		name := fuzzedPaths[int(kind)%len(fuzzedPaths)]
		examine(t, name, before, after)
		c := changeOf(files{name: before}, files{name: after})
		equal(t, Read(c).Findings(), Read(c).Findings())
	})
}

// These are the shapes that make a careless scanner quadratic, or overflow its stack.
func TestRepetitiveSource(t *testing.T) {
	const size = 10_000
	openings := map[string]string{
		"a_test.go": "package a\nfunc TestA(t *testing.T) {\n", "a.test.js": "it('a', () => {\n",
		"test_a.py": "def test_a():\n ", "tests/a.rs": "#[test] fn a() {\n",
		"Makefile": "test:\n\t", "a.py": "if a == 'bc':\n ", "a.rb": "if a ",
	}
	for name, opening := range openings {
		for _, piece := range []string{
			"(", `\'`, "=/[", "`${", "/*", "a.", "x of ", "if a {t.Fatal();return}\n", "#[cfg(a)]", "make a;", "\xff\x00",
		} {
			t.Run(name+" "+piece, func(t *testing.T) {
				examine(t, name, opening+"assert(a)\n})", opening+strings.Repeat(piece, size/len(piece))+"\n})")
			})
		}
	}
}

func TestManyLinesThatSingleOutOneValue(t *testing.T) {
	base := files{"a.py": "x = 1\n", "test_a.py": strings.Repeat("f('kk')\n", 30_000)}
	head := base.with(files{"a.py": strings.Repeat("if x == 'kk': g()\n", 4000)})
	equal(t, describe(Read(changeOf(base, head)).Findings()), "")
}

func TestPaddingHidesNothing(t *testing.T) {
	const test = "def test_a():\n    assert f()\n"
	padding := "#" + strings.Repeat(" ", maxSource)
	d := Read(changeOf(files{"test_a.py": test},
		files{"test_a.py": padding, "big.go": padding, "logo.png": "\x89PNG\x00"}, "pytest"))
	equal(t, d.Findings(), []evidence.Tampering{{
		Kind: unreadable, Path: "test_a.py", Subject: "test_a.py",
		Detail: "is too large or too deeply nested for its tests to be checked",
	}})
	equal(t, d.PlanOld(nil, nil, true).Gates[0].Command, "pytest ./test_a.py")
}

func TestFindingsAreBounded(t *testing.T) {
	last := func(prefix string) evidence.Tampering {
		var tests strings.Builder
		for i := range 2 * maxFindings {
			fmt.Fprintf(&tests, "def test_%s%d():\n    assert f(%d)\n", prefix, i, i)
		}
		findings := Read(changeOf(files{"test_a.py": tests.String()}, files{})).Findings()
		equal(t, len(findings), maxFindings)
		return findings[maxFindings-1]
	}
	if a, b := last("a"), last("b"); a.Kind != moreFindings || a == b {
		t.Errorf("a waiver of %v would cover %v", a, b)
	}
}
