package testoutput

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/run/evidence"
)

func TestPytestNames(t *testing.T) {
	const adds, later = "tests/test_sum.py::test_adds", "tests/test_sum.py::test_later"
	expectNames(t, judge(captured(t, "pytest-verbose"), 1), adds, later)
	equal(t, judge(captured(t, "pytest"), 1).Tests.AllNamed, false)

	parallel := "== test session starts ==\n[gw0] [ 50%] PASSED " + adds + " \n[gw1] [100%] XFAIL " + later +
		" \n== 1 passed, 1 xfailed in 0.1s =="
	expectNames(t, judge(parallel, 0), adds, later)
}

func TestNamesAreBounded(t *testing.T) {
	tests := judge(strings.Repeat(`{"Action":"pass","Package":"p","Test":"T"}`+"\n", testrun.MaxNames+1), 0).Tests
	equal(t, []int{tests.Passed, len(tests.PassedNames)}, []int{testrun.MaxNames + 1, testrun.MaxNames})
	equal(t, tests.AllNamed, false)
}

func TestReportAlone(t *testing.T) {
	result := judge("building\n"+captured(t, "pytest-junit")+"\ndone", 1)
	expectRed(t, result, evidence.Tests{Passed: 1, Skipped: 1, Failed: []string{"tests.test_sum > test_carries[9 - 1]"},
		Complete: true}, "assert 19 == 20")
	expectNames(t, result, "tests.test_sum > test_adds", "tests.test_sum > test_later")
	expectUnexplained(t, judge("[INFO] api ...... SKIPPED\n"+captured(t, "pytest-junit"), 1), "19")
}

func TestReportBesideTheConsole(t *testing.T) {
	want := evidence.Tests{
		Passed: 1, Skipped: 1, Failed: []string{"tests/test_sum.py::test_carries[9 - 1]"}, Complete: true,
	}
	for _, console := range []string{"pytest", "pytest-verbose"} {
		result := judge(captured(t, console)+captured(t, "pytest-junit"), 1)
		expectRed(t, result, want, "19")
		equal(t, result.Tests.AllNamed, true)
		equal(t, result.Excerpt, judge(captured(t, console), 1).Excerpt)
	}
	equal(t, judge("ok 1 - another runner's\n1..1\n"+captured(t, "pytest-junit"), 1).Tests.Passed, 2)
}

func TestUnusualReports(t *testing.T) {
	var long strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&long, `<testcase classname="a" name="case %d"/>`, i)
	}
	nested := "<?xml version=\"1.0\"?>\n<testsuite>\n<testsuite name=\"inner\">" + long.String() +
		"</testsuite><testsuite/>\n" +
		"<testcase name=\"a &amp; b\"><system-out>\x1b[31m&#27;</system-out></testcase></testsuite>\nthe end"
	result := judge(nested, 1)
	equal(t, result.Tests.Passed, 2001)
	equal(t, strings.TrimSpace(result.Excerpt), "the end")

	expectUnexplained(t, judge("<testsuites> never closed\nnot ok 1 - carries\n1..1", 1), "not ok 1 - carries")
	expectUnexplained(t, judge("<testsuite><testcase></testsuite>\nnot ok 1 - carries\n1..1", 1), "not ok 1 - carries")
}

func TestReportsCommand(t *testing.T) {
	report := func(name string) string { return `<testsuite><testcase name="` + name + `"/></testsuite>` }
	c := setUp(t, "git", files{".gitignore": "target", "tracked/junit.xml": report("tracked")})
	equal(t, c.run("git init -q && git add .").Status, evidence.Passed)
	kept := files{
		"node_modules/x/junit.xml": report("dependency"), "reports/coverage.xml": "<coverage/>",
		"notes.xml": report("unusual"),
	}
	c.write(kept)
	c.write(files{"junit.xml": report("root"), "my app/target/surefire-reports/TEST-Sum.xml": report("ignored")})

	script := printReports()
	expectNames(t, c.run(script), "ignored; root", "")
	equal(t, c.run(script), evidence.GateResult{Gate: evidence.Gate{Command: script}, Status: evidence.Passed})
	kept["tracked/junit.xml"] = ""
	for name := range kept {
		if _, err := os.Stat(filepath.Join(c.dir, name)); err != nil {
			t.Error(err)
		}
	}
}
