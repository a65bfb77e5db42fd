// Bench measures the real server beside what it is compared with, in one run.
// docs/reference/performance.md has the method.
//
//	go run ./internal/dev/bench [cost] [build] [gates] [size] [proof] [history] [deliveries] [memory] [queue]
package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"time"

	"colony.example/colony/internal/sandbox"
)

// A measure adds its rows to the table.
type measure struct {
	name string
	take func(*bench)
}

var measures = []measure{
	{"cost", (*bench).cost}, {"build", (*bench).build}, {"gates", (*bench).gates}, {"size", (*bench).size},
	{"proof", (*bench).proof}, {"history", (*bench).history},
	{"deliveries", (*bench).deliveries}, {"memory", (*bench).memory}, {"queue", (*bench).queue},
}

type bench struct {
	dir    string
	missed bool
}

func main() {
	if flag.Parse(); !takeAll(flag.Args()) {
		os.Exit(1)
	}
}

func takeAll(names []string) (met bool) {
	b := &bench{dir: must(os.MkdirTemp("", "colony-bench-"))}
	defer func() { check(sandbox.RemoveAll(b.dir)) }()
	execute("", "env", "CGO_ENABLED=0", "go", "build", "-o", b.dir+"/bin/",
		"colony.example/colony/cmd/colony", "colony.example/colony/internal/dev/sim/simagent")
	fmt.Printf("%s/%s, %d cores, %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	fmt.Println("| Measure | Colony | Beside it | Target | |\n|---|---|---|---|---|")
	for _, m := range measures {
		if len(names) == 0 || slices.Contains(names, m.name) {
			m.take(b)
		}
	}
	return !b.missed
}

func (b *bench) row(measure, colony, beside, target string, met bool) {
	verdict := "met"
	if !met {
		verdict, b.missed = "**missed**", true
	}
	fmt.Printf("| %s | %s | %s | %s | %s |\n", measure, colony, beside, target, verdict)
}

// ratioRow is for a measure that may be at most so many times another. The unit is a format.
func (b *bench) ratioRow(measure, other, unit string, ours, theirs, most float64) {
	beside := fmt.Sprintf("%s "+unit+": %.2f×", other, theirs, ours/theirs)
	b.row(measure, fmt.Sprintf(unit, ours), beside, fmt.Sprintf("≤ %g×", most), ours <= most*theirs)
}

func median[T cmp.Ordered](values []T) T { return slices.Sorted(slices.Values(values))[len(values)/2] }

func medianOf[S any, T cmp.Ordered](items []S, value func(S) T) T {
	values := make([]T, len(items))
	for i, item := range items {
		values[i] = value(item)
	}
	return median(values)
}

func execute(dir string, args ...string) string {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if err != nil {
		panic(fmt.Sprintf("%s: %v\n%s", args[0], err, out))
	}
	return string(out)
}

func await(what string, happened func() bool) {
	for deadline := time.Now().Add(10 * time.Minute); !happened(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			panic("gave up waiting for " + what)
		}
	}
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
