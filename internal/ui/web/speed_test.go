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
		for _, page := range append(pages(s), searches(s)...) {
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

// page is an address, and what it says to both people.
type page struct{ name, path, says string }

func pages(s site) []page {
	repo, next := s.repos[0].ID, report.MonthOf(time.Now()).Plus(1)
	return []page{
		{"overview", "/", "red-gates"}, {"runs", "/runs", "Older runs"}, {"ended", "/runs?group=ended", "merged"},
		{"oldest", "/runs?before=100", "service-0#99"},
		{"run", "/runs/1", "6m 00s"}, {"call", "/runs/1/calls/1", "A prompt"}, {"repos", "/repos", "service-0"},
		{"repo", fmt.Sprint("/repos/", repo), "service-0#200"}, {"new", "/new", "service-0"},
		{"backtests", "/backtests", "20 tasks"},
		{"backtest", fmt.Sprintf("/backtests/%d/backtest-0", repo), "The real change"},
		{"ledger", "/ledger", "By model"}, {"ledger-last-pulls", "/ledger?skip=74990", "By model"},
		{"ledger-trend", "/ledger?month=" + next.String(), next.Plus(-1).String()},
		{"csv", "/ledger.csv", "By model,large"},
	}
}

// searches has many that find few runs or none, since one that fills a page can stop early.
func searches(s site) (all []page) {
	const many, few, none = "Older runs", "zeppelin", "There are none."
	now := time.Now().UTC()
	during := func(m report.Month) string { return m.Runs(report.Query{}).Encode() }
	month, earlier := during(report.MonthOf(now)), during(report.MonthOf(now).Plus(-1))
	firstDay := fmt.Sprintf("from=%s-01&to=%[1]s-01", report.MonthOf(now))
	repo := fmt.Sprint("repo=", s.repos[0].ID)
	for _, p := range []page{
		{"word-in-few", "q=zeppelin", few}, {"word-in-none", "q=walrus", none}, {"word-in-all", "q=export", many},
		{"words", "q=retry+the+export+when+busy+walrus", none}, {"number", "q=%23150", few},
		{"repo-name", "q=service-0", many}, {"repo", repo, many},
		{"failed", "outcome=failed", "red-gates"}, {"flawed", "outcome=flawed", none},
		{"merged", "outcome=merged", many}, {"reworked", "outcome=reworked", "merged"},
		{"reverted", "outcome=reverted", none},
		{"phase-of-none", "had=resolve", none},
		{"cause", "cause=red-gates", "service-"}, {"cause-of-none", "cause=unsafe", none},
		{"person-of-few", "person=ada", few}, {"person-of-most", "person=lead", many},
		{"day", firstDay, many}, {"tomorrow", "from=" + now.AddDate(0, 0, 1).Format(time.DateOnly), none},
		{"month", month, many}, {"earlier-month", earlier, none},
		{"month-merged", month + "&outcome=merged", many}, {"earlier-merged", earlier + "&outcome=merged", none},
		{"month-source", month + "&source=follow-up", none},
		{"month-route", month + "&outcome=settled&route=quick", many},
		{"month-builder", month + "&outcome=settled&model=unknown", none},
		{"month-spent", month + "&spent=any", many}, {"earlier-spent", earlier + "&spent=any", none},
		{"month-spent-in", month + "&spent=learn", none}, {"month-spent-on", month + "&spent=any&model=rare", none},
		{"word-merged", "q=zeppelin&outcome=merged", few}, {"word-reverted", "q=export&outcome=reverted", none},
		{"word-ended", "q=zeppelin&group=ended", few}, {"word-spent", month + "&q=export&spent=learn", none},
		{"all-but-repo", month + "&q=export&outcome=merged&cause=opened&person=ada", few},
		{"all", month + "&q=export&outcome=merged&cause=opened&person=ada&" + repo, few},
	} {
		all = append(all, page{"find-" + p.name, "/runs?" + p.path, p.says})
	}
	return all
}
