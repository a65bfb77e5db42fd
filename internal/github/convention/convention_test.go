package convention

import (
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/run/vcs"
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

var (
	conventional = vcs.Convention{Style: vcs.ConventionalStyle, Types: []string{"fix", "feat"}, Case: vcs.LowerCase}
	strict       = vcs.Convention{
		Style: vcs.ConventionalStyle, Types: []string{"fix", "deps", "chore"}, OnlyTypes: true, MaxLength: 40,
	}
	byArea = vcs.Convention{Style: vcs.AreaStyle, Areas: []string{"net/http", "cli"}, Case: vcs.LowerCase}
	plain  = vcs.Convention{Style: vcs.PlainStyle, Case: vcs.SentenceCase}
)

func TestDetect(t *testing.T) {
	for name, c := range map[string]struct {
		history string
		files   files
		want    vcs.Convention
	}{
		"nothing":   {"", nil, vcs.Convention{}},
		"too short": {"Initial commit|fix: a b", nil, vcs.Convention{}},
		"mixed":     {"fix: a b|Add it|feat: c d|Drop it|Move it", nil, vcs.Convention{}},
		"conventional": {
			"fix(a): keep it (#12)|Bump a|Bump b|Bump c|v1.2.0|Merge branch x|feat!: add it|fix: round it|oops",
			nil, conventional,
		},
		"area": {"net/http: fix it|cli: add it|net/http: drop it|a,b: move it|fix: typo", nil, byArea},
		"plain beside a bot": {
			"Add it|chore(deps): a|chore(deps): b|build(deps-dev): c|Drop it|HTTP is faster|Move it", nil, plain,
		},
		"a kept limit": {
			strings.Repeat("Add it|", 50), nil, vcs.Convention{Style: vcs.PlainStyle, Case: vcs.SentenceCase, MaxLength: 72},
		},
		"commitlint outranks history": {
			"Add it|Drop it|Move it", files{"commitlint.config.mjs": "export default {rules: {\n" +
				"'type-enum': [2, 'always', [\n'fix', // a bug, fixed\n'deps', 'chore']],\n" +
				"'header-max-length': [2, 'always', 40]}}"}, strict,
		},
		"commitlint in YAML": {
			"", files{".commitlintrc.yml": "rules:\n  type-enum:\n    - 2\n    - always\n    - [fix, deps, chore]\n" +
				"  header-max-length: [2, always, 40]\n  signed-off-by: [0, always]"}, strict,
		},
		"the preset": {
			"", files{"package.json": `{"commitlint": {"extends": ["@commitlint/config-conventional"]}}`},
			vcs.Convention{
				Style: vcs.ConventionalStyle, Types: standardTypes, OnlyTypes: true, Case: vcs.LowerCase, MaxLength: 100,
			},
		},
		"contributing": {
			"", files{"docs/Contributing.md": "# Setup\r\n\r\nRun make.\r\n\r\n## Commits\r\n\r\n" +
				"Use Conventional Commits. <!-- hidden -->\r\n\r\nKeep the subject under 60 characters.\r\n\r\n" +
				"## Legal\r\n\r\nAdd Signed-off-by."},
			vcs.Convention{
				Style: vcs.ConventionalStyle, MaxLength: 60, Signoff: true,
				Guidance: "## Commits\n\nUse Conventional Commits. \n\nKeep the subject under 60 characters.\n\nAdd Signed-off-by.",
			},
		},
		"rules that do not apply": {
			"", files{"CONTRIBUTING": "We don't use conventional commits. A DCO is not required."},
			vcs.Convention{Guidance: "We don't use conventional commits. A DCO is not required."},
		},
		"the DCO app": {"", files{".github/dco.yml": "require: {}"}, vcs.Convention{Signoff: true}},
	} {
		t.Run(name, func(t *testing.T) {
			got := Detect(strings.Split(c.history, "|"), c.files.tree())
			got.Examples = nil
			equal(t, got, c.want)
		})
	}
}

func TestDescribe(t *testing.T) {
	equal(t, Describe(vcs.Convention{}), "")
	c := Detect([]string{"fix: keep it (#1)", "fix: round it", "feat(api): add it"},
		files{"CONTRIBUTING.md": strings.Repeat("A commit message matters.\n\n", 9000)}.tree())
	text := Describe(c)
	for _, part := range []string{
		"Conventional Commits", "Types in use: fix, feat.", "lower-case",
		"\nfix: keep it\nfeat(api): add it\n", "A commit message matters.",
	} {
		if !strings.Contains(text, part) || len(text) > 2*maxGuidance {
			t.Errorf("%q is missing from %d bytes:\n%.500s", part, len(text), text)
		}
	}
}

var conformCases = []struct {
	convention         vcs.Convention
	given, paths, want string
}{
	{vcs.Convention{}, "whatever  it is.", "", "whatever  it is."},
	{conventional, "perf(db)!: use an index", "README.md", "perf(db)!: use an index"},
	{conventional, "Fix the crash.", "a.go a_test.go", "fix: fix the crash"},
	{conventional, "Add a flag for failures", "a.go", "feat: add a flag for failures"},
	{conventional, "HTTP client leaks sockets", "a.go", "fix: HTTP client leaks sockets"},
	{conventional, "Fix a typo", "README.md docs/a.png", "docs: fix a typo"},
	{conventional, "Feature: Export it", "a.go", "feat: export it"},
	{conventional, "parser: handle tabs", "a.go", "fix(parser): handle tabs"},
	{strict, "feat: Add it", "a.go", "chore: Add it"},
	{strict, "fix(parser): accept tabs at the start of a line", "a.go", "fix: accept tabs at the start of a line"},
	{strict, "fix: accept tabs at the beginning of the line", "a.go", "fix: accept tabs at the beginning"},
	{byArea, "os, io: close it", "a.go", "os, io: close it"},
	{byArea, "Close it", "src/net/http/h2/a.go README.md", "net/http: close it"},
	{byArea, "Close it", "crates/walk/src/a.rs", "walk: close it"},
	{byArea, "Close it", "parser.go parser_test.go", "parser: close it"},
	{byArea, "Close it", "a/a.go b/b.go", "all: close it"},
	{byArea, "fix(db): crash on start", "a.go", "db: fix crash on start"},
	{plain, "feat(api): add it", "", "Add it"},
	{plain, "fix: crash on start", "", "Fix crash on start"},
	{plain, "go.mod needs ./...", "", "go.mod needs ./..."},
}

func TestConform(t *testing.T) {
	for _, c := range conformCases {
		equal(t, Conform(c.convention, c.given, strings.Fields(c.paths)), c.want)
	}
}

func FuzzConformIsIdempotent(f *testing.F) {
	for _, c := range conformCases {
		f.Add(c.given, c.paths)
	}
	f.Fuzz(func(t *testing.T, line, paths string) {
		for _, c := range []vcs.Convention{conventional, strict, byArea, plain} {
			for c.MaxLength = range slices.Values([]int{0, 40}) {
				once := Conform(c, line, strings.Fields(paths))
				equal(t, Conform(c, once, strings.Fields(paths)), once)
			}
		}
	})
}
