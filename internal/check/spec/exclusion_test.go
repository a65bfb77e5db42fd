package spec_test

import (
	"strings"
	"testing"

	"colony.example/colony/internal/check/spec"
)

func TestExclusions(t *testing.T) {
	for _, c := range []struct{ item, globs, problems string }{
		{"`go.mod`, `go.sum` and Makefile", "go.mod go.sum Makefile", ""},
		{"**Do not** touch anything under `./vendor/`.", "vendor/**", ""},
		{"No changes to internal/engine/store or ./cmd/...", "internal/engine/store/** cmd/**", ""},
		{"Leave `api` alone, because others import it", "api/**", ""},
		{"`gen/` (generated)", "gen/**", ""},
		{"*.{png,jpg}", "**/*.{png,jpg}", ""},
		{"**docs/a.md**", "docs/a.md", ""},
		{"`docs\\api\\`", "docs/api/**", ""},

		{"Do not change the signature of `Parse` in `parse.go`", "", ""},
		{"Do not change `Parse` in `parse.go`", "", ""},
		{"Do not change `parse` in `parse.go`", "", ""},
		{"No changes outside `cart/`", "", ""},
		{"Do not delete `parse.go`", "", ""},
		{"`http.Client`", "", ""},
		{"CI/CD", "", ""},
		{"`docs/` except `docs/api.md`", "", "warning"},
		{"`go.mod`: no new dependencies", "", "warning"},
		{"`src/{a,b/*.go`", "", "error"},
		{"`src/" + strings.Repeat("{a,b}", 7) + ".go`", "", "error"},
	} {
		t.Run(c.item, func(t *testing.T) {
			got := spec.Parse("## Exclusions\n- "+c.item, exists)
			equal(t, got.Exclusions, []string{c.item})
			equal(t, strings.Join(got.Excluded, " "), c.globs)
			equal(t, severities(got), c.problems)
			equal(t, spec.FromLists(nil, []string{c.item}, exists), got)
		})
	}
}

func TestExcludes(t *testing.T) {
	s := spec.FromLists(nil, []string{"README.md", "*.lock", ".env", "internal/engine/store", "`app/[id]/page.tsx`",
		"`docs/My Guide.md`"}, exists)
	for path, want := range map[string]bool{
		"README.md": true, "docs/README.md": false,
		"web/yarn.lock": true, "lock.go": false,
		".env": true, ".envrc": false,
		"internal/engine/store/sql/a.sql": true, "internal/stores.go": false,
		"app/[id]/page.tsx": true, "app/i/page.tsx": false,
		"docs/My Guide.md": true,
	} {
		if got := s.Excludes(path); got != want {
			t.Errorf("%s: got %t", path, got)
		}
	}
}

func TestContradictions(t *testing.T) {
	for requirement, want := range map[string]string{
		"Update `db/schema.sql` with the new column.": "error",
		"Add a column to db/schema.sql":               "error",
		"It is unused. Delete the file `db/old.sql`.": "error",
		"`db/schema.sql` must be updated.":            "error",
		"Read the columns from `db/schema.sql`.":      "",
		"Update the model to match `db/schema.sql`.":  "",
		"Do not edit `db/schema.sql`.":                "",
		"Add a link to `db/schema.sql`.":              "",
		"Add `db/` to `.dockerignore`.":               "",
		"Remove `db/` from the linter's paths.":       "",
		"Update `cart/total.go`.":                     "",
	} {
		if got := severities(spec.Parse("## Requirements\n- "+requirement+"\n## Exclusions\n- db/", exists)); got != want {
			t.Errorf("%s: got %q, want %q", requirement, got, want)
		}
	}
}

func TestTheSearchForContradictionsIsBounded(t *testing.T) {
	long := strings.Repeat("a", 8000)
	got := spec.Parse("## Requirements\n- Edit db/"+long+"\n## Exclusions\n- db/\n- src/*"+long, exists)
	equal(t, got.Problems, nil)
	equal(t, got.Excludes("db/"+long), true)
}
