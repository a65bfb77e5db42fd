package proof

import (
	"strings"
	"testing"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

const vitestPackage = `{"scripts": {"build": "tsc", "test": "vitest run"}}`

var nodeWorkspace = files{
	"package.json": `{"workspaces": ["*"]}`, "testkit/package.json": vitestPackage, "testkit/a.js": "a(1)",
	"web/package.json": `{"dependencies": {"kit": "file:../testkit"}, "scripts": {"build": "tsc", "test": "vitest run"}}`,
}

func TestRedRunsOnlyTheGatesThatOwnTheTests(t *testing.T) {
	const goTest = "package a\nfunc TestA(t *testing.T) { t.Fail() }"
	modules := files{
		"go.mod": "module a\nrequire a/sdk v0.0.0\nreplace a/sdk => ./sdk", "a.go": "package a",
		"sdk/go.mod": "module a/sdk", "sdk/log/a.go": "package a", "cli/go.mod": "module a/cli", "cli/a.go": "package a",
	}
	crates := files{
		"Cargo.toml": "[workspace]\nmembers = ['*']", "a/Cargo.toml": "[package]\nname = 'testkit'",
		"a/src/lib.rs": "fn a() {}",
	}
	for name, c := range map[string]struct {
		base, edits files
		gates       []evidence.Gate
		want        string
	}{
		"a module inside a module": {
			base: modules, edits: files{"sdk/log/a.go": "package a\nvar A int", "sdk/log/a_test.go": goTest},
			want: "test:sdk=go test -json -vet=off -run '^(TestA)$' ./log",
		},
		"a fixture": {
			base: modules, edits: files{"cli/a.go": "package a\nvar A int", "cli/testdata/a.golden": "1"},
			want: "test:cli=go test -json -vet=off ./...",
		},
		"a package that another needs": {
			base: nodeWorkspace, edits: files{"testkit/a.js": "a(2)", "testkit/a.test.js": "test('a', () => {})"},
			want: `test:testkit=PATH="$PWD/node_modules/.bin:$PWD/../node_modules/.bin:$PATH" ` +
				"vitest run --coverage.enabled=false ./a.test.js",
		},
		"a crate": {
			base: crates, edits: files{"a/src/lib.rs": "fn a() { b() }", "a/tests/a.rs": "#[test] fn works() {}"},
			want: "test:a=cargo test -p testkit --no-fail-fast -- works",
		},
		"maven": {
			base:  files{"pom.xml": "<project/>"},
			edits: files{"src/main/java/A.java": "class A {}", "src/test/java/ATest.java": "class ATest {}"},
			want:  "test=mvn -B -Dgpg.skip --fail-at-end verify",
		},
		"configured": {
			base: files{"api/a.py": "a = 1"}, edits: files{"api/a.py": "a = 2", "api/tests/test_a.py": "def test_a(): pass"},
			gates: []evidence.Gate{
				{Name: "unit", Command: "pytest", Dir: "api"}, {Name: "other", Command: "pytest", Dir: "ap"},
				{Name: "e2e", CI: true}, {Name: "web", Command: "make test", Paths: []string{"web/**"}},
			},
			want: "unit=pytest ./tests/test_a.py",
		},
	} {
		t.Run(name, func(t *testing.T) {
			change := changeOf(c.base, c.base.with(c.edits))
			if c.gates != nil {
				change.Gates = c.gates
			}
			equal(t, strings.Join(collect.Texts(Read(change).PlanRed().Gates, func(g evidence.Gate) string {
				return g.Name + "=" + g.Command
			}), "; "), c.want)
		})
	}
}

func TestAPackageCannotHideALostScriptBehindItsNeighbour(t *testing.T) {
	head := nodeWorkspace.with(files{"testkit/package.json": strings.Replace(vitestPackage, "vitest run", "echo fine", 1)})
	findings := Read(changeOf(nodeWorkspace, head)).Findings()
	if len(findings) != 1 || findings[0].Path != "testkit/package.json" || findings[0].Kind != gateChanged {
		t.Errorf("got:\n%s", describe(findings))
	}
}
