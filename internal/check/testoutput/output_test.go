package testoutput

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"colony.example/colony/internal/run/evidence"
)

func judge(text string, exitCode int) evidence.GateResult {
	output := New()
	fmt.Fprint(output, text)
	return output.Result(evidence.Gate{}, exitCode, false, 0)
}

// captured returns what jest 29, vitest 3 or pytest 7 printed for a tiny project.
func captured(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile("../../../testdata/gate-output/" + name + ".txt")
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestCapturedRuns(t *testing.T) {
	for name, want := range map[string]evidence.Tests{
		"jest":   {Passed: 2, Skipped: 1, Failed: []string{"a/sum.test.js > sum › carries"}, Complete: true},
		"vitest": {Passed: 1, Skipped: 1, Failed: []string{"b/sum.test.js > sum > carries"}, Complete: true},
		"pytest": {Passed: 1, Skipped: 1, Failed: []string{"tests/test_sum.py::test_carries[9 - 1]"}, Complete: true},
	} {
		t.Run(name, func(t *testing.T) {
			text := captured(t, name)
			expectRed(t, judge(text, 1), want, "19")
			expectUnexplained(t, judge(captured(t, name+"-load"), 1), "nope")
			expectUnexplained(t, judge(text[:strings.LastIndex(text, "1 failed")], 1), "19")
			expectUnexplained(t, judge(text, 137), "19")
			expectUnexplained(t, judge("> runner --bail\n"+text, 1), "19")
			expectUnexplained(t, judge("> jest --ci && eslint .\n"+text, 1), "19")
			equal(t, judge("> tsc && jest\n"+text, 1).Tests.Complete, judge(text, 1).Tests.Complete)

			output := New()
			terminal := strings.ReplaceAll(text, "\n", "\x1b[0m\r\n\x1b[31m")
			if _, err := io.Copy(output, iotest.OneByteReader(strings.NewReader(terminal))); err != nil {
				t.Fatal(err)
			}
			equal(t, output.Result(evidence.Gate{}, 1, false, 0), judge(text, 1))
		})
	}
}

func TestTAP(t *testing.T) {
	const points = "ok 1 adds\nnot ok 2 - carries # time=3ms\nnot ok 3 - later # TODO\n"
	expectRed(t, judge("1..3\n"+points, 1),
		evidence.Tests{Passed: 1, Skipped: 1, Failed: []string{"carries"}, Complete: true}, "carries")
	for _, text := range []string{points, "1..4\n" + points, points + "Bail out!\n1..3", points + "not ok 4\n1..4"} {
		expectUnexplained(t, judge(text, 1), "carries")
	}
}

func TestStatus(t *testing.T) {
	const green = "ok 1 - adds\n1..1\n"
	equal(t, judge(green, 0), evidence.GateResult{Status: evidence.Passed,
		Tests: &evidence.Tests{Passed: 1, Complete: true, PassedNames: []string{"adds"}, AllNamed: true}})
	expectRed(t, judge(green+"lint: 3 problems", 1), evidence.Tests{Passed: 1}, "3 problems")
	equal(t, New().Result(evidence.Gate{Name: "test"}, 0, true, 5),
		evidence.GateResult{Gate: evidence.Gate{Name: "test"}, Status: evidence.Failed, TimedOut: true, Duration: 5})
}

func TestExcerptFindsTheErrorInNoise(t *testing.T) {
	noise := strings.Repeat("level=error msg=retrying, which is part of the test\nx.c:1:2: warning: unused\n", 400)
	for _, cause := range []string{
		"sum.go:3:9: undefined: nope",
		"src/sum.ts(3,9): error TS2304: Cannot find name 'nope'.",
		"error[E0425]: cannot find value `nope`\n --> src/lib.rs:3:9",
		"    sum_test.go:7: got 19\n--- FAIL: TestSum (0.00s)",
		"E       assert 19 == 20",
	} {
		excerpt := judge(noise+cause+"\n"+noise+"the end", 1).Excerpt
		if !strings.Contains(excerpt, cause) || !strings.HasSuffix(excerpt, "the end") || len(excerpt) > 12<<10 {
			t.Errorf("want %q and the tail, got %d bytes:\n%s", cause, len(excerpt), excerpt)
		}
	}
}

func TestMemoryIsBounded(t *testing.T) {
	heap := func() int {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int(stats.HeapAlloc)
	}
	before, output := heap(), New()
	name := strings.Repeat("n", 200)
	for i := range 10_000 {
		fmt.Fprintf(output, `{"Action":"run","Package":"p","Test":"%s%d"}`+"\n", name, i)
		fmt.Fprintf(output, `{"Action":"fail","Package":"%s%d","Test":"T"}`+"\n", name, i)
	}
	for range 50_000 {
		fmt.Fprint(output, name) // one line of 10 MB
	}
	if grown := heap() - before; grown > 3<<20 {
		t.Errorf("holding %d bytes", grown)
	}
	expectUnexplained(t, output.Result(evidence.Gate{}, 1, false, 0), "--- FAIL: T")
}

func FuzzOutput(f *testing.F) {
	f.Add(captured(f, "vitest"))
	f.Add("a\x00b\xff\x1b[31m" + strings.Repeat("é", 999))
	f.Add("    not ok 1 - a\n      ---\n      at: x.js:1:1\nnot ok 1\n" +
		`{"Action":"fail","Package":"\u0000","Test":"\u001b"}`)
	f.Add(captured(f, "pytest-junit"))
	f.Fuzz(func(t *testing.T, text string) {
		result := judge(text, 1)
		shown := result.Excerpt
		if result.Tests != nil {
			shown += strings.Join(slices.Concat(result.Tests.Failed, result.Tests.PassedNames, result.Tests.SkippedNames), "")
		}
		if !utf8.ValidString(shown) || strings.ContainsAny(shown, "\x00\x1b") || len(result.Excerpt) > 12<<10 {
			t.Errorf("unfit to show or store: %q", shown)
		}
	})
}
