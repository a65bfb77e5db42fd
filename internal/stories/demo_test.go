package stories

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestTheDemoTellsItsStoryAndStaysUpWithADashboard(t *testing.T) {
	t.Parallel()
	w, out, scratch := &world{T: t}, &syncBuffer{}, t.TempDir()
	demo := exec.Command(filepath.Join(programs, "colony"), "demo", "--serve")
	demo.Dir, demo.Env, demo.Stdout, demo.Stderr = t.TempDir(), append(os.Environ(), "TMPDIR="+scratch), out, out
	stop := w.background(demo)
	w.await("the dashboard", func() bool {
		return strings.Contains(out.String(), "Ctrl-C") || strings.Contains(out.String(), "\ncolony: ")
	})
	rest := out.String()
	for _, want := range []string{
		"The agent is scripted", "✗ test failed", "blocker at bill.go:9", "GO:", "Pull request #2", "Closes #1", "success", "+func TestRefund", "Ctrl-C",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("the demo does not go on to say %q:\n%s", want, out)
		}
	}

	g := w.newGuest(submatch(regexp.MustCompile(`dashboard is at (\S+)`), out.String()))
	g.get(g.get("/sign-in", http.StatusOK).at.String()+"&login="+maintainer, http.StatusOK, "Needs a person 3", "merged Splitting a bill")
	g.get("/ledger", http.StatusOK, "Pull requests merged 1")
	if epic := g.get("/runs/4", http.StatusOK, "Part 4 · not filed"); strings.Count(epic.source, "<path") != 4 {
		t.Errorf("the epic's graph does not have four dependencies:\n%s", epic.source)
	}
	stop()
	if left := must(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("the demo has left %v", left)
	}
}
