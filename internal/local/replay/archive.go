package replay

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/server"
	"colony.example/colony/internal/server/datadir"
)

// An Archive is the folder of a checkout's backtests. Each is a file, which retention never removes.
type Archive string

// Results lists them, the newest first.
func (a Archive) Results() (all []*backtest.Result, _ error) {
	names, _ := fs.Glob(os.DirFS(string(a)), "results/*.json") // the pattern is sound
	for _, name := range names {
		result := new(backtest.Result)
		if err := a.read(name, result); err != nil {
			return nil, err
		}
		all = append(all, result)
	}
	slices.SortFunc(all, func(a, b *backtest.Result) int { return b.Began.Compare(a.Began) })
	return all, nil
}

// Page is where a backtest's HTML goes.
func (a Archive) Page(r *backtest.Result) string {
	return filepath.Join(string(a), "results", r.ID+".html")
}

// File is where its result is kept.
func (a Archive) File(r *backtest.Result) string {
	return filepath.Join(string(a), "results", r.ID+".json")
}

// Share stores the archive's results in a server's database, if there is one and it has the checkout's repository.
func (b *Backtest) Share(ctx context.Context, machine server.Config) (shared bool, err error) {
	if machine, err = machine.WithStored(); err != nil {
		return false, err
	}
	name := b.NameOnGitHub(ctx, machine.GitHubURL)
	if _, missing := os.Stat(machine.Database()); name == "" || (missing != nil && machine.DatabaseURL == "") {
		return false, nil
	}
	s, err := machine.OpenStore(ctx)
	if err != nil {
		return false, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	repos, err := s.Repositories(ctx, store.Everything)
	i := slices.IndexFunc(repos, func(r store.Repository) bool {
		return r.Presence == run.Installed && strings.EqualFold(r.String(), name)
	})
	if i < 0 {
		return false, err
	}
	return true, b.SaveTo(ctx, s, repos[i].ID)
}

// SaveTo stores the results as a repository's.
func (a Archive) SaveTo(ctx context.Context, s *store.Store, repoID int64) error {
	results, err := a.Results()
	for _, r := range results {
		err = errors.Join(err, s.SaveBacktest(ctx, store.Backtest{RepoID: repoID, Result: *r}))
	}
	return err
}

func (a Archive) save(r *backtest.Result) error { return a.write("results/"+r.ID+".json", r) }

func (a Archive) read(name string, into any) error {
	path := filepath.Join(string(a), name)
	content, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(content, into)
	}
	if err != nil {
		return fmt.Errorf("reading %s: %w", path, err)
	}
	return nil
}

func (a Archive) write(name string, value any) error {
	return datadir.WriteJSON(filepath.Join(string(a), name), value)
}
