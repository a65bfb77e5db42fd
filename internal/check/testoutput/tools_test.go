package testoutput

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/check/detect"
	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// A checkout is a tiny project on disk, checked by the real tools.
type checkout struct {
	t      *testing.T
	dir    string
	checks evidence.Build
}

// bare writes a project.
func bare(t *testing.T, program string, project files) checkout {
	t.Helper()
	t.Parallel()
	testenv.Program(t, program)
	c := checkout{t: t, dir: t.TempDir(), checks: detect.Resolve(evidence.Build{}, project.tree())}
	c.write(project)
	return c
}

// setUp also runs its detected setup.
func setUp(t *testing.T, program string, project files) checkout {
	t.Helper()
	c := bare(t, program, project)
	if result := c.run(c.checks.Setup); result.Status != evidence.Passed {
		t.Fatalf("%s:\n%s", c.checks.Setup, result.Excerpt)
	}
	return c
}

func (c checkout) write(project files) {
	for name, content := range project {
		name = filepath.Join(c.dir, name)
		err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644))
		if err != nil {
			c.t.Fatal(err)
		}
	}
}

func (c checkout) exec(command string, output io.Writer) (exitCode int) {
	cmd := exec.CommandContext(c.t.Context(), "sh", "-c", command)
	cmd.Dir, cmd.Stdout, cmd.Stderr = c.dir, output, output
	cmd.Env = append(cmd.Environ(), "CI=true", "GOFLAGS=", "GOPROXY=off", "CARGO_NET_OFFLINE=true", "RUST_BACKTRACE=0",
		"npm_config_offline=true")
	if err := cmd.Run(); cmd.ProcessState == nil {
		c.t.Fatal(err)
	}
	return cmd.ProcessState.ExitCode()
}

func (c checkout) run(command string) evidence.GateResult {
	output := New()
	return output.Result(evidence.Gate{Command: command}, c.exec(command, output), false, 0)
}

func (c checkout) print(command string) string {
	var output strings.Builder
	c.exec(command, &output)
	return output.String()
}

func (c checkout) gate(name string) evidence.GateResult {
	g := c.checks.Gates[slices.IndexFunc(c.checks.Gates, func(g evidence.Gate) bool { return g.Name == name })]
	c.dir = filepath.Join(c.dir, g.Dir)
	return c.run(g.Command)
}

func expectRed(t *testing.T, result evidence.GateResult, want evidence.Tests, inExcerpt string) {
	t.Helper()
	equal(t, result.Brief().Tests, &want)
	if result.Status != evidence.Failed || !strings.Contains(result.Excerpt, inExcerpt) {
		t.Errorf("%s is %s, want it red with %q in:\n%s", result.Command, result.Status, inExcerpt, result.Excerpt)
	}
}

func expectNames(t *testing.T, result evidence.GateResult, passed, skipped string) {
	t.Helper()
	equal(t, strings.Join(result.Tests.PassedNames, "; "), passed)
	equal(t, strings.Join(result.Tests.SkippedNames, "; "), skipped)
	equal(t, result.Tests.AllNamed, true)
}

func expectUnexplained(t *testing.T, result evidence.GateResult, inExcerpt string) {
	t.Helper()
	if result.Tests != nil && result.Tests.Complete || !strings.Contains(result.Excerpt, inExcerpt) {
		t.Errorf("%s gave %+v, want it incomplete with %q in:\n%s", result.Command, result.Tests, inExcerpt, result.Excerpt)
	}
}

func TestGo(t *testing.T) {
	c := setUp(t, "go", files{"go.mod": "module sum\ngo 1.22", "sum.go": "package sum", "sum_test.go": `package sum
import ("os"; "strings"; "testing"; "time")
func TestAdds(t *testing.T) { t.Log("chatter") }
func TestLater(t *testing.T) { t.Skip() }
func TestSum(t *testing.T) {
	for _, name := range strings.Fields("carries " + os.Getenv("ALSO")) {
		t.Run(name, func(t *testing.T) { t.Error("got 19") })
	}
}
func TestCrash(t *testing.T) {
	switch os.Getenv("CRASH") {
	case "panic": panic("boom")
	case "exit": println("leaving"); os.Exit(1)
	case "hang": time.Sleep(time.Hour)
	}
}`})
	equal(t, c.gate("build").Status, evidence.Passed)
	equal(t, c.gate("lint").Status, evidence.Passed)

	failed := []string{"sum > TestSum", "sum > TestSum/carries"}
	base := c.gate("test")
	expectRed(t, base, evidence.Tests{Passed: 2, Skipped: 1, Failed: failed, Complete: true},
		"TestSum/carries (sum)\n    sum_test.go:7: got 19")
	if strings.Contains(base.Excerpt, "chatter") || strings.Contains(base.Excerpt, `"Action"`) {
		t.Errorf("the excerpt has more than the failures:\n%s", base.Excerpt)
	}
	expectRed(t, c.run("go test ./..."), evidence.Tests{Failed: failed, Complete: true}, "got 19")

	expectNames(t, base, "sum > TestAdds; sum > TestCrash", "sum > TestLater")
	expectNames(t, c.run("go test -v ./..."), "sum > TestAdds; sum > TestCrash", "sum > TestLater")
	equal(t, c.run("go test ./...").Tests.AllNamed, false)

	head := c.run("ALSO=borrows " + base.Command)
	head.Gate = base.Gate
	equal(t, head.Against([]evidence.GateResult{base}).Status, evidence.Failed)
	equal(t, base.Against([]evidence.GateResult{base}).Status, evidence.Inherited)

	expectUnexplained(t, c.run("CRASH=panic go test -json"), "panic: boom")
	expectUnexplained(t, c.run("CRASH=exit go test -json"), "leaving")
	expectUnexplained(t, c.run("CRASH=exit go test ./..."), "leaving")
	expectUnexplained(t, c.run("CRASH=hang go test -json -timeout 300ms"), "test timed out")

	c.write(files{"bad/bad.go": "package bad\nvar _ = nope", "bad/bad_test.go": "package bad"})
	equal(t, c.run(c.checks.Setup).Status, evidence.Passed)
	expectUnexplained(t, c.gate("test"), "undefined: nope")
	expectUnexplained(t, c.run("go test ./..."), "undefined: nope")
}

func TestGoTestsThatAreMeantToFailAreNotCounted(t *testing.T) {
	c := bare(t, "go", files{"go.mod": "module suite\ngo 1.22", "suite_test.go": `package suite
import "testing"
func TestNoticesAFailure(t *testing.T) {
	all := func(_, _ string) (bool, error) { return true, nil }
	if testing.RunTests(all, []testing.InternalTest{{Name: "TestInner", F: func(t *testing.T) { t.Fail() }}}) {
		t.Fail()
	}
}`})
	for _, command := range []string{"go test -vet=off -json", "go test -vet=off -v"} {
		equal(t, c.run(command).Brief().Tests, &evidence.Tests{Passed: 1, Complete: true})
	}
}

func TestRuby(t *testing.T) {
	testenv.Program(t, "rspec")
	c := bare(t, "ruby", files{
		"spec/sum_spec.rb": `describe("sum") { it("adds") {}; it("waits") { skip }; it("carries") { expect(19).to eq 20 } }`,
		"mini.rb": `require "minitest/autorun"
class Sum < Minitest::Test; def test_adds; end; def test_carries; assert_equal 20, 19; end; end`,
		"unit.rb": `require "test/unit"
class Sum < Test::Unit::TestCase; def test_adds; end; def test_carries; assert_equal 20, 19; end; end`,
	})
	expectRed(t, c.run("rspec"),
		evidence.Tests{Passed: 1, Skipped: 1, Failed: []string{"sum carries"}, Complete: true}, "got: 19")
	expectRed(t, c.run("ruby mini.rb"),
		evidence.Tests{Passed: 1, Failed: []string{"Sum#test_carries"}, Complete: true}, "19")
	expectRed(t, c.run("ruby unit.rb"),
		evidence.Tests{Passed: 1, Failed: []string{"test_carries(Sum)"}, Complete: true}, "19")
	c.write(files{"spec/broken_spec.rb": "require 'nothing'"})
	expectUnexplained(t, c.run("rspec"), "LoadError")
}

func TestPHPUnit(t *testing.T) {
	c := bare(t, "phpunit", files{"SumTest.php": `<?php class SumTest extends PHPUnit\Framework\TestCase {
function testAdds() { $this->assertTrue(true); }
function testWaits() { $this->markTestSkipped(); }
function testCarries() { $this->assertSame(20, 19); } }`})
	expectRed(t, c.run("phpunit SumTest.php"),
		evidence.Tests{Passed: 1, Skipped: 1, Failed: []string{"SumTest::testCarries"}, Complete: true}, "19")
}

func TestCTest(t *testing.T) {
	c := bare(t, "cmake", files{"CMakeLists.txt": `cmake_minimum_required(VERSION 3.20)
project(sum NONE)
enable_testing()
add_test(adds true)
add_test(carries sh -c "echo got 19 && false")`})
	equal(t, c.gate("build").Status, evidence.Passed)
	expectRed(t, c.gate("test"), evidence.Tests{Passed: 1, Failed: []string{"carries"}, Complete: true}, "got 19")
}

func TestNode(t *testing.T) {
	c := setUp(t, "npm", files{"package.json": `{"scripts": {"test": "node --test --test-reporter=tap"}}`, "sum.test.js": `
const {describe, test} = require('node:test');
describe('fine', () => { test('adds', () => {}) });
test('later', {skip: true}, () => {});
describe('sum', () => { test('carries', () => { throw new Error('got 19') }) });`})
	const spec = "node --test --test-reporter=spec"
	expectRed(t, c.gate("test"), evidence.Tests{Passed: 1, Skipped: 1,
		Failed: []string{"sum.test.js > sum > carries"}, Complete: true}, "got 19")
	expectRed(t, c.run(spec), evidence.Tests{Passed: 1, Skipped: 1, Failed: []string{"sum.test.js > carries"},
		Complete: true}, "got 19")
	expectNames(t, c.run("node --test --test-reporter=tap"), "fine > adds", "later")
	expectNames(t, c.run(spec), "adds", "later")
	both := c.run(spec + " --test-reporter-destination=stdout --test-reporter=junit " +
		"--test-reporter-destination=junit.xml; cat junit.xml; exit 1")
	expectRed(t, both, evidence.Tests{Passed: 1, Skipped: 1, Failed: []string{"sum.test.js > carries"}, Complete: true},
		"got 19")
	if _, err := os.Stat(filepath.Join(c.dir, "package-lock.json")); err == nil {
		t.Error("setup wrote a lockfile")
	}

	c.write(files{"bad.test.js": "require('./nope')"})
	expectUnexplained(t, c.gate("test"), "Cannot find module")
	expectUnexplained(t, c.run(spec), "Cannot find module")
}

func TestUnittest(t *testing.T) {
	c := setUp(t, "python3", files{"tests/test_sum.py": `import unittest
class Sum(unittest.TestCase):
    def test_adds(self):
        "A docstring and output come between the name and the outcome."
        print("chatter", flush=True)
    def test_later(self): self.skipTest("")
    def test_carries(self):
        for n in (1, 2):
            with self.subTest(n=n): self.assertEqual(19, 20)
`})
	failed := []string{"test_sum.Sum.test_carries (n=1)", "test_sum.Sum.test_carries (n=2)"}
	result := c.gate("test")
	expectRed(t, result, evidence.Tests{Passed: 1, Skipped: 1, Failed: failed, Complete: true}, "19 != 20")
	expectNames(t, result, "test_sum.Sum.test_adds", "test_sum.Sum.test_later")
	expectUnexplained(t, c.run(result.Command+" -f"), "19 != 20")

	c.write(files{"tests/test_bad.py": "import nope"})
	expectUnexplained(t, c.gate("test"), "No module named 'nope'")
}

func TestCargo(t *testing.T) {
	c := setUp(t, "cargo", files{"Cargo.toml": "[package]\nname = 'sum'\nversion = '0.1.0'\nedition = '2021'",
		"src/lib.rs": `
/// ~~~
/// assert!(false);
/// ~~~
pub fn add() {}
#[test] fn adds() {}
#[test] #[ignore] fn later() {}
#[test] fn carries() { panic!("got 19") }`})
	equal(t, c.gate("build").Status, evidence.Passed)
	failed := []string{"sum > src/lib.rs - add", "sum > src/lib.rs > carries"}
	result := c.gate("test")
	expectRed(t, result, evidence.Tests{Passed: 1, Skipped: 1, Failed: failed, Complete: true}, "got 19")
	expectNames(t, result, "sum > src/lib.rs > adds", "sum > src/lib.rs > later")
	expectUnexplained(t, c.run("cargo test"), "got 19")

	c.write(files{"tests/crash.rs": "#[test] fn leaves() { std::process::exit(3) }"})
	expectUnexplained(t, c.gate("test"), "exit status: 3")
}

func TestAPackageFindsItsDependencyBuilt(t *testing.T) {
	c := setUp(t, "npm", files{
		"package.json": `{"workspaces": ["lib", "app"]}`,
		"lib/package.json": `{"name": "lib", "version": "1.0.0", "main": "built.js", ` +
			`"scripts": {"build": "echo 'exports.n = 1' >built.js"}}`,
		"app/package.json": `{"name": "app", "dependencies": {"lib": "*"}, ` +
			`"scripts": {"test": "node --test --test-reporter=tap"}}`,
		"app/a.test.js": `require('node:test')('loads', () => { require('lib') })`,
	})
	expectNames(t, c.gate("test:app"), "loads", "")
}

func TestReportsAreFoundFromAnyFolder(t *testing.T) {
	c := setUp(t, "git", files{
		"api/build/test-results/TEST-a.xml": `<testsuite><testcase name="inside"/></testsuite>`,
		"reports/junit.xml":                 `<testsuite><testcase name="outside"/></testsuite>`,
	})
	expectNames(t, c.run("git init -q && cd api && "+printReports()), "inside; outside", "")
}

type files map[string]string

func (f files) tree() fstest.MapFS {
	tree := fstest.MapFS{}
	for name, content := range f {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return tree
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got)\n%s", diff)
	}
}

// printReports is ReportsCommand as one line for a shell.
func printReports() string {
	quote := func(word string) string { return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'" }
	return strings.Join(collect.Texts(ReportsCommand(), quote), " ")
}
