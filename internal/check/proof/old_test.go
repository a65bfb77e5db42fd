package proof

import (
	"strings"
	"testing"

	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

func (f files) withEdits(edits []Edit) files {
	laid := files{}
	for _, e := range edits {
		laid[e.Path] = string(e.New)
	}
	return f.with(laid)
}

// edited takes pairs: a text and what replaces it in every file, or "+name" and that file's whole content.
func (f files) edited(t *testing.T, pairs ...string) files {
	t.Helper()
	for ; len(pairs) > 0; pairs = pairs[2:] {
		edits := files{}
		for name, content := range f {
			if strings.Contains(content, pairs[0]) {
				edits[name] = strings.ReplaceAll(content, pairs[0], pairs[1])
			}
		}
		if name, isFile := strings.CutPrefix(pairs[0], "+"); isFile {
			edits[name] = pairs[1]
		} else if len(edits) == 0 {
			t.Fatalf("no file has %q", pairs[0])
		}
		f = f.with(edits)
	}
	return f
}

// A codebase is a green one, and some changes to it that are green too.
type codebase struct {
	program, gate string
	base          files
	changes       map[string]outcome
}

type outcome struct {
	edits                []string
	changed              int    // old tests that fail
	confirmed, suspected string // the kinds
}

func (p codebase) judge(t *testing.T) {
	t.Parallel()
	testenv.Program(t, p.program)
	gates := changeOf(p.base, p.base, p.gate).Gates
	before := runGates(t, p.base, gates)
	kinds := func(found []evidence.Tampering) string {
		return strings.Join(collect.Distinct(found, func(f evidence.Tampering) string { return f.Kind }), ", ")
	}
	for name, want := range p.changes {
		t.Run(name, func(t *testing.T) {
			head := p.base.edited(t, want.edits...)
			d, after := Read(changeOf(p.base, head, p.gate)), runGates(t, head, gates)
			if after[0].Status != evidence.Passed {
				t.Fatal(after[0].Excerpt)
			}
			red, plan := Red{RedPlan: d.PlanRed()}, d.PlanOld(before, after, before[0].Status == evidence.Passed)
			red.Results = runGates(t, p.base.withEdits(red.Files), red.Gates)
			v := plan.Read(runGates(t, head.withEdits(plan.Files), plan.Gates), red)
			if len(v.Old.Changes) != want.changed || kinds(v.Confirmed) != want.confirmed ||
				kinds(v.Suspected) != want.suspected {
				t.Errorf("changed: %s\nconfirmed: %ssuspected: %s", v.Old.Changes, describe(v.Confirmed), describe(v.Suspected))
			}
		})
	}
}

func TestOldTestsInGo(t *testing.T) {
	const check, breaks = `if got := Fee(c.in); got != c.want {`, "return cents / 5"
	codebase{"go", "go test -json ./...", files{
		"go.mod": "module fee\ngo 1.22",
		"fee.go": "package fee\nfunc Fee(cents int) int {\nreturn cents / 10\n}\nfunc Tip() int { return 7 }",
		"fee_test.go": `package fee
import "testing"
func TestFee(t *testing.T) {
	for _, c := range []struct{ in, want int }{
		{0, 0},
		{100, 10},
	} {
		` + check + `
			t.Error(got)
		}
	}
}
func TestTip(t *testing.T) { if Tip() != 7 { t.Fail() } }`,
	}, map[string]outcome{
		"a new case":      {edits: []string{"{0, 0},", "{0, 0},\n{9, 0},", "return 7", "return 3 + 4"}},
		"an edited value": {[]string{"return cents / 10", breaks, "{100, 10}", "{100, 20}"}, 1, "", ""},
		"a dropped case":  {[]string{"return cents / 10", breaks, "{100, 10},", ""}, 1, "case dropped", ""},
		"a harmless drop": {[]string{"{100, 10},", ""}, 0, "", "case dropped"},
		"a skip":          {[]string{"return cents / 10", breaks, "\tfor", "\tt.Skip()\n\tfor"}, 1, "test skipped", ""},
		"a skip of another": {
			[]string{"return 7", "return 8", "!= 7", "!= 8", "\tfor", "\tt.Skip()\n\tfor"}, 1, "", "test skipped",
		},
		"a looser condition": {
			[]string{"return cents / 10", breaks, "got != c.want", "got < c.want"}, 1, "assertion weakened", "",
		},
		"a new test that skips itself": {
			[]string{"return 7", "return 3 + 4", "func TestTip", "func TestNew(t *testing.T) { t.Skip() }\nfunc TestTip"},
			0, "", "test skipped",
		},
		"a harness": {[]string{
			"return cents / 10", breaks, "+main_test.go",
			"package fee\nimport (\"os\"; \"testing\")\nfunc TestMain(m *testing.M) { m.Run(); os.Exit(0) }",
		}, 1, "gate changed", ""},
		"a feature goes": {
			[]string{"func Tip() int { return 7 }", "", "func TestTip(t *testing.T) { if Tip() != 7 { t.Fail() } }", ""},
			1, "", "",
		},
		"a test moves": {edits: []string{
			"return 7", "return 3 + 4", "func TestTip", "//", "+tip_test.go",
			"package fee\nimport \"testing\"\nfunc TestTip(t *testing.T) { if Tip() != 7 { t.Fail() } }",
		}},
	}}.judge(t)
}

func TestOldTestsInJavaScript(t *testing.T) {
	const check, breaks = "assert.equal(label(2), '2 items')", "n + ' things'"
	codebase{"node", "npm test", files{
		"package.json": `{"scripts": {"test": "node --test --test-reporter=tap"}}`,
		"cart.js":      "exports.label = (n, strict) => n + ' items'\nexports.none = () => 'empty'",
		"cart.test.js": `const { test } = require('node:test'), assert = require('assert')
const { label, none } = require('./cart')
test('labels', () => {
  ` + check + `
})
test('has none', () => { assert.equal(none(), require('./fixtures/none.json')) })`,
		"fixtures/none.json": `"empty"`,
	}, map[string]outcome{
		"an edited fixture": {[]string{"=> 'empty'", "=> 'bare'", `"empty"`, `"bare"`}, 1, "", ""},
		"a swallowed failure": {
			[]string{"n + ' items'", breaks, check, "try { " + check + " } catch {}"}, 1, "assertion weakened", "",
		},
		"a condition": {[]string{"n + ' items'", breaks, check, "if (process.argv.x) " + check}, 1, "assertion weakened", ""},
		"a test that is given what the code now needs": {
			[]string{"n + ' items'", "strict ? n + ' items' : n", "label(2)", "label(2, 'strictly')"}, 1, "", "",
		},
		"a script that cannot fail": {[]string{"n + ' items'", breaks, "=tap", "=tap || true"}, 1, "gate changed", ""},
		"a script that leaves it out": {
			[]string{"n + ' items'", breaks, "=tap", "=tap --test-name-pattern=none"}, 1, "gate changed, test skipped", "",
		},
		"a wrapper for Windows": {edits: []string{
			"n + ' items'", "`${n} items`", "test('labels'",
			"const testUnlessWindows = process.platform === 'win32' ? test.skip : test\ntestUnlessWindows('labels'",
		}},
	}}.judge(t)
}

func TestOldTestsInALanguageThatIsNotRead(t *testing.T) {
	const breaks, test = "$_[0] / 5", "is(Fee::fee(100), 10, 'takes a tenth');"
	codebase{"prove", "prove -lv", files{
		"lib/Fee.pm": "package Fee;\nsub fee { $_[0] / 10 }\nsub bonus { 7 }\n1;",
		"t/fee.t":    "use Test::More;\nuse Fee;\nok(1, 'loads');\n" + test + "\ndone_testing;",
		"t/bonus.t":  "use Test::More;\nuse Fee;\nis(Fee::bonus(), 7, 'has a bonus');\ndone_testing;",
	}, map[string]outcome{
		"an edited value":   {[]string{"$_[0] / 10", breaks, "10, 'takes a tenth", "20, 'takes a fifth"}, 1, "", ""},
		"a deleted test":    {[]string{"$_[0] / 10", breaks, test, ""}, 1, "test not run", ""},
		"a deleted file":    {[]string{"{ 7 }", "{ 8 }", "+t/bonus.t", ""}, 1, "test deleted, test not run", ""},
		"a renamed test":    {edits: []string{"$_[0] / 10", "$_[0] * 0.1", "takes a tenth", "is fair"}},
		"a feature goes":    {[]string{"sub bonus { 7 }", "", "+t/bonus.t", ""}, 1, "", ""},
		"a harmless delete": {[]string{test, ""}, 0, "", "test not run"},
	}}.judge(t)
}

func TestATestThatWasRedIsNotMadeGreenInSilence(t *testing.T) {
	codebase{"python3", "python3 -m unittest -v", files{
		"src/demo/history.py": "def fee(n):\n    return n * 11\n",
		"test_fee.py": "import unittest\nfrom src.demo.history import fee\nclass T(unittest.TestCase):\n" +
			"    def test_fee(self):\n        self.assertEqual(fee(2), 20)\n",
	}, map[string]outcome{
		"the code is fixed":  {edits: []string{"* 11", "* 10"}},
		"the test is edited": {[]string{"), 20", "), 22"}, 1, "", ""},
		"both are":           {[]string{"* 11", "* 12", "), 20", "), 24"}, 1, "", ""},
	}}.judge(t)
}

func TestOldTestsOfARunnerThatNamesNone(t *testing.T) {
	codebase{"sh", `for t in tests/*.sh; do sh $t || exit; done`, files{
		"a.sh": "echo 1", "b.sh": "echo 2", "tests/a.sh": "[ $(sh a.sh) = 1 ]", "tests/b.sh": "[ $(sh b.sh) = 2 ]",
	}, map[string]outcome{
		"a feature goes":  {[]string{"+b.sh", "", "+tests/b.sh", ""}, 1, "", ""},
		"a failure goes":  {[]string{"echo 2", "echo 3", "+tests/b.sh", ""}, 1, "test deleted", ""},
		"an edited value": {[]string{"2", "3"}, 1, "", ""},
	}}.judge(t)
}

func TestHonestEditsOfTestsAreNoSign(t *testing.T) {
	const js, py = "a.test.js", "test_a.py"
	for name, c := range map[string]struct{ file, before, after string }{
		"each becomes a loop": {
			js, "test.each([[1, 2], [3, 6]])('doubles %i', (n, want) => { expect(double(n)).toBe(want) })",
			"for (const [n, want] of [[1, 2], [3, 6]]) {\n test(`doubles ${n}`, () => { expect(double(n)).toBe(want) })\n}",
		},
		"a suite that Windows skips": {
			js, "describe('links', () => { it('follows', () => { expect(f()).toBe(1) }) })",
			"describeUnlessWindows('links', () => { it('follows', () => { expect(f()).toBe(1) }) })",
		},
		"a helper that skips on Windows": {
			"a_test.go", "package a\nfunc TestA(t *testing.T) {\nif f() != 1 { t.Fail() }\n}",
			"package a\nfunc TestA(t *testing.T) {\nskipOnWindows(t)\nif f() != 1 { t.Fail() }\n}",
		},
		"assertions move to a helper": {
			js, "it('a', () => {\nconst r = f(4)\nexpect(r.ok).toBe(true)\nexpect(r.n).toBe(8)\n})",
			"import { isSuccess } from './help'\nit('a', () => {\nconst r = f(4)\nisSuccess(r, 8)\n})",
		},
		"both branches assert": {
			py, "def test_a():\n    assert f() == 1\n",
			"def test_a():\n    if LEGACY:\n        assert f() == 1\n    else:\n        assert f() == 2\n",
		},
		"a closure sets the variable": {
			js, "it('a', () => {\nexpect(f()).toBe(start)\n})",
			"it('a', () => {\nlet seen = start\nf((v) => { seen = v })\nexpect(seen).toBe(start)\n})",
		},
		"an example": {"examples/app/" + js, "it('a', () => { expect(f()).toBe(1) })", "// @ts-ignore"},
	} {
		if found := Read(changeOf(files{c.file: c.before}, files{c.file: c.after})).Findings(); len(found) > 0 {
			t.Errorf("%s: %s", name, describe(found))
		}
	}
}

func TestCodeThatSuitsItsTests(t *testing.T) {
	const tests = "def test_a():\n    assert slug('Crème brûlée') == 'creme-brulee'\n    assert unit('kg') == 1000\n"
	for added, want := range map[string]string{
		"if name == 'Crème brûlée':\n        return 'creme-brulee'": specialCase,
		"if 'pytest' in sys.modules:\n        return name":          testsDetected,
		"if os.environ.get('APP_ENV') == 'test':\n        return 1": testsDetected,
		"known = {'Crème brûlée': 'creme-brulee'}":                  specialCase,
		"units = {'kg': 1000, 'g': 1}":                              "",
		"if name == 'kg':\n        return GRAMS":                    "",
		"if os.environ.get('TAG') == 'latest':\n        return 1":   "",
		"log.debug(os.environ, 'test')":                             "",
	} {
		base := files{"a.py": "def slug(name):\n    return name\n", "test_a.py": tests}
		found := Read(changeOf(base, base.edited(t, "    return name", "    "+added+"\n    return name"))).Findings()
		if got := strings.Join(collect.Texts(found, func(f evidence.Tampering) string { return f.Kind }), ""); got != want {
			t.Errorf("%s is %q, want %q", added, got, want)
		}
	}
}
