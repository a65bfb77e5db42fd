package stories

import (
	"net/http"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"
	"time"
)

func TestTheDemoTellsItsStoryAndStaysUpWithADashboard(t *testing.T) {
	t.Parallel()
	w, out, scratch := &world{T: t}, &syncBuffer{}, t.TempDir()
	demo := exec.Command(colonyProgram(t), "demo", "--serve")
	demo.Dir, demo.Env, demo.Stdout, demo.Stderr = t.TempDir(), append(os.Environ(), "TMPDIR="+scratch), out, out
	stop := w.background(demo)
	last := regexp.MustCompile(`(?m)Ctrl-C|^colony: |^panic: `)
	// Compiling Go's library can outlast a story's usual patience.
	if !eventually(10*patience, func() bool { return last.MatchString(out.String()) }) {
		t.Fatalf("the demo does not come to an end:\n%s", out)
	}
	rest := out.String()
	for _, want := range []string{
		"The agent is scripted", "✗ test: failed", "blocker at bill.go:9", "Reproduced", "GO:", "Pull request #2",
		"Closes #1", "success", "+func TestRefund", "Ctrl-C",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("the demo does not go on to say %q:\n%s", want, out)
		}
	}

	g := w.newGuest(submatch(regexp.MustCompile(`dashboard is at (\S+)`), out.String()))
	g.get(g.get("/sign-in", http.StatusOK).at.String()+"&login="+maintainer, http.StatusOK, "Needs a person 3",
		"merged Splitting a bill")
	awaitText := func(address, text string) {
		t.Helper()
		var last string
		if !eventually(10*patience, func() bool {
			time.Sleep(200 * time.Millisecond)
			last = g.get(address, http.StatusOK).text()
			return strings.Contains(last, text)
		}) {
			t.Fatalf("%s does not come to say %q:\n%s", address, text, last)
		}
	}
	g.get("/runs/2", http.StatusOK, "I will skip them", "Caught earlier, and sent back", "bill_test.go")
	if epic := g.get("/runs/5", http.StatusOK, "Part 4 · not filed"); strings.Count(epic.source, "<path") != 4 {
		t.Errorf("the epic's graph does not have four dependencies:\n%s", epic.source)
	}
	for _, button := range []string{"/runs/3/answer", "/runs/4/approve"} {
		page := path.Dir(button)
		form := g.get(page, http.StatusOK).form()
		form.Set("text", "To five cents.")
		g.post(button, form, http.StatusOK)
		awaitText(page, "Pull request #")
	}
	pull := g.get(submatch(regexp.MustCompile(`id="pull"[^>]* href="([^"]+)"`), g.get("/runs/4", http.StatusOK).source),
		http.StatusOK, "Format an amount as money")
	merge := must(pull.at.Parse(submatch(regexp.MustCompile(`action="([^"]+)"`), pull.source)))
	g.post(merge.String(), nil, http.StatusOK)
	awaitText("/runs?outcome=merged", "Show amounts")
	awaitText("/backtests", "solved")
	stop()
	if left := must(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("the demo has left %v", left)
	}
}
