package replay

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/workspace"
)

func solutionOf(code, tests string) solution {
	return readSolution(workspace.Patch{Files: []workspace.FilePatch{
		{Path: "cart.go", Text: "diff\n@@\n" + code}, {Path: "cart_test.go", Text: "diff\n@@\n" + tests},
	}})
}

func TestATextLosesWhatGivesTheSolutionAway(t *testing.T) {
	s := solutionOf("-total := price * count\n+total := round(price * count)\n+return nil", "")
	for text, want := range map[string]string{
		"Round it (#12)\n\n* Round it\n\nFixes #11.\nSigned-off-by: A <a@example.com>": "Round it",
		"Round it\n\n```diff\n-a\n+b\n```\n\nPlease.":                                  "Round it\n\nPlease.",
		"Round it\n\n```go\ntotal := round(\n  price * count)\n```":                    "Round it",
		"Round it\n\nTry `total := round(price*count)`.\nIt is urgent.":                "Round it\n\nIt is urgent.",
		"Round it, as in https://example.com/a/b/pull/3/files":                         "Round it, as in",
		"Round it\n\n```go\ntotal := price * count\nreturn nil\n```":                   "", // shows the fault, and stays
	} {
		if got := s.hideFrom(text); got != want && (want != "" || got != text) {
			t.Errorf("%q became %q, want %q", text, got, want)
		}
	}
}

func TestATaskIsGivenWhatNobodyCouldGuess(t *testing.T) {
	const parent = `type Cart struct{}; func (c Cart) String() string; func Total(); "no such item"; return; errors`
	existed := func(pattern string) bool {
		return regexp.MustCompile(strings.NewReplacer(`\<`, `\b`, `\>`, `\b`).Replace(pattern)).MatchString(parent)
	}
	for _, c := range []struct{ code, tests, want string }{
		{"+func (c Cart) Empty(keep int) bool {\n+func helper() {", "+c.Empty(1)", "func (c Cart) Empty(keep int) bool"},
		{"+def fill(n: int = 1) -> None:", "+fill()", "def fill(n: int = 1) -> None:"},
		{"+const Most = 12", "+add(Most)", "const Most"},
		{"-func Total() {\n+func Total(tax int) {", "+Total(2)", "func Total(tax int)"},
		{"+\tCoupon string\n+\tdiscount := 1", "+discount := Cart{Coupon: 1}", "Coupon"},
		{`+fail("%s is out of stock, sorry")`, `+want("out of stock")`, `"%s is out of stock, sorry"`},
		{`+line += "[=yes|no]"`, `+want("--gift[=yes|no]")`, `"[=yes|no]"`},
		{`-fail("no such item %s")` + "\n" + `+fail("no such item %q")`, `+want("no such item")`, `"no such item %q"`},
		{`+fail("no such item")`, `+want("no such item")`, ""},
		{"+func (r *row) String() string {", "+c.String()", ""},
		{"+\tVoucher int", "+Cart{Voucher: 1}", ""}, // the text has it
	} {
		task := backtest.Task{Title: "Add Voucher"}
		err := solutionOf(c.code, c.tests).giveNames(&task, true, existed)
		if _, given, _ := strings.Cut(task.Text, "```\n"); err != nil || strings.TrimSuffix(given, "\n```") != c.want {
			t.Errorf("for %q it is told %q (%v), want %q", c.code, task.Text, err, c.want)
		}
	}

	var many strings.Builder
	for i := range maxNames + 1 {
		fmt.Fprintf(&many, "+func New%d() {\n", i)
	}
	s := solutionOf(many.String(), many.String())
	if err := s.giveNames(new(backtest.Task), true, existed); !errors.As(err, new(drop)) {
		t.Errorf("a task with too many names is not dropped: %v", err)
	}
}

func TestATextThatDescribesNothingIsNoTask(t *testing.T) {
	for text, want := range map[string]bool{
		"Fix the off-by-one error": true, "Update the cart": false, "Backport the total's fix from v2": false,
		"Fix test failures on Windows": false, "Backport this\n" + strings.Repeat("word ", 30): true,
	} {
		if saysEnough(text) != want {
			t.Errorf("whether %q says enough is not %v", text, want)
		}
	}
}

func TestTestsInsideTheCodeAreNoticed(t *testing.T) {
	for code, want := range map[string]bool{"+    #[tokio::test]": true, "+/// ```": true, " #[test]\n+x": false} {
		if solutionOf(code, "+#[test]").inlineTests != want {
			t.Errorf("whether %q adds a test is not %v", code, want)
		}
	}
}
