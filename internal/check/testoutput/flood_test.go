package testoutput

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"colony.example/colony/internal/run/evidence"
)

// noise writes so many megabytes that say nothing of tests.
func noise(o *Output, megabytes int) {
	chunk := bytes.Repeat([]byte(strings.Repeat("-", 16383)+"\n"), 4)
	for range megabytes * 16 {
		_, _ = o.Write(chunk) // it never fails
	}
}

func failure(o *Output, name string) {
	fmt.Fprintf(o, "--- FAIL: %s (0.00s)\nFAIL\nFAIL\tp\t0.1s\n", name)
}

func TestOnlyTheMiddleOfAFloodGoesUnread(t *testing.T) {
	for name, c := range map[string]struct {
		megabytes []int // before each failure
		failed    int
		complete  bool
	}{
		"results keep coming":   {[]int{10, 10, 10}, 3, true},
		"the tail holds it all": {[]int{0, 18}, 2, true},
		"a flood":               {[]int{0, 500, 500}, 2, false},
	} {
		t.Run(name, func(t *testing.T) {
			o := New()
			for i, megabytes := range c.megabytes {
				noise(o, megabytes)
				failure(o, fmt.Sprint("Test", i))
			}
			got := o.Result(evidence.Gate{}, 1, false, 0)
			last := fmt.Sprint("Test", len(c.megabytes)-1)
			if len(got.Tests.Failed) != c.failed || got.Tests.Complete != c.complete || got.Unread == c.complete ||
				!strings.Contains(got.Excerpt, last) {
				t.Errorf("the tests are %+v, and the excerpt is %.300q", got.Tests, got.Excerpt)
			}
		})
	}
}

func TestResultsAfterAFloodAreAllRead(t *testing.T) {
	o := New()
	noise(o, 18)
	for i := range 1000 {
		fmt.Fprintf(o, "ok %d - t%[1]d\n%s\n", i+1, strings.Repeat("x", 10<<10))
	}
	if got := o.Result(evidence.Gate{}, 0, false, 0); got.Tests.Passed != 1000 || got.Unread {
		t.Errorf("%s, and unread is %t", got.Describe(), got.Unread)
	}
}

func BenchmarkAGigabyteOfLog(b *testing.B) {
	const line = "2027-01-01T10:00:00Z INFO server/handler.go:42 request served path=/api/items status=200 bytes=512\n"
	chunk := bytes.Repeat([]byte(line), 32<<10/len(line))
	for b.Loop() {
		o := New()
		for range 1 << 30 / len(chunk) {
			_, _ = o.Write(chunk) // it never fails
		}
		o.Result(evidence.Gate{}, 1, false, 0)
	}
}
