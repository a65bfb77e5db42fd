package spec_test

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/google/go-cmp/cmp"
	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/run/evidence"
)

func exists(program string) bool {
	return slices.Contains([]string{"go", "grep", "make", "npm", "wc"}, program)
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

// severities spells a spec's problems, such as "error warning".
func severities(s spec.Spec) string {
	var words []string
	for _, problem := range s.Problems {
		if problem.Error {
			words = append(words, "error")
		} else {
			words = append(words, "warning")
		}
	}
	return strings.Join(words, " ")
}

// ticks lets raw strings hold backticks.
var ticks = strings.NewReplacer("´", "`").Replace

var typed = ticks(`Totals go negative.

## Requirements
- Never below zero.
- Round down.

## Acceptance Criteria
- ´go run . 5 9´ -> contains "total: 0"
- grep -rc TODO cart → ≤ 5
- ´Total´ returns an error.

## Exclusions
- **/*.sql
- No new dependencies.

## Verification
- ´go vet ./...´
- make lint

## Priority
- High
`)

func TestASpecReadsTheSameHoweverItWasWritten(t *testing.T) {
	want := spec.Spec{
		Priority: spec.High,
		Criteria: []evidence.Criterion{
			{Text: "`go run . 5 9` -> contains \"total: 0\"", Command: "go run . 5 9", Expectation: `contains "total: 0"`},
			{Text: "grep -rc TODO cart → ≤ 5", Command: "grep -rc TODO cart", Expectation: "<= 5"},
			{Text: "`Total` returns an error."},
		},
		Exclusions:   []string{"**/*.sql", "No new dependencies."},
		Excluded:     []string{"**/*.sql"},
		Verification: []string{"go vet ./...", "make lint"},
	}
	headings := func(before, after string) []string {
		var pairs []string
		for _, name := range []string{"Requirements", "Acceptance Criteria", "Exclusions", "Verification", "Priority"} {
			pairs = append(pairs, "\n## "+name+"\n", before+name+after)
		}
		return pairs
	}
	for name, replacements := range map[string][]string{
		"typed":            nil,
		"saved on Windows": {"Totals go negative.\n\n", "\uFEFF", "\n", "\r\n", " ", "\u00A0"},
		"checkboxes":       {"\n- ", "\n* [x] "},
		"numbered":         {"\n- ", "\n1. [ ] "},
		"no bullets":       {"\n- ", "\n"},
		"pasted bullets":   {"\n- ", "\n•\t"},
		"loose":            {"\n- ", "\n\n- "},
		"indented":         {"\n- ", "\n    - "},
		"nested":           {"\n- No new", "\n  - No new", "\n- grep", "\n  - grep"},
		"wrapped":          {"returns an", "returns\n  an", " -> ", "\n  -> "},
		"comments": {
			"\n- **/", "\n<!--\n- a hint\n-->\n- **/", "cart → ≤ 5", "cart → ≤ 5 <!-- for now -->",
		},
		"folded": {
			"\n- **/", "\n<details><summary>More</summary>\n- **/", "dependencies.\n", "dependencies.\n</details>\n",
		},
		"subheadings": {
			"\n- grep", "\n### Tidiness\n- grep", "## Priority", "## Notes\n- None of it is new.\n## Priority",
		},
		"shouted": {
			"## Acceptance Criteria", "# 2. ACCEPTANCE  CRITERIA ✅", "## Exclusions", "#### exclusions (optional):",
		},
		"bold headings":         headings("\n### **", "**\n"),
		"bold lines":            headings("\n**", ":**\n"),
		"bold lines, cramped":   headings("**", "**\n"),
		"labels in the line":    {"## Exclusions\n-", "**Exclusions:**", "## Priority\n-", "**Priority**:"},
		"plain labels":          headings("\n", ":\n"),
		"underlined":            headings("\n", "\n---\n"),
		"fields of a form":      headings("\n### Logs\n\n_No response_\n\n### ", "\n\n"),
		"fields that it fences": append(headings("```\n\n### ", "\n\n```markdown\n"), "Totals", "```\nTotals"),
	} {
		t.Run(name, func(t *testing.T) {
			text := strings.NewReplacer(replacements...).Replace(typed)
			equal(t, spec.Parse(text, exists), want)
			equal(t, spec.Complete(text), true)
		})
	}
}

func TestAnIntroductionStaysWithWhatItIntroduces(t *testing.T) {
	got := spec.Parse(ticks(`## Acceptance criteria
- On an empty cart:
  - the total is 0
  - ´make empty´
- The receipt reads:
  ´´´
  make -> 0
  ´´´
## Exclusions
Do not touch:
- ´vendor/´

Keep the signatures in:
- ´parse.go´
`), exists)
	equal(t, got.Criteria, []evidence.Criterion{
		{Text: "On an empty cart: the total is 0"},
		{Text: "`make empty`", Command: "make empty"},
		{Text: "The receipt reads:\n```\nmake -> 0\n```"},
	})
	equal(t, got.Exclusions, []string{"Do not touch: `vendor/`", "Keep the signatures in: `parse.go`"})
	equal(t, got.Excluded, []string{"vendor/**"})
	equal(t, severities(got), "warning")
}

func TestTheIssueFormProducesASpec(t *testing.T) {
	var form struct {
		Body []struct {
			Attributes struct {
				Label, Placeholder, Render string
				Options                    []string
			}
		}
	}
	if err := yaml.Unmarshal([]byte(readFile(t, "../../../deploy/issue-form.yml")), &form); err != nil {
		t.Fatal(err)
	}
	var filled, empty strings.Builder
	for _, field := range form.Body {
		heading, value := "### "+field.Attributes.Label+"\n\n", strings.TrimSpace(field.Attributes.Placeholder)
		for _, option := range field.Attributes.Options {
			value = option
			equal(t, spec.Parse(heading+value, exists).Problems, nil)
		}
		if language := field.Attributes.Render; language != "" {
			value = "```" + language + "\n" + value + "\n```"
		}
		filled.WriteString(heading + value + "\n\n")
		empty.WriteString(heading + "_No response_\n\n")
	}
	got := spec.Parse(filled.String(), exists)
	equal(t, got.Priority, spec.Low)
	equal(t, got.DependsOn, []spec.Ref{{Number: 12}, {Repo: "acme/billing", Number: 7}})
	equal(t, spec.Complete(filled.String()), true)
	equal(t, expectations(got), []string{`contains "total: 0"`, ""})
	equal(t, got.Excluded, []string{"migrations/**"})
	equal(t, got.Verification, []string{"go vet ./...", "go test ./cart"})
	equal(t, got.Problems, nil)
	equal(t, spec.Parse(empty.String(), exists), spec.Spec{Priority: spec.Normal})
}

func TestTheDocumentedExample(t *testing.T) {
	_, example, _ := strings.Cut(readFile(t, "../../../docs/specs.md"), "```markdown\n")
	example, _, _ = strings.Cut(example, "```")
	got := spec.Parse(example, exists)
	equal(t, expectations(got), []string{`contains "total: 0"`, "0", ""})
	equal(t, got.Excluded, []string{"migrations/**"})
	equal(t, got.Problems, nil)
}

func expectations(s spec.Spec) []string {
	var all []string
	for _, c := range s.Criteria {
		all = append(all, c.Expectation)
	}
	return all
}

func readFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func FuzzParse(f *testing.F) {
	f.Add(typed)
	f.Add("**Verification**\n```sh\n$ cd a\nb <<E\nE\n```\nExclusions:\n- `{a,b}/[c]`\n<div>\n# Acceptance criteria\n" +
		"`a -> exit 1`")
	f.Add("# Acceptance criteria\n```sh\na | b -> 1 # c\n(d; e) > f\n```")
	f.Fuzz(func(t *testing.T, markdown string) {
		got := spec.Parse(markdown, exists)
		for _, c := range got.Criteria {
			_, account := spec.Holds(c, 0, "", "")
			if account == "unknown expectation" && !strings.Contains(severities(got), "error") {
				t.Errorf("%+v passed the linter", c)
			}
		}
		for _, glob := range got.Excluded {
			if !doublestar.ValidatePattern(glob) {
				t.Errorf("%q is not a glob", glob)
			}
		}
		if !strings.Contains(markdown, "\r") {
			equal(t, spec.Parse("\uFEFF"+strings.ReplaceAll(markdown, "\n", "\r\n"), exists), got)
		}
	})
}
