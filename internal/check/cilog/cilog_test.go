package cilog_test

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"colony.example/colony/internal/check/cilog"
)

func TestExcerpt(t *testing.T) {
	for _, c := range []struct{ name, log, want string }{
		{"only the failed steps",
			script("make", "built\n") + script("cd web\nnpm test", "\x1b[31mno\x1b[0m\n"+exit1) + action("acme/lint@v1",
				"##[error]issues found\n") + cleanup,
			"$ cd web\nnpm test\nno\nProcess completed with exit code 1.\n\n$ acme/lint@v1\nissues found"},
		{"a passing script's annotations", script("go test -v", "##[error]    a_test.go:9: a remark\nPASS\n") + cleanup, ""},
		{"a script's own group",
			script("./ci", "##[group]Run tests\nbroken\n##[endgroup]\n"+exit1),
			"$ ./ci\nRun tests\nbroken\nProcess completed with exit code 1."},
		{"a log that breaks off", script("make", "built\n") + script("make test", "running"), "$ make test\nrunning"},
		{
			"a Windows runner", strings.ReplaceAll(script("make", "no\n"+exit1)+cleanup, "\n", "\r\n"),
			"$ make\nno\nProcess completed with exit code 1.",
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if got := digest(t, 2000, c.log).Excerpt; got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestManyFailuresKeepTheFirstAndTheLast(t *testing.T) {
	var steps []string
	for i := range 20 {
		steps = append(steps, script(fmt.Sprint("make part", i),
			noise(3000)+fmt.Sprintf("a.c:%d:1: error: é\n", i)+noise(3000)+exit1))
	}
	expectIn(t, digest(t, 2000, steps...).Excerpt, "$ make part0\n", "a.c:0:1: error", "$ make part19\n",
		"a.c:19:1: error")
}

func TestThePlainLogIsWhole(t *testing.T) {
	const words = 40_000
	log := "\uFEFF" + stamp + "##[group]a\n" + stamp + "\nno stamp\r\n\uFEFF" + stamp + stamp +
		"\x1b]8;;https://a.example\x1b\\link\x1b]8;;\x1b\\\n" +
		stamp + strings.Repeat("\x1b[1;31mlong\x1b[0m \uFEFF", words) + "end"
	want := "##[group]a\n\nno stamp\r\n" + stamp + "link\n" + strings.Repeat("long ", words) + "end"
	var plain strings.Builder
	_, err := cilog.Read(iotest.HalfReader(strings.NewReader(log)), &plain, 2000)
	if err != nil || plain.String() != want {
		t.Errorf("got %d bytes, want %d: %.200q, %v", plain.Len(), len(want), plain.String(), err)
	}
}

func TestErrorsAreReturned(t *testing.T) {
	_, err := cilog.Read(iotest.ErrReader(io.ErrUnexpectedEOF), io.Discard, 2000)
	if !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("reading: got %v", err)
	}
	reader, closed := io.Pipe()
	reader.Close()
	if _, err := cilog.Read(strings.NewReader("a\n"), closed, 2000); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("writing: got %v", err)
	}
}

// A heapGauge notes the live heap as a log passes through it.
type heapGauge struct {
	written int
	peak    uint64
}

func (g *heapGauge) Write(p []byte) (int, error) {
	const interval = 8 << 20
	if g.written%interval+len(p) >= interval {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		g.peak = max(g.peak, stats.HeapAlloc)
	}
	g.written += len(p)
	return len(p), nil
}

func TestAHugeLogIsReadInBoundedMemory(t *testing.T) {
	const megabyte = 1 << 20
	lines, oneLine := []string{stamped(noise(megabyte))[:megabyte-1] + "\n"}, []string{strings.Repeat("x", megabyte)}
	var parts []io.Reader
	for _, part := range slices.Concat(
		[]string{stamped(script("make", ""))}, slices.Repeat(lines, 50),
		[]string{stamped("cart.c:3:1: error: the cause\n")}, slices.Repeat(oneLine, 100),
		slices.Repeat(lines, 50), []string{stamped(exit1)},
	) {
		parts = append(parts, strings.NewReader(part))
	}
	var gauge heapGauge
	got, err := cilog.Read(io.MultiReader(parts...), &gauge, 2000)
	if err != nil {
		t.Fatal(err)
	}
	expectIn(t, got.Excerpt, "error: the cause", "exit code 1")
	if gauge.written < 160*megabyte || gauge.peak > 16*megabyte {
		t.Errorf("wrote %d MB with a heap of up to %d MB", gauge.written/megabyte, gauge.peak/megabyte)
	}
}

func FuzzRead(f *testing.F) {
	f.Add([]byte(stamped(script("make", "é.c:1:1: error: é\n"+noise(400)+exit1)+cleanup)), uint16(200))
	f.Add([]byte("\uFEFF##[group]Run \xff\n\xff\n\x1b]\n##[error]"+shutdown+"\xff\n"), uint16(9))
	f.Fuzz(func(t *testing.T, log []byte, limit uint16) {
		var plain bytes.Buffer
		got, err := cilog.Read(bytes.NewReader(log), &plain, int(limit))
		if err != nil || len(got.Excerpt) > int(limit) || !utf8.ValidString(got.Excerpt) ||
			!utf8.ValidString(got.Infrastructure) {
			t.Errorf("got %+v, %v", got, err)
		}
		newline := []byte("\n")
		if bytes.Count(plain.Bytes(), newline) != bytes.Count(log, newline) || bytes.ContainsRune(plain.Bytes(), '\x1b') {
			t.Errorf("the plain log is %q", &plain)
		}
	})
}
