package stories

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/testenv"
)

// withRealAgents puts the pinned agent programs first on the server's PATH.
func withRealAgents(t *testing.T) func(*Config) {
	t.Helper()
	needBubblewrap(t)
	testenv.NodeModule(t, ".bin/codex")
	bin := filepath.Dir(testenv.NodeModule(t, ".bin/claude"))
	return func(c *Config) { c.Path = bin + ":" + c.Path }
}

const (
	addBillTest = `printf '\nfunc TestRemainder(t *testing.T) {\n\texpect(t, 1001, 334, 334, 333)\n}\n' >>bill_test.go`
	fixBill     = `sed -i 's|^\t\tshares\[i\] = .*|&\n\t\tif int64(i) < total%int64(people) ` +
		`{\n\t\t\tshares[i]++\n\t\t}|' bill.go`
)

// demoSample is the demo's repository, and the issue that reports its bug.
func demoSample() (files githubsim.Files, title, body string) {
	archive, files := must(txtar.ParseFile("../../ui/cli/demo/sample.txtar")), githubsim.Files{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	title, body, _ = strings.Cut(string(archive.Comment), "\n")
	return files, title, body
}

// The two take turns on one repository, so that Go's library is compiled only once.
func TestTheRealAgentsBuildTheSampleIssue(t *testing.T) {
	files, title, body := demoSample()
	w := newWorld(t, setting{bare: true, everyPhase: true, files: files, config: withRealAgents(t)})
	w.on(implement, edits(addBillTest+" && "+fixBill))
	w.on(review, runs("echo broken >bill.go && cat bill.go", approval))
	for i, agent := range []struct{ runner, model string }{
		{"claude", "2.1.358 claude-sonnet-5-6"}, {"codex", "0.177.4 gpt-6.2-sol"},
	} {
		must(w.repo.Commit("main", "Use "+agent.runner,
			githubsim.Files{".github/colony.yml": files[".github/colony.yml"] + "runner: " + agent.runner}))
		w.watch(w.repo.OpenIssue(maintainer, title, body)).Label(maintainer, "colony")
		w.settle()

		pull := w.expectPull("passed (tests: 2 passed, 0 failed, 0 skipped)", "fail on the base commit, by assertion",
			"`"+agent.runner+" "+agent.model+"`")
		reviews := w.callsOf(review)
		w.expectText("the reviewer's own copy", reviews[len(reviews)-1].results[0], "broken")
		w.expectText("the implementer's prompt", w.callsOf(implement)[i].prompt, "Amounts are whole cents")

		checkout := t.TempDir()
		w.check(w.repo.Checkout(pull.Head, checkout))
		tests := exec.Command("go", "test", "-v", "./...")
		tests.Dir = checkout
		out, err := tests.CombinedOutput()
		if err != nil {
			t.Errorf("%s's branch fails its tests: %v", agent.runner, err)
		}
		w.expectText("the branch's tests", string(out), "--- PASS: TestRemainder")
	}
}

func TestOneVendorReviewsAnothersWork(t *testing.T) {
	settings := "runner: claude\nmodel: opus\nagents: {review: {runner: codex}, decide: {model: haiku}}\n" + useTestGate
	w := newWorld(t, setting{files: githubsim.Files{".github/colony.yml": settings}, config: withRealAgents(t)})
	w.build()
	w.expectPull()

	var models []string
	for _, c := range w.callsOf() {
		models = append(models, c.model)
	}
	want := []string{"claude-opus-5-6", "claude-opus-5-6", "gpt-6.2-sol", "claude-haiku-5-5"}
	if !slices.Equal(models, want) {
		t.Errorf("the models were %q, want %q", models, want)
	}
}
