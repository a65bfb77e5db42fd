package stories

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"testing"

	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/sandbox"
)

var (
	// programs holds colony and the stories' own programs, built once for all stories.
	programs string
	// emptyDatabase is an SQLite file with every migration applied, which is much quicker to copy than to make.
	emptyDatabase []byte
	// bestSandbox is bubblewrap where it works. Only stories about containment insist on it.
	bestSandbox = sandbox.Bubblewrap
)

func TestMain(m *testing.M) {
	// Stories spend most of their time waiting for processes and for the queue.
	if err := flag.Set("test.parallel", strconv.Itoa(3*runtime.NumCPU())); err != nil {
		panic(err)
	}
	code, err := runStories(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func runStories(m *testing.M) (int, error) {
	dir, err := os.MkdirTemp("", "stories-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	programs = filepath.Join(dir, "bin")
	build := exec.Command("go", "build", "-ldflags=-s -w", "-o", programs+"/", "../../../cmd/colony", "../sim/simagent", "./brittle", "./supervisor")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return 0, fmt.Errorf("building the programs: %w\n%s", err, out)
	}
	if _, err := sandbox.New(context.Background(), sandbox.Config{Kind: sandbox.Bubblewrap, Path: os.Getenv("PATH"), Dir: filepath.Join(dir, "probe")}); err != nil {
		bestSandbox = sandbox.None
	}
	if emptyDatabase, err = migrated(filepath.Join(dir, "empty.db")); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func migrated(path string) ([]byte, error) {
	db, err := store.Open(context.Background(), path)
	if err != nil {
		return nil, err
	}
	if err := db.Close(); err != nil {
		return nil, err
	}
	return os.ReadFile(path)
}

func needBubblewrap(t *testing.T) {
	t.Helper()
	if bestSandbox != sandbox.Bubblewrap {
		testenv.Missing(t, "a working bubblewrap")
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
