package web_test

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/text/secret"
	"colony.example/colony/internal/ui/report"
	"colony.example/colony/internal/ui/web"
)

func sqliteFile(tb testing.TB) string { return filepath.Join(tb.TempDir(), "colony.db") }

// The stories have them on SQLite.
func TestEveryPageAndReportWorksOnPostgreSQL(t *testing.T) {
	for _, v := range views(t, newSite(t, testenv.Postgres(t), 300)) {
		if err := v.show(); err != nil {
			t.Errorf("%s: %v", v.name, err)
		}
	}
}

// BenchmarkPagesAndReports fails where one takes over 200 ms with 100,000 runs, and over 3 times its time with 10,000.
func BenchmarkPagesAndReports(b *testing.B) {
	b.Run("SQLite", func(b *testing.B) { compareSizes(b, sqliteFile) })
	b.Run("PostgreSQL", func(b *testing.B) { compareSizes(b, testenv.Postgres) })
}

func compareSizes(b *testing.B, newDatabase func(testing.TB) string) {
	before := map[string]time.Duration{}
	for _, runs := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			for _, v := range views(b, newSite(b, newDatabase(b), runs)) {
				b.Run(v.name, func(b *testing.B) {
					for b.Loop() {
						if err := v.show(); err != nil {
							b.Fatal(err)
						}
					}
					took := b.Elapsed() / time.Duration(b.N)
					if smaller, known := before[v.name]; known && took > 200*time.Millisecond && took > 3*smaller {
						b.Errorf("it takes %v, and took %v", took, smaller)
					}
					before[v.name] = took
				})
			}
		})
	}
}

type view struct {
	name string
	show func() error
}

func errorOf[T any](_ T, err error) error { return err }

func views(tb testing.TB, s site) []view {
	ctx, all, month := tb.Context(), report.Reader{Store: s.store, Scope: store.Everything}, report.MonthOf(time.Now())
	views := []view{
		{"status", func() error { return errorOf(all.Status(ctx, 20)) }},
		{"show", func() error { return errorOf(all.Run(ctx, 150)) }},
		{"stats", func() error { return errorOf(all.Stats(ctx, 100, "")) }},
		{"ledger", func() error { return errorOf(all.Ledger(ctx, month)) }},
		{"report", func() error { return web.WriteReport(ctx, io.Discard, all, month, secret.Scanner{}) }},
		{"metrics", func() error { return errorOf(s.store.Health(ctx)) }},
	}
	for _, login := range []string{"lead", "newcomer"} {
		client := s.signIn(login)
		for _, page := range []struct{ name, path, says string }{
			{"overview", "/", "red-gates"}, {"runs", "/runs", "Older runs"}, {"ended", "/runs?group=ended", "merged"},
			{"oldest", "/runs?before=100", "service-0#99"},
			{"run", "/runs/1", "6m 00s"}, {"call", "/runs/1/calls/1", "A prompt"}, {"repos", "/repos", "service-0"},
			{"repo", fmt.Sprint("/repos/", s.repos[0].ID), "service-0#200"}, {"ledger", "/ledger", "By model"},
			{"csv", "/ledger.csv", "By model,large"},
		} {
			views = append(views, view{login + "-" + page.name, func() error {
				if _, body := get(client, s.URL+page.path); !strings.Contains(body, page.says) {
					return fmt.Errorf("it lacks %q:\n%s", page.says, body)
				}
				return nil
			}})
		}
	}
	return views
}
