package stories

import (
	"context"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strconv"
	"sync"
	"testing"

	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/sandbox"
)

var (
	// programs is on every story's PATH, and holds the programs that have been asked for.
	programs string

	colonyProgram     = program("../../../cmd/colony")
	brittleProgram    = program("./brittle")
	timelessProgram   = program("./timeless")
	simagentProgram   = program("../sim/simagent")
	supervisorProgram = program("./supervisor")

	// emptyDatabase is an SQLite file with every migration applied, which is much quicker to copy than to make.
	emptyDatabase []byte
	// bestSandbox is bubblewrap where it works. Only stories about containment insist on it.
	bestSandbox = sandbox.Bubblewrap
)

// program returns a function that gives a program's path, and builds it when first called.
func program(pkg string) func(testing.TB) string {
	install := sync.OnceValue(func() error { return testenv.Install(pkg, programs) })
	return func(t testing.TB) string {
		t.Helper()
		if err := install(); err != nil {
			t.Fatal(err)
		}
		return filepath.Join(programs, path.Base(pkg))
	}
}

// Run is the stories' TestMain.
func Run(m *testing.M, p Product) (exitCode int) {
	product = p
	// Stories spend most of their time waiting for processes and for the queue.
	if err := flag.Set("test.parallel", strconv.Itoa(3*runtime.NumCPU())); err != nil {
		panic(err)
	}
	code, err := runStories(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return code
}

func runStories(m *testing.M) (int, error) {
	dir, err := os.MkdirTemp("", "stories-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	programs = filepath.Join(dir, "bin")
	if err := os.Mkdir(programs, 0o755); err != nil {
		return 0, err
	}
	probe := sandbox.Config{Kind: sandbox.Bubblewrap, Path: os.Getenv("PATH"), Dir: filepath.Join(dir, "probe")}
	if _, err := sandbox.New(context.Background(), probe); err != nil {
		bestSandbox = sandbox.None
	}
	if emptyDatabase, err = migrated(filepath.Join(dir, "empty.db")); err != nil {
		return 0, err
	}
	return m.Run(), nil
}

func migrated(path string) ([]byte, error) {
	db, err := product.OpenStore(context.Background(), path)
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
