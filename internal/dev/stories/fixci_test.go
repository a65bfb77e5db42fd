package stories

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/run/money"
)

func TestRedCIIsFollowedUpToACapThatOnlyGreenOrAPersonResets(t *testing.T) {
	w := newWorld(t, setting{settings: quick + "ci_fix: {max_retries: 1}"})
	var matrix []githubsim.Job
	for i := range 10 {
		matrix = append(matrix, onBranches(fmt.Sprintf("test (%d)", i), ciScript))
	}
	w.enableCI(matrix...)
	pull := w.ownPull()
	w.script(fix, func(c call) part { return edits(fmt.Sprintf("echo %d >attempt.txt", c.n)) })

	for range 2 { // between the two, CI is pending, which is not recovery
		w.runCI()
		w.expectNewCalls(diagnose, fix, decide)
	}
	w.runCI()
	w.expectNewCalls()
	pull.expectComment("@maintainer CI is still red", "after 2 attempts")
	// Automatic runs draw on the build's budget, so they show all that has been spent.
	pull.expectStatus(fmt.Sprintf("%s of $15.00", w.spent()))

	w.on(fix, edits("echo Usage >README.md"))
	must(w.repo.ClickCheckAction(maintainer, w.checkOn(pull.now()).ID, "fix-ci"))
	w.settle()
	w.expectNewCalls(diagnose, fix, decide)
	w.runCI()
	pull.expectComment("CI is green")

	pull.say("/colony fix-ci")
	pull.expectComment("CI is green, so there is nothing to fix.")
}

func (w *world) spent() (total money.Amount) {
	w.check(w.database().QueryRow(`SELECT sum(cost) FROM ledger`).Scan(&total))
	return total
}

func TestCIIsBlamedBeforeAnythingIsSpent(t *testing.T) {
	t.Parallel()
	t.Run("red on the base branch too", func(t *testing.T) {
		w := newWorld(t, setting{})
		w.enableCI(githubsim.Job{Name: "test", Script: ciScript})
		pull := w.theirPull(githubsim.PullOptions{})
		w.runCI()
		pull.say("/colony fix-ci")
		pull.expectComment("red on `main` too: test")

		w.pushToMain(githubsim.Files{"README.md": "Usage\n"})
		w.runCI()
		pull.say("/colony fix-ci")
		pull.expectComment("has been fixed there: test", "/colony sync")
		w.expectCalls()
	})
	t.Run("the runner's fault", func(t *testing.T) {
		w := newWorld(t, setting{})
		w.enableCI(onBranches("test", `echo "##[error]The runner has received a shutdown signal."; exit 143`))
		pull := w.theirPull(githubsim.PullOptions{})
		w.runCI()
		pull.say("/colony fix-ci")
		pull.expectStatus("running CI again", "shutdown signal")
		w.runCI()
		pull.expectComment("run again once already")
		w.expectCalls()
	})
	t.Run("paperwork", func(t *testing.T) {
		w := newWorld(t, setting{settings: quick + `ci_fix: {ignore: ["codecov/*"]}`})
		pull := w.ownPull()
		release := w.hub.HoldDeliveries()
		for _, name := range []string{"license/cla", "Lint PR title", "codecov/patch"} {
			w.check(w.repo.ReportStatus(pull.now().HeadSHA, name, "failure", ""))
		}
		for _, delivery := range release() {
			w.hub.Redeliver(delivery)
		}
		w.settle()
		pull.expectComment("No change to the code can fix", "codecov/patch", "license/cla")
		pull.say("/colony fix-ci")
		pull.expectComment("No change to the code can fix")
		w.expectNewCalls()
	})
}

func TestAFlakeIsRunAgainOnce(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.enableCI(onBranches("test", `[ "$GITHUB_RUN_ATTEMPT" = 2 ] || { echo "FAIL: timing"; exit 1; }`))
	pull := w.ownPull()
	w.on(diagnose, says(answer{Cause: "flaky", Summary: "A timing test."}))
	w.runCI()
	w.runCI()
	pull.expectComment("CI is green")
	w.expectNewCalls(diagnose)
	if pushes := w.repo.Pushes(); len(pushes) != 1 {
		t.Errorf("the pushes are %+v", pushes)
	}
}

func TestEveryKindOfCheckReachesTheAgentWithinBounds(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	noisy := `seq -f 'compiling unit %g' 60000; printf '\033[31merror: undefined: greet\033[0m\n'; seq -f ` +
		`'cleaning %g' 60000; exit 1`
	w.enableCI(onBranches("build", noisy), onBranches("build too", noisy))
	pull := w.theirPull(githubsim.PullOptions{})
	head := pull.now().HeadSHA
	w.check(w.repo.ReportStatus(head, "ci/other", "failure", "3 tests failed"))
	w.check(w.repo.ReportCheck(head, githubsim.CheckRun{
		Name: "linter", Status: "completed", Conclusion: "failure", Title: "1 problem", Summary: "See the notes.",
		Annotations: []githubsim.Annotation{{
			Path: "greet.sh", StartLine: 1, EndLine: 1, Level: "failure", Message: "Quote this.",
		}},
	}))
	w.runCI()
	w.expectCalls() // it is not Colony's pull request

	w.on(diagnose, runs("grep -c . ~/ci-1.log", answer{Cause: "code", Summary: "It does not build."}))
	w.on(fix, edits("echo Usage >README.md"))
	pull.say("/colony fix-ci")
	w.expectCommits(pull.now(), "Greet by name", "Fix CI")

	_, excerpts, _ := strings.Cut(w.callsOf(fix)[0].prompt, "## What to fix: the CI failure")
	w.expectText("the excerpts", excerpts, "\nerror: undefined: greet\n", "3 tests failed",
		"greet.sh:1: failure: Quote this.")
	w.expectNoText("the excerpts", excerpts, "\x1b")
	if timestamp := regexp.MustCompile(`\d{4}-\d\d-\d\dT`).FindString(excerpts); timestamp != "" {
		t.Errorf("the excerpts have the timestamp %s", timestamp)
	}
	w.expectText("the full log's length", w.callsOf(diagnose)[0].results[0], "1200")
	if len(excerpts) > 50_100 {
		t.Errorf("the excerpts have %d bytes", len(excerpts))
	}
}

func TestAnExpiredLogIsSaidToBeMissingAndOldResultsAreIgnored(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.enableCI(onBranches("test", ciScript))
	pull := w.ownPull()

	// The first head's failure arrives after a person has pushed a second.
	release := w.hub.HoldDeliveries()
	w.check(w.repo.RunCI())
	late := release()
	must(w.repo.PushToPull(maintainer, pull.Number, "Add notes", githubsim.Files{"notes.txt": "x\n"}))
	for _, delivery := range late {
		w.hub.Redeliver(delivery)
	}
	w.settle()
	w.expectNewCalls()

	release = w.hub.HoldDeliveries()
	w.check(w.repo.RunCI())
	w.repo.ExpireLogs()
	w.on(fix, edits("echo Usage >README.md"))
	for _, delivery := range release() {
		w.hub.Redeliver(delivery)
	}
	w.settle()
	w.expectText("the prompt", w.callsOf(diagnose)[0].prompt, "Its log is missing")
	w.expectCommits(pull.now(), "Greet by name", "Add notes", "Fix CI")
}

func TestCIThatDoesNotRunIsReported(t *testing.T) {
	t.Parallel()
	t.Run("never starts", func(t *testing.T) {
		w := newWorld(t, setting{
			settings: quick, files: githubsim.Files{".github/workflows/ci.yml": "on: push\n"},
			config: func(c *Config) { c.CIPatience = time.Nanosecond },
		})
		w.ownPull().expectComment("@maintainer CI has not started")
	})
	t.Run("awaits approval", func(t *testing.T) {
		w := newWorld(t, setting{settings: quick})
		w.check(w.repo.EnableActions(
			githubsim.Workflow{Name: "CI", NeedsApproval: true, Jobs: []githubsim.Job{{Name: "test", Script: "true"}}}))
		w.ownPull().expectComment("CI waits for a maintainer to approve it: CI.")
	})
}

func TestFixCIAskedForEarlyWaitsForTheResultAndInheritsNothing(t *testing.T) {
	w := newWorld(t,
		setting{settings: "max_fix_iterations: 0\n" + quick, files: githubsim.Files{"tests/old.sh": "exit 1\n"}})
	w.enableCI(onBranches("docs", "test -s README.md"))
	pull := w.theirPull(githubsim.PullOptions{})
	pull.say("/colony fix-ci")
	pull.expectComment("CI is still running")

	w.on(fix, edits("echo Usage >README.md"))
	w.runCI()
	pull.expectComment("@maintainer", "Red gates: test.")
	w.expectCalls(diagnose, fix)
}
