package detect

import (
	"fmt"
	"io/fs"
	"maps"
	"strings"
	"testing"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

func (f files) with(more files) files {
	all := maps.Clone(f)
	maps.Copy(all, more)
	return all
}

func names(gates []evidence.Gate) string {
	var all []string
	for _, g := range gates {
		all = append(all, g.Name)
	}
	return strings.Join(all, " ")
}

// named returns a package.json with a test script.
func named(name, rest string) string {
	return `{"name": "` + name + `", "scripts": {"test": "node --test"}` + rest + `}`
}

var (
	pnpmWorkspace = files{
		"package.json":        `{"scripts": {"build": "turbo run build", "test": "pnpm build && pnpm -r test"}}`,
		"pnpm-workspace.yaml": "packages: ['packages/*', './apps/**', '!apps/old']", "pnpm-lock.yaml": "",
		"packages/core/package.json": `{"name": "core", "scripts": {"build": "tsc", "test": "node --test"}}`,
		"packages/db/package.json":   `{"name": "db", "scripts": {"build": "tsc"}, "dependencies": {"core": "workspace:*"}}`,
		"packages/ui/package.json":   named("ui", ""),
		"apps/api/package.json":      named("api", `, "devDependencies": {"store": "workspace:db@*"}`),
		"apps/docs/package.json":     named("docs", ""), "apps/old/package.json": named("old", ""),
	}
	goWorkspace = files{
		"go.work": "go 1.22\nuse (\n./a\n./b\n./c\n./pins\n)", "a/go.mod": "module m/a", "a/a.go": "package a",
		"b/go.mod": "module m/b", "b/b.go": "package b\nimport _ \"m/a/inner\"", "c/go.mod": "module m/c",
		"c/c.go":      "package c",
		"pins/go.mod": "module m/pins", "pins/pins.go": "//go:build tools\npackage pins",
	}
	cargoWorkspace = files{
		"Cargo.toml": "[workspace]\nmembers = ['crates/*']\nexclude = ['crates/old']\n[workspace.dependencies]\n" +
			"a = {path = 'crates/a'}",
		"crates/a/Cargo.toml": "[package]\nname = 'a'", "crates/old/Cargo.toml": "[package]\nname = 'old'",
		"macros/Cargo.toml": "[package]\nname = 'macros'",
		"crates/b/Cargo.toml": "[package]\nname = 'b'\nversion.workspace = true\n[dependencies]\na.workspace = true\n" +
			"[target.'cfg(unix)'.dev-dependencies]\nmacros = {path = '../../macros'}",
	}
	uvWorkspace = files{
		"pyproject.toml": "[tool.uv.workspace]\nmembers = ['libs/*']\n[dependency-groups]\ndev = ['pytest']", "uv.lock": "",
		"libs/a/pyproject.toml": "[project]\nname = 'my_a'", "libs/a/tests/test_a.py": "",
		"libs/b/pyproject.toml": "[project]\nname = 'b'\ndependencies = ['flask', 'My-A>=1']", "libs/b/tests/test_b.py": "",
		"libs/untested/pyproject.toml": "[project]\nname = 'untested'",
	}
)

func TestAChangeRunsTheTestsThatItCanBreak(t *testing.T) {
	for name, c := range map[string]struct {
		files files
		want  map[string]string // a changed path → the test gates that run
	}{
		"pnpm": {pnpmWorkspace, map[string]string{
			"packages/ui/a.ts": "packages/ui", "apps/api/a.ts": "apps/api", "packages/db/a.ts": "apps/api",
			"packages/core/a.ts": "apps/api packages/core",
			"pnpm-lock.yaml":     "apps/api packages/core packages/ui", "config/base.json": "apps/api packages/core packages/ui",
			"README.md": "", ".changeset/a.md": "", "apps/docs/a.ts": "",
		}},
		"a root that tests the packages without a script": {
			pnpmWorkspace.with(files{"package.json": `{"scripts": {"test": "vitest"}}`}),
			map[string]string{
				"packages/ui/a.ts": "packages/ui", "packages/db/a.ts": "node apps/api", "packages/new/a.ts": "node",
			},
		},
		"a root that tests the packages and more": {
			pnpmWorkspace.with(files{"package.json": `{"scripts": {"test": "vitest && pnpm -r test"}}`}),
			map[string]string{"packages/ui/a.ts": "test"},
		},
		"yarn, in a folder beside a service": {
			files{
				"web/package.json": `{"workspaces": {"packages": ["*"]}}`, "web/a/package.json": named("a", ""),
				"web/b/package.json": named("b", ""),
				"api/pom.xml":        "", "api/module/pom.xml": "",
			},
			map[string]string{
				"web/a/a.ts": "web/a", "web/yarn.lock": "web/a web/b", "api/module/A.java": "api",
				"proto/a.proto": "api web/a web/b",
			},
		},
		"go.work": {goWorkspace, map[string]string{"a/a.go": "a b", "b/b.go": "b", "c/README.md": "c", "go.work": "a b c"}},
		"go modules": {
			files{
				"go.mod": "module m", "m.go": "", "b/go.mod": "module m/b", "b/b.go": "", "web/package.json": named("web", ""),
				"a/go.mod": "module m/a\nrequire m v0.0.0\nreplace m => ../\nreplace m/b => ../b", "a/a.go": "",
			},
			map[string]string{"internal/x.go": "go a", "a/a.go": "a", "b/b.go": "b", "web/a.ts": "go a web"},
		},
		"cargo": {cargoWorkspace, map[string]string{
			"crates/a/src/lib.rs": "crates/a crates/b", "macros/src/lib.rs": "crates/b macros",
			"crates/b/src/lib.rs": "crates/b", "Cargo.lock": "crates/a crates/b macros",
		}},
		"uv": {
			uvWorkspace, map[string]string{"libs/a/a.py": "libs/a libs/b", "libs/b/b.py": "libs/b", "uv.lock": "libs/a libs/b"},
		},
		"two stacks in a folder": {
			files{"a/go.mod": "", "a/a.go": "", "a/package.json": named("a", "")}, map[string]string{"a/a.go": "a:go a:node"},
		},
	} {
		gates := Resolve(evidence.Build{}, c.files.tree()).Gates
		for changed, want := range c.want {
			got := names(collect.Filter(gates, func(g evidence.Gate) bool {
				return kind(g) == project.Test && g.Concerns([]string{changed})
			}))
			if got = strings.ReplaceAll(got, "test:", ""); got != want {
				t.Errorf("%s: %s runs %q, want %q", name, changed, got, want)
			}
		}
	}
}

func TestCommands(t *testing.T) {
	const poetry = "[tool.poetry]\nname = 'my-app'\n[tool.poetry.group.qa.dependencies]\npytest = '*'\n" +
		"mypy-extensions = '*'\n[tool.ruff]\n[tool.mypy]"
	for name, c := range map[string]struct {
		files                      files
		stacks, gates, setup, last string // of the last two, a part
	}{
		"pnpm": {
			pnpmWorkspace.with(files{"packages/core/package.json": `{"name": "core", "scripts": {"build": "tsc"}}`,
				"packages/ui/package.json": "{}"}),
			"Node (pnpm)", "build:packages/core build:packages/db test:apps/api", "pnpm install --frozen-lockfile",
			"apps/api$ pnpm -C ../../packages/core run build && pnpm -C ../../packages/db run build && pnpm run test",
		},
		"one build for all packages": {
			files{
				"package.json": `{"workspaces": ["*"], "scripts": {"build": "tsc -b"}}`, "a/package.json": `{"name": "a"}`,
				"b c/package.json": named("b", `, "dependencies": {"a": "*"}`),
			},
			"Node (npm)", "build test:b c", "npm install", "b c$ npm --prefix .. run build && npm run test",
		},
		"uv": {
			files{
				"uv.lock": "", "pyproject.toml": "[project.optional-dependencies]\ntest = ['pytest-cov']\ngpu = ['x']\n" +
					"[dependency-groups]\ndocs = ['x']\nqa = ['ruff']\n[tool.ruff]\n[tool.mypy]",
			},
			"Python (uv)", "lint test", "uv sync --locked --extra test --group qa", "$ " + pythonModule + "pytest",
		},
		"uv with no lock or pytest": {
			files{"pyproject.toml": "[project]\n[tool.uv]", "tests/test_a.py": ""}, "Python (uv)", "test",
			"uv sync && rm -f uv.lock && uv pip install pytest", "pytest",
		},
		"uv workspace": {
			uvWorkspace, "Python (uv)", "test:libs/a test:libs/b", "uv sync --locked --all-packages --group dev",
			`libs/b$ PATH="$PWD/../../.venv/bin`,
		},
		"poetry application": {
			files{"pyproject.toml": poetry, "poetry.lock": ""}, "Python (Poetry)", "test",
			"install --no-interaction --with qa --no-root &&", "pytest",
		},
		"poetry library": {
			files{"pyproject.toml": poetry, "src/my_app/a.py": ""}, "Python (Poetry)", "test",
			"--with qa && echo '*' >.venv/.gitignore && rm -f poetry.lock", "pytest",
		},
		"python in python": {
			files{
				"setup.py": "pytest", "test_a.py": "", "b/setup.py": "pytest", "b/test_b.py": "", "pkg/__init__.py": "",
				"pkg/setup.py": "pytest", "pkg/test_c.py": "",
			},
			"Python", "test:python test:b", "&& (cd b || exit 0; python3 -m venv", "b$ ",
		},
		"maven": {
			files{"pom.xml": "", "mvnw": "", "build.gradle": ""}, "Java (Maven)", "build test", "mvn -B",
			"$ mvn -B -Dgpg.skip --fail-at-end verify",
		},
		"maven wrapper": {
			files{"pom.xml": "", "mvnw": "", ".mvn/wrapper/maven-wrapper.properties": ""}, "Java (Maven)", "build test",
			"./mvnw -B", "$ ./mvnw",
		},
		"gradle without its jar": {
			files{"build.gradle": "plugins {\n id 'com.diffplug.spotless' apply false\n}", "gradlew": ""}, "Java (Gradle)",
			"build test", "&& gradle --no-daemon", "$ gradle --no-daemon",
		},
		"gradle wrapper": {
			files{
				"build.gradle.kts": "plugins {\n  checkstyle\n}", "gradlew": "", "gradle/wrapper/gradle-wrapper.jar": "",
				"app/build.gradle.kts": "",
			},
			"Java (Gradle)", "build lint test", "&& ./gradlew --no-daemon",
			"$ ./gradlew --no-daemon --console=plain --continue test",
		},
		"bindings of a C library": {
			files{"Makefile": "test:", "src/a.c": "", "bindings/js/package.json": named("a", "")}, "Node (npm)",
			"test:bindings/js test", "(cd bindings/js || exit 0; npm", "$ make test",
		},
		"nothing but examples": {
			files{"examples/a/package.json": named("a", "")}, "Node (npm)", "test:examples/a", "(cd examples/a || exit 0; npm",
			"npm run test",
		},
		"make": {files{"Makefile": "test:", "examples/a/package.json": named("a", "")}, "Make", "test", "", "make test"},
	} {
		t.Run(name, func(t *testing.T) {
			checks := Resolve(evidence.Build{}, c.files.tree())
			equal(t, strings.Join(Stacks(c.files.tree()), ", "), c.stacks)
			equal(t, names(checks.Gates), c.gates)
			last := checks.Gates[len(checks.Gates)-1]
			got := last.Dir + "$ " + last.Command
			if !strings.Contains(got, c.last) || !strings.Contains(checks.Setup, c.setup) {
				t.Errorf("setup: %s\nlast gate: %s", checks.Setup, got)
			}
		})
	}
}

func TestWhatLiesBesideAProjectChangesNothing(t *testing.T) {
	plain := files{"go.mod": "module m", "m.go": ""}
	want := Resolve(evidence.Build{}, plain.tree())
	for _, g := range want.Gates {
		equal(t, g, evidence.Gate{Name: g.Name, Command: g.Command, Manifest: "go.mod"})
	}
	for _, dir := range []string{
		"examples/a", "_example", "internal/testdata/a", "test/app", "pkg/__fixtures__/a", "vendor/a", "third_party/a",
		"docs", "website", "tools",
		".github/actions/a", "node_modules/a", "a/b/c/d/e", "it's", "-rf", "a[1]",
	} {
		equal(t, Resolve(evidence.Build{}, plain.with(files{dir + "/package.json": named("a", "")}).tree()), want)
	}
	equal(t, Resolve(evidence.Build{}, plain.with(files{"manual/package.json": named("a", ""),
		"manual/docusaurus.config.js": ""}).tree()), want)
}

// counted counts the files that are read.
type counted struct {
	fs.FS
	reads *int
}

func (c counted) ReadFile(name string) ([]byte, error) {
	*c.reads++
	return fs.ReadFile(c.FS, name)
}

func TestHugeTreesAreBounded(t *testing.T) {
	packages := files{}
	for i := range 1200 {
		packages[fmt.Sprintf("p/%d/package.json", i)] = named(fmt.Sprint(i), "")
	}
	for manifest, want := range map[string]struct{ gates, reads int }{
		`{}`:                      {project.Limit + 1, project.Limit + 2},
		`{"workspaces": ["p/*"]}`: {project.Limit + 1, project.MaxReads},
		`{"workspaces": ["p/*"], "scripts": {"test": "turbo test"}}`: {1, 1},
	} {
		reads := 0
		gates := Resolve(evidence.Build{}, counted{packages.with(files{"package.json": manifest}).tree(), &reads}).Gates
		if len(gates) != want.gates || reads > want.reads || gates[len(gates)-1].CI != (want.gates > 1) {
			t.Errorf("%s: %d gates from %d reads, the last %+v", manifest, len(gates), reads, gates[len(gates)-1])
		}
	}
}

func TestSettingsInAMonorepo(t *testing.T) {
	configured := evidence.Build{
		Format: "f", Image: "i", Services: []evidence.Service{{Name: "db"}},
		Env: []evidence.Variable{{Name: "A"}}, Setup: "s",
		Gates: []evidence.Gate{
			{Name: "test", CI: true}, {Name: "build:packages/db"}, {Name: "build:packages/core", Command: "b", Dir: "d"},
		},
	}
	want := configured
	want.Gates = []evidence.Gate{configured.Gates[2], configured.Gates[0]}
	equal(t, Resolve(configured, pnpmWorkspace.tree()), want)
}

func TestCheapGatesComeFirst(t *testing.T) {
	var configured evidence.Build
	for name := range strings.FieldsSeq("e2e test:integration audit test:packages/format unit-tests mypy lint:e2e " +
		"eslint build-docs format-check") {
		configured.Gates = append(configured.Gates, evidence.Gate{Name: name, Command: "x"})
	}
	equal(t, names(Resolve(configured, files{}.tree()).Gates),
		"format-check build-docs lint:e2e eslint mypy test:packages/format unit-tests audit e2e test:integration")
}
