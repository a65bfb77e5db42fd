package proof

import (
	"strings"
	"testing"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// ran makes a result from names, of which "-" marks the skipped and "!" the failed.
func ran(names ...string) evidence.GateResult {
	r := evidence.GateResult{
		Gate: evidence.Gate{Name: "test"}, Status: evidence.Passed, Tests: &evidence.Tests{Complete: true, AllNamed: true},
	}
	for _, name := range names {
		switch name[0] {
		case '-':
			r.Tests.Skipped, r.Tests.SkippedNames = r.Tests.Skipped+1, append(r.Tests.SkippedNames, name[1:])
		case '!':
			r.Status, r.ExitCode, r.Tests.Failed = evidence.Failed, 1, append(r.Tests.Failed, name[1:])
		default:
			r.Tests.Passed, r.Tests.PassedNames = r.Tests.Passed+1, append(r.Tests.PassedNames, name)
		}
	}
	return r
}

func TestCompareRuns(t *testing.T) {
	const test = "package p\nfunc TestA(t *testing.T) {\n\tif Old() != 1 { t.Fail() }\n}\n"
	base := files{"a.go": "package p\nfunc Old() int { return 1 }", "a_test.go": test}
	edited := func(from, to string) files { return files{"a_test.go": strings.Replace(test, from, to, 1)} }
	const a, b = "p > TestA", "p > TestB"
	for name, c := range map[string]struct {
		edits      files
		base, head evidence.GateResult
		want       string
	}{
		"same":                     {nil, ran(a, "-"+b), ran(a, "-"+b), ""},
		"gone":                     {nil, ran(a, a+"/x", b), ran(b), "test not run: p > TestA"},
		"skipped":                  {nil, ran(a, b), ran("-"+a, b), "test skipped: p > TestA"},
		"skipped through a helper": {edited("\tif", "\tprepare(t)\n\tif"), ran(a), ran("-" + a), "test skipped: p > TestA"},
		"one of two namesakes":     {nil, ran("adds", "adds"), ran("adds"), "test not run: adds"},
		"subtest gone":             {nil, ran(a, a+"/x", a+"/y"), ran(a, a+"/x"), "test not run: p > TestA/y"},
		"reported by Inspect":      {edited("\tif", "\tt.Skip()\n\tif"), ran(a), ran("-" + a), ""},
		"renamed":                  {edited("TestA", "TestB"), ran(a), ran(b), ""},
		"removed with its code":    {files{"a.go": "package p", "a_test.go": ""}, ran(a, b), ran(b), ""},
		"unstable names": {
			nil, ran(a+"/xqz", "t.py::test[kf]", "port 4711"), ran(a+"/pwm", "t.py::test[zo]", "port 5002"), "",
		},
		"cut short by a failure":   {nil, ran(a, a+"/x"), ran("!" + a), ""},
		"beside an old failure":    {nil, ran(a, "!"+b), ran("!" + b), "test not run: p > TestA"},
		"only counts":              {nil, ran(a, b).Brief(), ran(b).Brief(), "test not run: gate test"},
		"counts, and tests edited": {edited("TestA", "TestB"), ran(a, b).Brief(), ran(b).Brief(), ""},
		"no tests at all": {
			nil, ran(a), evidence.GateResult{Gate: evidence.Gate{Name: "test"}, Status: evidence.Passed},
			"test not run: gate test",
		},
	} {
		t.Run(name, func(t *testing.T) {
			findings := Read(changeOf(base, base.with(c.edits))).compareRuns(c.base, c.head)
			equal(t, strings.Join(collect.Texts(findings, func(f evidence.Tampering) string {
				return f.Kind + ": " + f.Subject
			}), "; "), c.want)
		})
	}
}
