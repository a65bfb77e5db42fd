package web_test

import (
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"colony.example/colony/internal/report"
	"colony.example/colony/internal/secret"
	"colony.example/colony/internal/store"
	"colony.example/colony/internal/testenv"
	"colony.example/colony/internal/web"
)

// BenchmarkPagesAndReports fails where one takes over 200 ms with 100,000 runs, and over 3 times its time with 10,000.
func BenchmarkPagesAndReports(b *testing.B) {
	b.Run("SQLite", func(b *testing.B) {
		compareSizes(b, func(tb testing.TB) string { return filepath.Join(tb.TempDir(), "colony.db") })
	})
	b.Run("PostgreSQL", func(b *testing.B) { compareSizes(b, testenv.Postgres) })
}

func compareSizes(b *testing.B, newDatabase func(testing.TB) string) {
	before := map[string]time.Duration{}
	for _, runs := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(runs), func(b *testing.B) {
			for _, v := range views(b, newSite(b, newDatabase(b), runs)) {
				b.Run(v.name, func(b *testing.B) {
					for b.Loop() {
						v.show()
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
	show func()
}

func views(b *testing.B, s site) []view {
	ctx, all, month := b.Context(), report.Reader{Store: s.store, Scope: store.Everything}, report.MonthOf(time.Now())
	views := []view{
		{"status", func() { must(all.Status(ctx, 20)) }},
		{"show", func() { must(all.Run(ctx, 150)) }},
		{"stats", func() { must(all.Stats(ctx, 100, "")) }},
		{"ledger", func() { must(all.Ledger(ctx, month)) }},
		{"report", func() { must(0, web.WriteReport(ctx, io.Discard, all, month, secret.Scanner{})) }},
		{"metrics", func() { must(s.store.Health(ctx)) }},
	}
	for _, login := range []string{"lead", "newcomer"} {
		client := s.signIn(login)
		for _, page := range []struct{ name, path string }{
			{"overview", "/"}, {"runs", "/runs"}, {"ended", "/runs?group=ended"}, {"oldest", "/runs?before=100"}, {"run", "/runs/1"}, {"call", "/runs/1/calls/1"},
			{"repos", "/repos"}, {"repo", fmt.Sprint("/repos/", s.repos[0].ID)}, {"ledger", "/ledger"}, {"csv", "/ledger.csv"},
		} {
			views = append(views, view{login + "-" + page.name, func() {
				response := must(client.Get(s.URL + page.path))
				defer response.Body.Close()
				if must(io.Copy(io.Discard, response.Body)); response.StatusCode != http.StatusOK {
					panic(page.path + ": " + response.Status)
				}
			}})
		}
	}
	return views
}
