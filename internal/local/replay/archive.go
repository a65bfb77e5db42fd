package replay

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"colony.example/colony/internal/run/backtest"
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

// write replaces a file whole or not at all.
func (a Archive) write(name string, value any) error {
	path := filepath.Join(string(a), name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "partial-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.NewEncoder(file).Encode(value), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
