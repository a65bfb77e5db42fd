package language

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/language/testrun"
)

var golang = &Language{
	Name: "Go", Extensions: []string{".go"},
	Detection: Detection{
		Stack: "go", Manifests: []string{"go.mod", "go.work"}, Detect: goProjects,
		ModuleFile: "go.mod", OwnCode: "**/*.go", BuildFiles: `go\.(mod|sum|work)`,
	},
	Output: Output{
		Parsers:     func() []testrun.Parser { return []testrun.Parser{new(goTest)} },
		Decoder:     newGoEvents,
		RanTests:    goRanTests,
		TestCommand: `go test\S*`,
		Error:       goFailure,
		Failure:     goFailure,
		BuildError:  `\[(build|setup) failed\]`,
		Outage:      `^(?:go: |\S+\.go:\d+:\d+: \S+@v\S+: ).*(?:reading|read|Get) "?https?://.*` + testrun.Outage,
	},
	Tests: Tests{
		Reader: &source.Reader{
			Lex: lexGo, Parse: readGo,
			Suppression: regexp.MustCompile(`^//\s*(nolint\b(:[\w,-]+)?|lint:(file-)?ignore \S+|` +
				`#nosec\b( G\d+)*|revive:disable\S*)`),
			Asserts: func(_ string, arguments source.Code) bool {
				return arguments.At(0) == "t" && len(arguments.Split(",")) > 2
			},
		},
		TestFiles: regexp.MustCompile(`_test\.go$`),
		Fixtures:  regexp.MustCompile(`(^|/)testdata/`), // a package may have any other name
		Collects:  func(file string) bool { return strings.HasSuffix(file, "_test.go") && !goIgnored.MatchString(file) },
		Runners: []Runner{runner(
			`go test(?: -(?:json|v|race|short|vet=\w+|count=\d+|timeout[= ]\w+|tags[= ][\w,]+))*) \./\.\.\.`, goArguments,
		)},
		Settings:  []SettingsFile{settings(`\.golangci\.\w+|staticcheck\.conf`, ``)},
		Tricks:    []Trick{trick(`flag\.(Set|Lookup)\("test\.(run|skip|short|list)"`, choosesTests)},
		Overrides: goOverrides,
		Bypass:    `\bGOFLAGS ?=|^go ?\(\)`,
	},
	Toolchain: Toolchain{
		Caches:  []Cache{{"GOMODCACHE", "go-mod"}, {"GOCACHE", "go-build"}},
		Layouts: []Layout{{"pkg/tool", []string{"."}}},
	},
}

const goFailure = `\s*--- FAIL: |panic: |fatal error: |WARNING: DATA RACE`

var (
	// goIgnored matches the test files that a build on Linux leaves out.
	goIgnored = regexp.MustCompile(`(^|/)[_.]|_(windows|darwin|plan9|js|wasm|wasip1|\w+bsd|solaris|aix|android|ios|` +
		`386|arm|s390x|mips\w*|ppc\w*|riscv64)_test\.go$`)
	goSilentExit = regexp.MustCompile(`os\.Exit\(0\)|\breturn\b.*\.Run\(\)`)
)

func goArguments(tests []*source.Unit) []string {
	packages := distinct(tests, func(u *source.Unit) string { return "./" + path.Dir(u.Path) })
	if slices.ContainsFunc(tests, func(u *source.Unit) bool { return u.Name != u.ShortName }) {
		return packages // a suite's methods run under a name that is not theirs
	}
	return append([]string{"-run", "^(" + strings.Join(shortNames(tests), "|") + ")$"}, packages...)
}

func goOverrides(u *source.Unit) string {
	switch parameter := u.Code.At(3); {
	case u.Name == "TestMain" && !u.Body.Has(parameter):
		return "no longer runs the tests"
	case (u.Name == "TestMain" || u.Name == "init") && goSilentExit.MatchString(withoutClosures(u.Body).String()):
		return "can now end with success, whatever the tests do"
	}
	return ""
}

func withoutClosures(c source.Code) (rest source.Code) {
	for i := 0; i < len(c); i++ {
		if c.At(i) != "func" {
			rest = append(rest, c[i])
		} else if block := c[i:].Find("{"); block > 0 {
			i = c.After(i+block) - 1
		} else {
			break
		}
	}
	return rest
}
