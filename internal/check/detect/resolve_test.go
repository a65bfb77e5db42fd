package detect

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/run/evidence"
)

// files maps paths to contents.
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

func describe(gates []evidence.Gate) string {
	var parts []string
	for _, g := range gates {
		parts = append(parts, g.Name+"="+strings.TrimPrefix(g.Command, pythonModule))
	}
	return strings.Join(parts, "; ")
}

func TestDetection(t *testing.T) {
	const (
		goGates    = "build=go build -o /dev/null ./...; lint=go vet ./...; test=go test -json -vet=off ./..."
		pytestGate = "test=pytest --verbosity=1 -rfE --maxfail=0 --continue-on-collection-errors"
		scripts    = `{"scripts": {"test": "jest"}}`
	)
	for name, c := range map[string]struct {
		files           files
		setupEnd, gates string
	}{
		"nothing":        {files{"README.md": "", "sub/go.mod": "", "requirements/README.md": ""}, "", ""},
		"go beside make": {files{"go.mod": "", "Makefile": "test:\ncheck:"}, "go mod download", goGates},
		"go with hooks only": {
			files{"go.mod": "", "package.json": "{}", "requirements.txt": "mkdocs"}, "go mod download", goGates,
		},
		"npm": {
			files{
				"package-lock.json": "", "package.json": "\ufeff" +
					`{"scripts": {"test": "a", "type-check": "b", "lint": "c", "build": "d", "start": "e"}}`,
			},
			"npm ci --no-audit --no-fund",
			"build=npm run build; lint=npm run lint; typecheck=npm run type-check; test=npm run test",
		},
		"npm's placeholder": {
			files{"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`},
			"--no-package-lock --no-audit --no-fund", "",
		},
		"pnpm": {
			files{"package.json": scripts, "pnpm-lock.yaml": ""}, "pnpm install --frozen-lockfile", "test=pnpm run test",
		},
		"yarn classic": {
			files{"package.json": scripts, "yarn.lock": "# v1"}, "yarn install --frozen-lockfile", "test=yarn run test",
		},
		"yarn berry": {
			files{"package.json": scripts, "yarn.lock": "__metadata:"}, "yarn install --immutable", "test=yarn run test",
		},
		"declared manager": {
			files{"package.json": `{"packageManager": "yarn@4.1.0"}`, "yarn.lock": "", "pnpm-lock.yaml": ""},
			"yarn install --immutable", "",
		},
		"pyproject": {
			files{
				"pyproject.toml": "[project.optional-dependencies]\ntest = ['pytest']\ngpu = ['x']\n[tool.ruff.lint]\n" +
					"[tool.mypy]\nstrict = true\n[tool.other]\nfiles = []",
			},
			"pip install -e '.[test]' ruff mypy pytest", "lint=ruff check --no-fix .; typecheck=mypy .; " + pytestGate,
		},
		"mypy with targets": {
			files{"setup.py": "", "mypy.ini": "[mypy]\r\nfiles = src"}, "pip install -e . mypy", "typecheck=mypy",
		},
		"plain test functions": {
			files{"requirements.txt": "flask", "tests/test_a.py": "def test_a(): pass"},
			"pip install -r requirements.txt pytest", pytestGate,
		},
		"unittest in packages": {
			files{"app/__init__.py": "", "app/tests/__init__.py": "", "app/tests/test_a.py": "TestCase"}, ".gitignore",
			"test=unittest discover -v",
		},
		"rust": {
			files{"Cargo.toml": "[lints.clippy]", "Cargo.lock": ""}, "cargo fetch --locked",
			"build=cargo build --workspace --locked; lint=cargo clippy --workspace --locked; " +
				"test=cargo test --workspace --no-fail-fast --locked",
		},
		"make": {
			files{"Makefile": ".PHONY: lint\nlint := x\n# lint:\ncheck test:: a\r\n\techo lint: x\nbuild:\nprelint:"}, "",
			"build=make build; test=make test; check=make check",
		},
		"make where no language has tests": {
			files{"package.json": `{"scripts": {"lint": "a"}}`, "Makefile": "lint:\ntest:"}, "--no-fund",
			"lint=npm run lint; test=make test",
		},
		"two stacks": {
			files{"go.mod": "", "package.json": scripts, "package-lock.json": ""},
			"go mod download && npm ci --no-audit --no-fund",
			"build=go build -o /dev/null ./...; lint=go vet ./...; test:go=go test -json -vet=off ./...; test:node=npm run test",
		},
	} {
		t.Run(name, func(t *testing.T) {
			checks := Resolve(evidence.Build{}, c.files.tree())
			equal(t, describe(checks.Gates), c.gates)
			if !strings.HasSuffix(checks.Setup, c.setupEnd) || c.setupEnd == "" && checks.Setup != "" {
				t.Errorf("setup is %q, want it to end with %q", checks.Setup, c.setupEnd)
			}
		})
	}
}

func TestSettingsOverrideDetection(t *testing.T) {
	tree := files{"go.mod": "", "package.json": `{"scripts": {"lint": "a", "test": "b"}}`}.tree()
	checks := Resolve(evidence.Build{Setup: ":", Gates: []evidence.Gate{
		{Name: "e2e", Command: "e"}, {Name: "audit", Command: "a"}, {Name: "test", Command: "t"},
		{Name: "typecheck", Command: "y"}, {Name: "build"}, {Name: "lint:go"}, {Name: "unheard-of"},
	}}, tree)
	equal(t, checks.Setup, "")
	equal(t, describe(checks.Gates), "lint:node=npm run lint; typecheck=y; test=t; audit=a; e2e=e")
}

const pythonModule = `PATH="$PWD/.venv/bin:$PATH" python3 -m `
