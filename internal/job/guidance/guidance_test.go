package guidance_test

import (
	"io/fs"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"colony.example/colony/internal/job/guidance"
)

// tree has links, written as "-> target".
type tree map[string]string

func (t tree) Paths() []string { return slices.Sorted(maps.Keys(t)) }

func (t tree) Trace(name string) (string, []string, bool) {
	for link, content := range t {
		if target, isLink := strings.CutPrefix(content, "-> "); isLink && strings.HasPrefix(name+"/", link+"/") {
			return target + strings.TrimPrefix(name, link), []string{link}, true
		}
	}
	return name, nil, true
}

func (t tree) Open(name string) (fs.File, error) {
	resolved, _, _ := t.Trace(name)
	if content, exists := t[resolved]; exists {
		return fstest.MapFS{name: {Data: []byte(content)}}.Open(name)
	}
	return nil, fs.ErrNotExist
}

func read(t *testing.T, files tree) guidance.Set {
	t.Helper()
	set, err := guidance.Read(files)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestARuleConcernsTheFilesThatItNames(t *testing.T) {
	const claude, copilot, cursor = ".claude/rules/a/b.md", ".github/instructions/b.instructions.md", ".cursor/rules/b.mdc"
	all := []string{"main.go", "web/a.ts", "web/b.tsx"}
	for _, c := range []struct {
		path, header string
		want         []string
	}{
		{"AGENTS.md", "", all},
		{".claude/CLAUDE.md", "", all},
		{"web/AGENTS.md", "", all[1:]},
		{".github/copilot-instructions.md", "", all},
		{claude, "", all},
		{claude, "---\npaths:\n  - \"web/**/*.{ts,tsx}\"\n---\n", all[1:]},
		{claude, "---\npaths:\n  - **/*.go\n---\n", all[:1]},
		{claude, "\ufeff---\r\npaths: web/\r\n---\r\n", all[1:]},
		{copilot, "---\napplyTo: \"**/*.go, **/*.ts\"\n---\n", all[:2]},
		{copilot, "---\napplyTo: '**'\n---\n", all},
		{copilot, "", nil},
		{cursor, "---\ndescription: Note: it's for scripts\nglobs: *.ts,*.tsx\nalwaysApply: false\n---\n", all[1:]},
		{cursor, "---\ndescription: [Web] scripts\nglobs: [**/*.ts, **/*.tsx]\n---\n", all[1:]},
		{cursor, "---\nglobs: \"*.ts\", \"*.go\"\n---\n", all[:2]},
		{cursor, "---\nglobs: [\n  \"*.go\",\n]\n---\n", all[:1]},
		{cursor, "---\nglobs:*.go # only those\n---\n", all[:1]},
		{cursor, "---\ndescription: \"All\" of it,\n  that is: each\nalwaysApply: true # so\n---\n", all},
		{cursor, "---\ndescription:\nglobs:\nalwaysApply: true\n---\n", all},
		{cursor, "---\ndescription: When releasing\n---\n", nil},
		{"web/" + cursor, "---\nalwaysApply: true\n---\n", all[1:]},
	} {
		rules := read(t, tree{c.path: c.header + "Be kind.\n"}).Rules
		if len(rules) != 1 || rules[0].Text != "Be kind." {
			t.Fatalf("%s with %q gives %+v", c.path, c.header, rules)
		}
		for _, name := range all {
			touched, named := rules[0].Concerns([]string{name}, ""), rules[0].Concerns(nil, "Mend `"+name+"`.")
			if want := slices.Contains(c.want, name); touched != want || named != want {
				t.Errorf("%s with %q concerns %s: %t if touched, and %t if named", c.path, c.header, name, touched, named)
			}
		}
	}
}

func TestARuleCanBeKeptFromReviewers(t *testing.T) {
	rule := read(t, tree{
		".github/instructions/a.instructions.md": "---\napplyTo: '**'\nexcludeAgent: code-review\n---\nBe quick.",
	}).Rules[0]
	if rule.Excludes(true) || !rule.Excludes(false) || rule.Universal() {
		t.Errorf("got %+v", rule)
	}
}

func TestSkillsAreFoundOnceAndThroughLinks(t *testing.T) {
	skills := read(t, tree{
		".agents/skills/greet/SKILL.md":  "---\ndescription: >\n  How we\n  greet\n---\nSo.",
		".agents/skills/greet/a/run.sh":  "true",
		".agents/skills/deploy/SKILL.md": "---\nargument-hint: [to] [tag]\ndisable-model-invocation: true\n---\nPush.",
		".claude/skills/greet":           "-> .agents/skills/greet",
		".claude/skills/loop":            "-> .claude/skills",
		".claude/skills/test":            "-> docs/testing",
		"docs/testing/SKILL.md":          "How we test.\n\nOften.",
	}).Skills
	var got []string
	for _, s := range skills {
		got = append(got, s.Name+": "+s.Description+", "+s.Files[len(s.Files)-1].Path)
	}
	if want := []string{"greet: How we greet, a/run.sh", "test: How we test., SKILL.md"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestInstructionsAreAlteredThroughLinksAndImports(t *testing.T) {
	files := tree{
		"a/AGENTS.md": "-> docs/rules.md", "b/AGENTS.md": "See @../docs/more.md.", "docs/more.md": "@rules.md",
		"c/AGENTS.md": "Ask @someone, and read @AGENTS.md and docs/rules.md", "docs/rules.md": "Be kind.",
	}
	picked := func(name string) bool { return strings.HasSuffix(name, "AGENTS.md") }
	got := guidance.Altered(files, picked, []string{"docs/rules.md", "new/AGENTS.md"})
	if slices.Sort(got); !slices.Equal(got, []string{"a/AGENTS.md", "b/AGENTS.md", "new/AGENTS.md"}) {
		t.Errorf("got %q", got)
	}
}
