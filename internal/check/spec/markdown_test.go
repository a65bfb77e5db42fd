package spec_test

import (
	"strings"
	"testing"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/text/markup"
)

func TestASpecReadsTheSameAfterProse(t *testing.T) {
	written := ticks(`## Requirements
- It mails.

## Acceptance Criteria
- [ ] ´grep -r TODO . | wc -l´ -> <= 5
- [x] ´go list ./... | wc -l´ -> >= 2
- [ ] ´make´ -> contains "a<b & c"
- [ ] ´make´ -> contains "[a|b] \"~\""
- [ ] ´make html´ -> ´contains "&lt;"´
- [ ] ´´test ´make´ = '&amp;'´´
1. grep -c '[<|]' a -> < 1

## Exclusions
- app/[id]/page.tsx
- A ´List<T>´ of [a, b] mails @admin at ~5 & fixes #3.

## Verification
´´´sh
make | grep '&lt;'
´´´

## Priority
P1

## Depends On
#1, [the form](https://github.com/acme/web/issues/2)
`)
	want := spec.Parse(written, exists)
	equal(t, expectations(want), []string{"<= 5", ">= 2", `contains "a<b & c"`, `contains "[a|b] \"~\""`,
		`contains "&lt;"`, "", "< 1"})
	equal(t, want.Problems, nil)
	for name, text := range map[string]string{"with pipes kept": written, "with pipes escaped": "---\n" + written} {
		t.Run(name, func(t *testing.T) {
			equal(t, spec.Parse(markup.Text{}.Prose(text, len(text)), exists), want)
		})
	}
}

func TestAnEntityHidesNoCharacter(t *testing.T) {
	const criterion = "a&#x202e;b&#10;c"
	equal(t, spec.Parse("## Acceptance Criteria\n"+criterion, exists).Criteria[0].Text, criterion)
}

// fill repeats text up to half the size of GitHub's largest issue.
func fill(text string) string { return strings.Repeat(text, 32_000/len(text)) }

func TestTooComplexTextIsAnError(t *testing.T) {
	for name, tangle := range map[string]string{
		"nested quotes":         fill(">"),
		"unclosed links":        fill("[a]("),
		"a tangle in a field":   "## Exclusions\n```\n" + fill("- ") + "a\n```",
		"tags within tags":      "<hr>\n" + fill("<") + strings.Repeat("p>", 10_000),
		"unclosed summaries":    fill("<summary><p>"),
		"a long, repeated lead": fill("a ") + ":\n" + fill("- b\n"),
	} {
		t.Run(name, func(t *testing.T) {
			text := "## Acceptance Criteria\n- `make`\n## Requirements\n- a\n\n" + tangle
			got := spec.Parse(text, exists)
			equal(t, severities(got), "error")
			equal(t, got.Criteria, nil)
			equal(t, spec.Complete(text), false)
		})
	}
}

func TestLongTextIsNotTooComplex(t *testing.T) {
	got := spec.Parse("## Requirements\nOn a cart:\n"+fill("- the total is shown\n")+"## Logs\n"+
		fill("[INFO] read <nil>\n"), exists)
	equal(t, got.Problems, nil)
}

// BenchmarkCraftedText repeats, in each section, what could make the reader or the linter slow.
func BenchmarkCraftedText(b *testing.B) {
	for _, unit := range []string{
		"a <!--`a` a a a a a a a a a a a a\n", "word word word word word word word\n", "$(", "#1 ", "a/b ", "Edit a/b. ",
	} {
		var text strings.Builder
		for _, section := range []string{"Depends On", "Requirements", "Acceptance Criteria", "Exclusions", "Verification"} {
			text.WriteString("\n## " + section + "\n" + fill(unit) + "\n\n```sh\n" + fill(unit) + "\n```\n")
		}
		b.Run(unit, func(b *testing.B) {
			for b.Loop() {
				spec.Parse(text.String(), exists)
			}
		})
	}
}
