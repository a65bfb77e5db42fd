package stories

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/testenv"
)

func TestGatesThatStayRedStopTheRun(t *testing.T) {
	w := newWorld(t, setting{repo: githubsim.RepoOptions{NoDrafts: true}})
	w.on(implement, edits(addTest+"; "+badCode))
	w.on(fix, says(answer{Status: "done", Summary: "All tests pass now."}))
	issue := w.build()

	issue.expectComment("could not get the gates to pass", "Red gates: test.", "the last fix changed nothing")
	issue.expectStatus("not ok 2 - tests/name.sh")
	w.expectCalls(plan, implement, fix)

	issue.say("/colony deliver")
	pull := w.expectPull("Red gates: test.", "❌ failed", "has not been reviewed")
	if check := w.checkOn(pull); pull.Title != "Draft: Greet people by name" || check.Conclusion != "failure" {
		t.Errorf("without drafts the title is %q and the check run %s", pull.Title, check.Conclusion)
	}
}

func TestAFailureThatTheBaseHasTooIsInherited(t *testing.T) {
	w := newWorld(t, setting{files: githubsim.Files{"tests/old.sh": "exit 1\n"}})
	w.on(implement, edits(addTest+"; "+badCode))
	w.build()

	// The new failure is not hidden by the old one: it went to a fix.
	w.expectCalls(plan, implement, fix, review, decide)
	if pull := w.expectPull("inherited: every failing test fails on the base commit too"); pull.Draft {
		t.Error("the pull request is a draft")
	}
}

func TestAGateThatIsRedOnBothWithoutTestResultsAllowsOnlyADraft(t *testing.T) {
	w := newWorld(t, setting{settings: quick + "gates: {test: sh test.sh, lint: echo untidy; exit 1}"})
	w.build()
	if pull := w.expectPull("Unverified: lint.", "untidy"); !pull.Draft || w.checkOn(pull).Conclusion != "failure" {
		t.Error("the pull request passes for ready")
	}
}

func TestAGateThatCannotRunBlocksBeforeAnySpend(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ settings, says string }{
		"missing": {"gates: {test: no-such-runner}", "no-such-runner: not found"},
		"in a recipe": {
			"gates: {test: \"echo 'make: *** [Makefile:2: test] Error 127'; exit 2\"}", "cannot run on the base commit",
		},
		"slow": {"gates: {test: '" + hangingCommand + "'}", "timed out on the base commit"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: c.settings, stopClock: true})
			issue := w.labelledIssue()
			w.timeOutHungGates()
			issue.expectComment("`test`", c.says)
			w.expectCalls()
		})
	}
}

func TestNoGatesIsSaidOnThePullRequest(t *testing.T) {
	w := newWorld(t, setting{settings: quick + "gates: {}"})
	w.build()
	if check := w.checkOn(w.expectPull("| No gates | ⚠️")); check.Conclusion != "neutral" {
		t.Errorf("the check run is %s", check.Conclusion)
	}
}

func TestGatesSeeTheCommitAndNotTheAgentsCheckout(t *testing.T) {
	w := newWorld(t, setting{files: githubsim.Files{".gitignore": "helper.sh\n"}})
	w.on(implement, edits(addTest+`; echo 'echo "Hello, $1"' >helper.sh; echo '. ./helper.sh' >greet.sh; sh test.sh`))
	w.build()

	w.expectNoText("the agent's own test run", w.callsOf(implement)[0].results[0], "not ok")
	w.expectCalls(plan, implement, fix, review, decide)
	w.expectPull()
}

func TestAChangeThatBreaksSetupGoesToAFix(t *testing.T) {
	w := newWorld(t, setting{settings: quick + "setup: sh install.sh", files: githubsim.Files{"install.sh": "exit 0\n"}})
	w.on(implement, edits(addTest+"; "+goodCode+"; echo 'echo no such package; exit 1' >install.sh"))
	w.on(fix, edits("echo 'exit 0' >install.sh"))
	w.build()
	w.expectText("the fixer's prompt", w.callsOf(fix)[0].prompt, "no such package")
	w.expectPull()
}

func TestTheBaselineIsMeasuredOnceForATreeAndItsCommands(t *testing.T) {
	w := newWorld(t, setting{settings: "phases: {implement: false}"})
	w.build().expectComment("wrote a plan")
	// Only a run that takes the stored result can think this gate red.
	must(w.database().Exec(`UPDATE gate_result SET result =
		replace(replace(result, '"status":"passed"', '"status":"failed"'), '"failed":null', '"failed":["x"]')`))

	w.build().expectComment("wrote a plan")
	w.expectText("the second planner's prompt", w.callsOf(plan)[1].prompt, "already red before this change")

	must(w.repo.Commit("main", "Change the tree", githubsim.Files{"README.md": "Hello\n"}))
	w.build().expectComment("wrote a plan")
	w.expectNoText("the third planner's prompt", w.callsOf(plan)[2].prompt, "already red")
}

// gateLog is a host that gates report to, since nothing else of theirs outlives them.
func gateLog(t *testing.T) (address string, reports func() []string) {
	t.Helper()
	testenv.Program(t, "curl")
	var log syncBuffer
	host := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(&log, strings.Join(strings.Fields(string(must(io.ReadAll(r.Body)))), " "))
	}))
	t.Cleanup(host.Close)
	return host.Listener.Addr().String(), func() []string { return strings.Split(strings.TrimSpace(log.String()), "\n") }
}

func TestGatesRunCheapestFirstWhereTheyAreConcernedAndOnceForATree(t *testing.T) {
	host, reports := gateLog(t)
	w := newWorld(t, setting{
		settings: straightToWork + `network: {allow: ["` + host + `"]}
env: {GREETING: "$HOME is text"}
gates:
  e2e: ci
  test: {run: sh ../report.sh test, dir: api, paths: ["api/**", "!**/*.md"]}
  docs: {run: sh report.sh docs, paths: ["docs/**"]}
  lint: sh report.sh lint
`,
		files: githubsim.Files{
			"api/a.txt": "a\n",
			"report.sh": `echo "$1 $(git rev-parse --show-prefix) $COLONY_BASE [$(cat "$COLONY_CHANGED_FILES")] $GREETING" | ` +
				throughProxy(host) + " --data-binary @-\n",
		},
		config: func(c *Config) { c.AllowPrivate = []string{host} },
	})
	w.on(implement, edits("echo b >api/a.txt; echo b >'api/é b.txt'"))
	for range 2 {
		w.build()
		w.expectPull("| e2e | ⏭️ left to the repository's CI",
			"| test | ✅ passed", "nothing that they cover has changed: docs.")
	}

	base := w.git("rev-parse", "main")
	onBase, onHead := " "+base+" [] $HOME is text", " "+base+" [api/a.txt api/é b.txt] $HOME is text"
	want := []string{"lint" + onBase, "test api/" + onBase, "lint" + onHead, "test api/" + onHead}
	if !slices.Equal(reports(), want) {
		t.Errorf("the gates reported %q, want %q", reports(), want)
	}
}

func TestAGateThatTheChangeMakesHangIsReportedAsATimeout(t *testing.T) {
	w := newWorld(t, setting{
		settings: straightToWork + "max_fix_iterations: 0\ngates: {test: {run: sh test.sh, timeout: 5s}}", stopClock: true,
	})
	w.on(implement, edits("echo '"+hangingCommand+"' >tests/slow.sh"))
	issue := w.labelledIssue()
	w.timeOutHungGates()
	issue.expectComment("Red gates: test (timed out).")
	issue.expectStatus("it timed out after 5s")
}

func TestAServiceThatCannotStartBlocksBeforeAnySpend(t *testing.T) {
	w := newWorld(t, setting{settings: `gates: {test: {run: sh test.sh, paths: ["*.sh"]}}
services: {database: {run: no-such-server, ready: "false"}}`})
	w.build().expectComment("the service database", "no-such-server: not found")
	w.expectCalls()
}
