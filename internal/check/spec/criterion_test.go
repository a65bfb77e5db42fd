package spec_test

import (
	"strings"
	"testing"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/run/evidence"
)

func TestCriteria(t *testing.T) {
	for _, c := range []struct{ item, command, expectation, problems string }{
		{"`go test ./...`", "go test ./...", "", ""},
		{"`$ make`.", "make", "", ""},
		{"`make`→Passes.", "make", "passes", ""},
		{"`make -> exit 2`", "make", "exit 2", ""},
		{"`make` -> `>=3`", "make", ">= 3", ""},
		{"`make` → contains “a -> b”", "make", `contains "a -> b"`, ""},
		{"`grep -c ' -> ' a.c`", "grep -c ' -> ' a.c", "", ""},
		{"``test `make` = 1``", "test `make` = 1", "", ""},
		{"CI=1 make check -> 0 errors", "CI=1 make check", "0 errors", ""},
		{"test -f a_b_c -> passes", "test -f a_b_c", "passes", ""},
		{"`./scripts/new.sh`", "./scripts/new.sh", "", ""},
		{"`pytest -q`", "pytest -q", "", "warning"},

		{"`Parse` returns an error", "", "", ""},
		{"`make` and `make lint`", "", "", ""},
		{"make sure that it is tested", "", "", ""},
		{"`Parse` reads `a->b`", "", "", ""},
		{"Run `make` -> passes", "", "", "warning"},
		{"`make` => 0", "", "", "warning"},
		{"latency -> < 5", "", "", "warning"},
		{"make it so -> everyone is happy", "", "", "warning"},
		{"It works correctly", "", "", "warning"},

		{"`make` -> succeeds", "make", "succeeds", "error"},
		{"`make` ->", "make", "", "error"},
		{"`make` -> exit 256", "make", "exit 256", "error"},
		{"`make` -> 1,000", "make", "1,000", "error"},
		{"`make` -> 3 errors", "make", "3 errors", "error"},
		{"`make` -> contains \"\"", "make", `contains ""`, "error"},
		{"`make` -> contains \"a\" or \"b\"", "make", `contains "a" or "b"`, "error"},
		{"`grep 'a`", "grep 'a", "", "error"},
		{"`grep a <(make)`", "grep a <(make)", "", "error"},
		{"`grep “a” b` -> no output", "grep “a” b", "no output", "error"},
		{"`ErrEmpty`", "ErrEmpty", "", "error"},
		{"`DEBUG=1`", "DEBUG=1", "", "error"},
	} {
		t.Run(c.item, func(t *testing.T) {
			got := spec.Parse("## Acceptance Criteria\n- "+c.item, exists)
			equal(t, got.Criteria, []evidence.Criterion{{Text: c.item, Command: c.command, Expectation: c.expectation}})
			equal(t, severities(got), c.problems)
			equal(t, spec.FromLists([]string{c.item, " "}, []string{"None."}, exists), got)
		})
	}
}

func TestCriteriaInAFieldRenderedAsShell(t *testing.T) {
	got := spec.Parse("### Acceptance Criteria\n\n```shell\n# counts\ngrep -c a b -> <= 5\n\n  make\n```", exists)
	equal(t, got, spec.Spec{Priority: spec.Normal, Criteria: []evidence.Criterion{
		{Text: "grep -c a b -> <= 5", Command: "grep -c a b", Expectation: "<= 5"},
		{Text: "make", Command: "make"},
	}})
}

func TestVerification(t *testing.T) {
	for _, c := range []struct {
		body     string
		commands []string
		problems string
	}{
		{"- `make` -> passes", []string{"make"}, ""},
		{"Run:\n```sh\n# first\nmake \\\n  all\ngo vet\n```", []string{"make \\\n  all", "go vet"}, ""},
		{"```\ncd web\nnpm test\n```", []string{"set -e\ncd web\nnpm test"}, ""},
		{"```console\n$ make\nbuilt (1 file)\n```", []string{"make"}, ""},
		{"```shell\n\n```", nil, ""},
		{"- After each change: `make test`", []string{"make test"}, ""},
		{"**Before committing:** run `make lint` and `./check.sh`.", []string{"make lint", "./check.sh"}, ""},
		{"1. Run `go vet ./...` after every task; it must pass", []string{"go vet ./..."}, ""},
		{"- Unit tests: `absent --all`", []string{"absent --all"}, "warning"},
		{"- Run `make test` before each `git commit` and `git push`", []string{"make test"}, ""},
		{"- After running `make deploy`, run `make test`", []string{"make test"}, ""},
		{"- Never run: `make deploy`", nil, "warning"},
		{"- After each change: `make test` should fail", nil, "warning"},
		{"- Check `cart.go` after each change", nil, "warning"},
		{"- make sure the page loads", nil, "warning"},
		{"- Open `/cart` in a browser", nil, "warning"},
		{"- `make` -> no output", []string{"make"}, "error"},
		{"```sh\nmake |\n```", []string{"make |"}, "error"},
	} {
		t.Run(c.body, func(t *testing.T) {
			got := spec.Parse("## Verification\n"+c.body, exists)
			equal(t, got.Verification, c.commands)
			equal(t, severities(got), c.problems)
		})
	}
}

func TestHolds(t *testing.T) {
	for _, c := range []struct {
		expectation    string
		exit           int
		stdout, stderr string
		holds          bool
		got            string
	}{
		{"", 0, "a", "b", true, "exit 0"},
		{"passes", 1, "", "", false, "exit 1"},
		{"0 errors", 2, "0", "", false, "exit 2"},
		{"exit 2", 2, "", "", true, "exit 2"},
		{"exit 2", 0, "", "", false, "exit 0"},
		{"no output", 1, "", "", true, "printed nothing"},
		{"no output", 2, "", "", false, "exit 2"},
		{"no output", 0, "", "oops\n", false, `printed "oops"`},
		{"no output", 0, strings.Repeat("é", 99), "", false, `printed "` + strings.Repeat("é", 60) + `…"`},
		{"0", 1, "0\n", "", true, "printed 0"},
		{"0", 2, "0\n", "", false, "exit 2"},
		{"0", 0, "", "", false, "no number: printed nothing"},
		{"0", 0, "0\n7\n", "", false, `no number: printed "0\n7"`},
		{"= 7", 0, "a.go:3\nb c.go:4\n", "a remark", true, "printed 7"},
		{"7", 0, "8", "", false, "printed 8"},
		{"≤ 5", 0, "  5 a.go\n", "", true, "printed 5"},
		{"<= 5", 0, "7", "", false, "printed 7"},
		{"< 5", 0, "5", "", false, "printed 5"},
		{"< 5", 0, "-1", "", true, "printed -1"},
		{"> 5", 0, "5", "", false, "printed 5"},
		{"≥ 80", 0, "80.5%", "", true, "printed 80.5"},
		{">= 80", 0, "79", "", false, "printed 79"},
		{`contains "a \"b\""`, 0, "", `say a "b"`, true, `printed "a \"b\""`},
		{`contains "ok"`, 1, "ok", "", false, "exit 1"},
		{`contains "ok"`, 0, "OK", "", false, `printed "OK"`},
		{"is fine", 0, "", "", false, "unknown expectation"},
	} {
		holds, got := spec.Holds(evidence.Criterion{Command: "make", Expectation: c.expectation}, c.exit, c.stdout, c.stderr)
		if holds != c.holds || got != c.got {
			t.Errorf("%+v: got %t, %s", c, holds, got)
		}
	}
	if holds, _ := spec.Holds(evidence.Criterion{Text: "It is fast."}, 0, "", ""); holds {
		t.Error("prose holds")
	}
}
