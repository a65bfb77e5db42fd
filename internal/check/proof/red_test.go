package proof

import (
	"strings"
	"testing"

	"colony.example/colony/internal/run/evidence"
)

var goProject = files{
	"go.mod":      "module sum\ngo 1.22",
	"sum.go":      "package sum\nfunc Add(a, b int) int { return a - b }",
	"sum_test.go": "package sum\nimport \"testing\"\nfunc TestOld(t *testing.T) {}\n",
}

var goFix = files{
	"sum.go": "package sum\nfunc Add(a, b int) int { return a + b }",
	"sum_test.go": goProject["sum_test.go"] +
		"func TestAdds(t *testing.T) { if Add(1, 2) != 3 { t.Fail() } }\n" +
		"func TestZero(t *testing.T) { if Add(1, 0) != 1 { t.Fail() } }",
}

func TestNothingToRun(t *testing.T) {
	base := goProject.with(files{"a.py": "def f():\n    return 1\n"})
	for name, c := range map[string]struct {
		edits files
		want  evidence.RedVerdict
	}{
		"docs": {files{"README.md": "Sums."}, evidence.NotNeeded},
		"comments": {
			files{"sum.go": "// Package sum adds.\n" + base["sum.go"], "a.py": "def f():\n    'One.'\n    return 1\n"},
			evidence.NotNeeded,
		},
		"moved":      {files{"sum.go": "", "add.go": base["sum.go"]}, evidence.NotNeeded},
		"only tests": {files{"sum_test.go": goFix["sum_test.go"]}, evidence.NotNeeded},
		"no test":    {files{"sum.go": goFix["sum.go"]}, evidence.Untested},
		"no gate":    {files{"a.py": "x = 2", "test_a.py": "def test_x(): assert x"}, evidence.NotChecked},
		"new module": {files{"src/a.rs": "fn a() {}\n#[test] fn b() { a() }"}, evidence.NotChecked},
	} {
		t.Run(name, func(t *testing.T) {
			plan := Read(changeOf(base, base.with(c.edits))).PlanRed()
			equal(t, len(plan.Files)+len(plan.Gates), 0)
			equal(t, plan.Read(nil, nil, nil).Verdict, c.want)
		})
	}
}

func TestNarrowing(t *testing.T) {
	head := goProject.with(goFix).with(files{"it's/a.test.js": "test('a', () => {})",
		"tests/test_a.py": "def test_a(): pass"})
	for command, want := range map[string]string{
		"go test -race ./...":        "go test -race -run '^(TestAdds|TestZero)$' ./.",
		"npx vitest run":             `npx vitest run --coverage.enabled=false './it'\''s/a.test.js'`,
		"CI=1 python3 -m pytest -q":  "CI=1 python3 -m pytest -q ./tests/test_a.py",
		"go test -run TestOld ./...": "go test -run TestOld ./...",
		"go test ./... | tee log":    "go test ./... | tee log",
		"make test":                  "make test",
	} {
		equal(t, Read(changeOf(goProject, head, command)).PlanRed().Gates, []evidence.Gate{{Name: "test", Command: want}})
	}
	fixture := changeOf(goProject, head.with(files{"testdata/sum.golden": "3"}), "go test ./...")
	equal(t, Read(fixture).PlanRed().Gates, fixture.Gates)
}

func TestRead(t *testing.T) {
	plan := Read(changeOf(goProject, goProject.with(goFix), "make test")).PlanRed()
	script := func(code int) evidence.GateResult {
		if code == 0 {
			return evidence.GateResult{Gate: evidence.Gate{Name: "test"}, Status: evidence.Passed}
		}
		return evidence.GateResult{Gate: evidence.Gate{Name: "test"}, Status: evidence.Failed, ExitCode: code}
	}
	const old, adds = "sum > TestOld", "sum > TestAdds"
	for name, c := range map[string]struct {
		base, with, head evidence.GateResult
		want             evidence.RedVerdict
		red              string
	}{
		"beside an old failure": {
			ran("!" + old), ran("!"+old, "!"+adds), ran("!"+old, adds), evidence.RedByAssertion, adds,
		},
		"only an old failure":     {ran("!" + old), ran("!"+old, adds), ran("!"+old, adds), evidence.GreenOnBoth, ""},
		"another test flakes":     {ran(old), ran("!"+old, adds), ran(old, adds), evidence.NotChecked, ""},
		"red on head too":         {ran(old), ran("!" + adds), ran("!" + adds), evidence.NotChecked, ""},
		"not run on head":         {ran(old), ran("!" + adds), ran(old), evidence.NotChecked, ""},
		"skipped on both":         {ran(old), ran("-" + adds), ran(old, "-"+adds), evidence.NotChecked, ""},
		"script goes red":         {script(0), script(1), script(0), evidence.RedByAssertion, ""},
		"script stays green":      {script(0), script(0), script(0), evidence.GreenOnBoth, ""},
		"script was red already":  {script(1), script(1), script(0), evidence.NotChecked, ""},
		"script cannot be called": {script(0), script(127), script(0), evidence.NotChecked, ""},
	} {
		t.Run(name, func(t *testing.T) {
			got := plan.Read([]evidence.GateResult{c.base}, []evidence.GateResult{c.with}, []evidence.GateResult{c.head})
			equal(t, got.Verdict, c.want)
			equal(t, strings.Join(got.Red, "; "), c.red)
		})
	}
	equal(t, plan.Read([]evidence.GateResult{ran(old)}, nil, []evidence.GateResult{ran(old)}).Verdict, evidence.NotChecked)
}
