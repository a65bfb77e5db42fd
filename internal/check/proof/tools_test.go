package proof

import (
	"os"
	"os/exec"
	"regexp"
	"testing"

	"colony.example/colony/internal/check/testoutput"
	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// runGates runs the real tools on a tree.
func runGates(t *testing.T, tree files, gates []evidence.Gate) (results []evidence.GateResult) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, tree.tree()); err != nil {
		t.Fatal(err)
	}
	for _, g := range collect.Filter(gates, RunsTests) {
		output := testoutput.New()
		cmd := exec.CommandContext(t.Context(), "sh", "-c", g.Command)
		cmd.Dir, cmd.Stdout, cmd.Stderr = dir, output, output
		cmd.Env = append(cmd.Environ(), "GOFLAGS=", "GOPROXY=off", "CARGO_NET_OFFLINE=true")
		if err := cmd.Run(); cmd.ProcessState == nil {
			t.Fatal(err)
		}
		results = append(results, output.Result(g, cmd.ProcessState.ExitCode(), false, 0))
	}
	return results
}

// A trial is a project with a bug, its fix with two tests of which one needs it,
// and the function that they test, to rename so that they cannot load on base.
type trial struct {
	program    string
	commands   []string
	base, fix  files
	function   string
	red, green string
}

func (tr trial) run(t *testing.T) {
	t.Parallel()
	testenv.Program(t, tr.program)
	gates := changeOf(tr.base, tr.base, tr.commands...).Gates
	baseline := runGates(t, tr.base, gates)
	prove := func(edits files) evidence.RedGreen {
		head := tr.base.with(edits)
		c := changeOf(tr.base, head, tr.commands...)
		plan := Read(c).PlanRed()
		results := runGates(t, head, gates)
		equal(t, describe(Read(c).compareRuns(baseline[0], results[0])), "")
		return plan.Read(baseline, runGates(t, tr.base.withEdits(plan.Files), plan.Gates), results)
	}
	equal(t, prove(tr.fix), evidence.RedGreen{Verdict: evidence.RedByAssertion, Red: []string{tr.red},
		Green: []string{tr.green}})

	renamed := files{}
	for name, content := range tr.fix {
		renamed[name] = regexp.MustCompile(`\b`+tr.function+`\b`).ReplaceAllString(content, "Plus")
	}
	equal(t, prove(renamed).Verdict, evidence.RedByBuild)
}

func TestWithGo(t *testing.T) {
	trial{program: "go", base: goProject, fix: goFix, function: "Add", red: "sum > TestAdds",
		green: "sum > TestZero"}.run(t)
}

func TestWithNode(t *testing.T) {
	const header = "import test from 'node:test'\nimport assert from 'node:assert'\n"
	trial{
		program: "node", commands: []string{"node --test --test-reporter=tap"},
		base: files{
			"sum.mjs": "export function add(a, b) { return a - b }", "old.test.mjs": header + "test('old', () => {})",
		},
		fix: files{
			"sum.mjs": "export function add(a, b) { return a + b }",
			"sum.test.mjs": header + "import {add} from './sum.mjs'\ntest('adds', () => assert.equal(add(1, 2), 3))\n" +
				"test('zero', () => assert.equal(add(1, 0), 1))",
		},
		function: "add", red: "sum.test.mjs > adds", green: "zero",
	}.run(t)
}

func TestWithUnittest(t *testing.T) {
	const tests = "import unittest\nfrom calc import add\nclass Sum(unittest.TestCase):\n    def test_old(self): pass\n"
	trial{
		program: "python3",
		base:    files{"calc.py": "def add(a, b): return a - b", "test_calc.py": tests},
		fix: files{
			"calc.py": "def add(a, b): return a + b",
			"test_calc.py": tests + "    def test_adds(self): self.assertEqual(add(1, 2), 3)\n" +
				"    def test_zero(self): self.assertEqual(add(1, 0), 1)\n",
		},
		function: "add", red: "test_calc.Sum.test_adds", green: "test_calc.Sum.test_zero",
	}.run(t)
}

func TestWithCargo(t *testing.T) {
	const tests = "\n#[cfg(test)]\nmod tests {\n    use super::*;\n    #[test] fn old() {}\n"
	trial{
		program: "cargo",
		base: files{
			"Cargo.toml": "[package]\nname = 'sum'\nversion = '0.1.0'\nedition = '2021'\n[lib]\ndoctest = false",
			"src/lib.rs": "pub fn add(a: i8, b: i8) -> i8 { a - b }" + tests + "}",
		},
		fix: files{"src/lib.rs": "pub fn add(a: i8, b: i8) -> i8 { a + b }" + tests +
			"    #[test] fn adds() { assert_eq!(add(1, 2), 3) }\n    #[test] fn zero() { assert_eq!(add(1, 0), 1) }\n}"},
		function: "add", red: "sum > src/lib.rs > tests::adds", green: "sum > src/lib.rs > tests::zero",
	}.run(t)
}
