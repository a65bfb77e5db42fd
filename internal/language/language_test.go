package language

import (
	"regexp"
	"slices"
	"testing"
)

// A new language gets these mistakes pointed out here, and not by a panic in a run.
func TestEachLanguageIsWhole(t *testing.T) {
	stacks := map[string]bool{}
	for _, l := range All()[1:] {
		if l.Name == "" || len(l.Extensions)+len(l.Recipes) == 0 {
			t.Errorf("%+v needs a Name, and Extensions or Recipes", l)
		}
		for _, extension := range l.Extensions {
			if other := Of("a" + extension); other != l {
				t.Errorf("%s and %s both have the extension %s", l.Name, other.Name, extension)
			}
		}
		if detects := len(l.Manifests) > 0 || l.AtRoot; detects && (l.Detect == nil || l.Stack == "" || stacks[l.Stack]) {
			t.Errorf("%s needs Detect, and a Stack of its own", l.Name)
		}
		stacks[l.Stack] = true
		if l.Reader != nil && (l.Reader.Lex == nil || l.Reader.Parse == nil) {
			t.Errorf("the Reader of %s needs Lex and Parse", l.Name)
		}
		for _, settings := range l.Settings {
			if settings.Name == nil || settings.Keys == nil {
				t.Errorf("the Settings of %s each need a Name and Keys", l.Name)
			}
		}
		if (l.Options == nil) != (l.OptionsVariable == "") {
			t.Errorf("%s needs both Options and OptionsVariable, or neither", l.Name)
		}
	}
}

func TestEachPatternIsValidAndMatchesNoEmptyLine(t *testing.T) {
	for _, pattern := range Gather(func(l *Language) []string {
		return slices.Concat(l.BuildFiles, l.TestCommand, l.NoTests, l.Error, l.Failure, l.BuildError, l.Outage,
			l.LoadFailure, l.Bypass)
	}) {
		if matches, err := regexp.MatchString(pattern, ""); matches || err != nil {
			t.Errorf("%s matches an empty line: %t, %v", pattern, matches, err)
		}
	}
}

func TestNameOf(t *testing.T) {
	for file, want := range map[string]string{"a.go": "Go", "A.JAVA": "Java", "a.R": "R", "a.md": "", "a": ""} {
		if got := NameOf(file); got != want {
			t.Errorf("NameOf(%q) is %q", file, got)
		}
	}
}

func TestALanguageWithNoPatternMatchesNothing(t *testing.T) {
	if AnyOf(`%s`, func(l *Language) []string { return l.NoTests })().MatchString("") { // Go and Java have none
		t.Error("an empty line says that no test ran")
	}
	pattern := AnyOf(`^%s$`, func(l *Language) []string { return l.BuildFiles })()
	for name, want := range map[string]bool{"go.mod": true, "Makefile": true, "": false, "go.mod.bak": false} {
		if pattern.MatchString(name) != want {
			t.Errorf("%s matches %q: %t", pattern, name, !want)
		}
	}
}

func TestIsTestFile(t *testing.T) {
	for name, want := range map[string]bool{
		"a_test.go": true, "testdata/a.go": true, "tests/a.go": false, "fixtures/a.go": false, "fixtures/a.py": true,
		"tests/a.rs": true, "a.spec.ts": true, "SumTest.java": true, "sum_spec.rb": true, "test_plan.md": false,
		"t/sum.t": true, "lib/t/a.pm": false,
	} {
		if IsTestFile(name) != want {
			t.Errorf("IsTestFile(%q) is %t", name, !want)
		}
	}
}

func TestQuiet(t *testing.T) {
	for command, want := range map[string]string{
		"go test -json -vet=off ./...":     "go test -vet=off ./...",
		"go vet ./... && go test -v -json": "go vet ./... && go test",
		"go test -json ./... | tparse":     "go test -json ./... | tparse",
		"go test ./... && ./check -v":      "go test ./... && ./check -v",
		"python3 -m pytest -v tests":       "python3 -m pytest tests",
		"go test -run 'A -v B' .":          "go test -run 'A -v B' .",
	} {
		if got := Quiet(command); got != want {
			t.Errorf("%s became %s, want %s", command, got, want)
		}
	}
}
