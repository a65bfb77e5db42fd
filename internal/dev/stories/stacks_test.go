package stories

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/testenv"
)

// These stories take real toolchains from label to pull request. None needs a registry.

func onPath(folders ...string) func(*Config) {
	return func(c *Config) { c.Path = strings.Join(append(folders, c.Path), ":") }
}

// postgresService is the one in docs/recipes.md.
const postgresService = `services:
  postgres:
    run: |
      PATH=$PATH:$(echo /usr/lib/postgresql/*/bin)
      initdb -D "$TMPDIR/pg" -U postgres -A trust --no-sync && exec postgres -D "$TMPDIR/pg" -k "$TMPDIR" -F
    ready: pg_isready -h 127.0.0.1
env:
  DATABASE_URL: postgres://postgres@127.0.0.1:5432/postgres
`

func TestAPnpmWorkspaceRunsOnePackagesTestsAgainstPostgreSQL(t *testing.T) {
	needBubblewrap(t) // for a loopback of its own
	testenv.Program(t, "node")
	testenv.Program(t, "psql")
	if servers := must(filepath.Glob("/usr/lib/postgresql/*/bin/initdb")); len(servers) == 0 {
		testenv.Program(t, "initdb")
	}
	if recipes := must(os.ReadFile("../../../docs/recipes.md")); !strings.Contains(string(recipes), postgresService) {
		t.Error("the recipe has another service")
	}
	w := newWorld(t, setting{
		bare: true, config: onPath(filepath.Dir(testenv.NodeModule(t, ".bin/pnpm"))), files: githubsim.Files{
			".github/colony.yml":  useSimagent + straightToWork + postgresService,
			"package.json":        `{"private": true, "scripts": {"test": "pnpm -r test"}}`,
			"pnpm-workspace.yaml": "packages: [packages/*]\n",
			// These two would stop the run if their gates ran.
			"packages/web/package.json": `{"name": "web", "scripts": {"test": "no-such-runner"}}`,
			"packages/sql/package.json": `{"name": "sql", "scripts": {"test": "no-such-runner"}}`,
			"packages/sql/index.js": `const { execFileSync } = require("node:child_process");
module.exports = (query) => execFileSync("psql", ["-qAt", "-c", query, process.env.DATABASE_URL]).toString().trim();
`,
			"packages/api/package.json": `{"name": "api", "dependencies": {"sql": "workspace:*"}, "scripts": ` +
				`{"test": "node --test"}}`,
			"packages/api/greet.js": "module.exports = (name) => require('sql')(`SELECT 'Hello'`);\n",
			// It passes only in a database that nothing has used.
			"packages/api/fresh.test.js": "require('node:test')('migrates', () => { require('sql')('CREATE TABLE " +
				"person (name text)'); });\n",
		},
	})
	w.on(implement, edits(`psql -At "$DATABASE_URL" -c 'CREATE TABLE person (name text)'; cd packages/api
sed -i "s/'Hello'/'Hello, ' || '\${name}'/" greet.js
echo "require('node:test')('names',
	() => require('node:assert').equal(require('./greet')('Reader'), 'Hello, Reader'));" >name.test.js`))
	w.build()

	pull := w.expectPull("| test:packages/api | ✅ passed (tests: 2 passed, 0 failed, 0 skipped)",
		"fail on the base commit, by assertion",
		"Not run, since nothing that they cover has changed: test:packages/sql, test:packages/web.")
	w.expectText("the agent's query", w.callsOf(implement)[0].results[0], "CREATE TABLE")
	w.expectChanged(pull, "packages/api/greet.js", "packages/api/name.test.js")
}

func TestAPythonProjectInASubfolder(t *testing.T) {
	python := testenv.Program(t, "/usr/bin/python3") // not a version manager's shim, which is slow
	const test = "import unittest\nfrom greeter import greet\n\n\nclass Greeting(unittest.TestCase):\n" +
		"    def test_hello(self):\n        self.assertIn('Hello', greet('World'))\n"
	w := newWorld(t, setting{bare: true, config: onPath(filepath.Dir(python)), files: githubsim.Files{
		".github/colony.yml":          useSimagent + straightToWork,
		"service/pyproject.toml":      "[tool.black]\n",
		"service/greeter.py":          "def greet(name):\n    return 'Hello'\n",
		"service/tests/__init__.py":   "",
		"service/tests/test_greet.py": test,
	}})
	w.on(implement, edits(`cd service
printf "\n    def test_name(self):\n        self.assertEqual(greet('Reader'), 'Hello, Reader')\n" >>tests/test_greet.py
sed -i "s/'Hello'/'Hello, ' + name/" greeter.py; .venv/bin/python -m unittest`))
	w.build()

	pull := w.expectPull("✅ passed (tests: 2 passed, 0 failed, 0 skipped)", "fail on the base commit, by assertion")
	w.expectText("the agent's own test run", w.callsOf(implement)[0].results[0], "Ran 2 tests")
	w.expectChanged(pull, "service/greeter.py", "service/tests/test_greet.py")
}

// debianMaven holds the plugins and JUnit as Debian installs them.
const debianMaven = "/usr/share/maven-repo"

func TestAMavenProject(t *testing.T) {
	testenv.Program(t, "mvn")
	testenv.Program(t, "javac")
	var plugins strings.Builder
	for _, name := range []string{"resources", "compiler", "surefire", "jar"} {
		found := must(filepath.Glob(debianMaven + "/org/apache/maven/plugins/maven-" + name + "-plugin/[0-9]*"))
		if len(found) == 0 {
			testenv.Missing(t, "Maven's "+name+" plugin in "+debianMaven)
		}
		plugins.WriteString("<plugin><artifactId>maven-" + name + "-plugin</artifactId><version>" +
			filepath.Base(found[0]) + "</version></plugin>")
	}
	w := newWorld(t, setting{bare: true, files: githubsim.Files{
		".github/colony.yml": useSimagent + straightToWork + "setup: false\ngates: {build: false}\n" +
			"env: {JAVA_TOOL_OPTIONS: -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dmaven.repo.local=" + debianMaven + "}\n",
		".gitignore":        "target/\n",
		".mvn/maven.config": "--offline\n",
		"pom.xml": `<project><modelVersion>4.0.0</modelVersion>
<groupId>example</groupId><artifactId>greeter</artifactId><version>1</version>
<properties>
<maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target>
</properties>
<dependencies><dependency>
<groupId>junit</groupId><artifactId>junit</artifactId><version>4.x</version><scope>test</scope>
</dependency></dependencies>
<build><plugins>` + plugins.String() + "</plugins></build></project>\n",
		"src/main/java/Greeter.java": "class Greeter {\n  static String greet(String name) { return \"Hello\"; }\n}\n",
		"src/test/java/NameTest.java": "public class NameTest {\n  @org.junit.Test public void names() {\n" +
			"    org.junit.Assert.assertEquals(\"Hello, Reader\", Greeter.greet(\"Reader\"));\n  }\n}\n",
	}})
	w.on(implement, edits(`sed -i 's/"Hello"/"Hello, " + name/' src/main/java/Greeter.java`))
	w.build()

	pull := w.expectPull("| test | ✅ passed (tests: 1 passed, 0 failed, 0 skipped)")
	w.expectText("the agent's prompt", w.callsOf(implement)[0].prompt,
		"--fail-at-end verify\n  (already red before this change)")
	w.expectChanged(pull, "src/main/java/Greeter.java")
}

func (w *world) expectChanged(pull githubsim.PullRequest, paths ...string) {
	w.Helper()
	got, want := w.git("diff", "--name-only", "refs/heads/"+pull.Base+"..."+pull.HeadSHA), strings.Join(paths, "\n")
	if got != want {
		w.Errorf("the pull request changes\n%s\nwant\n%s", got, want)
	}
}

// An image needs neither COLONY_SANDBOX=container nor an agent of its own.
func TestAnImageTakesThePlaceOfTheServersTools(t *testing.T) {
	const probe = `echo "image=$FROM_IMAGE go=$(command -v go)."`
	engine, withAgents := testenv.Containers(t), withRealAgents(t)
	w := newWorld(t, setting{
		files: githubsim.Files{
			".github/colony.yml": "phases: {plan: false, review: false}\ngates: {test: sh suite.sh}\nimage: " + engine.Image,
			"suite.sh":           `[ "$(` + probe + `)" = "image=yes go=." ]`,
		},
		config: func(c *Config) { withAgents(c); onPath(engine.Bin)(c) },
	})
	w.on(implement, edits(goodCode+"; "+probe))
	w.build()
	w.expectPull("| test | ✅ passed", "`claude ")
	w.expectText("what the agent saw", w.callsOf(implement)[0].results[0], "image=yes go=.")
}
