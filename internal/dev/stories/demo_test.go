package stories

import (
	"net/http"
	"os"
	"os/exec"
	"path"
	"regexp"
	"strings"
	"testing"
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
	ledger := g.get("/ledger", http.StatusOK) // a new month may have begun meanwhile
	before := g.get(submatch(regexp.MustCompile(`"(/ledger\?month=[-0-9]+)"`), ledger.source), http.StatusOK)
	w.expectText("the ledger", ledger.text()+before.text(), "Pull requests merged 1")
	if epic := g.get("/runs/4", http.StatusOK, "Part 4 · not filed"); strings.Count(epic.source, "<path") != 4 {
		t.Errorf("the epic's graph does not have four dependencies:\n%s", epic.source)
	}
	for _, button := range []string{"/runs/2/answer", "/runs/3/approve"} {
		page := path.Dir(button)
		form := g.get(page, http.StatusOK).form()
		form.Set("text", "To five cents.")
		g.post(button, form, http.StatusOK)
		w.await("the script's end", func() bool {
			return strings.Contains(g.get(page, http.StatusOK).text(), "the script ends here")
		})
	}
	stop()
	if left := must(os.ReadDir(scratch)); len(left) > 0 {
		t.Errorf("the demo has left %v", left)
	}
}
