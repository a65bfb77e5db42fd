package stories

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
)

// citation is a finding that repeats an earlier one.
type citation struct {
	finding
	Repeats string `json:"repeats,omitempty"`
}

// cites finds the ID that a reviewer's prompt gives the earlier finding with a message.
func (c call) cites(message string, f finding) citation {
	return citation{f, submatch(regexp.MustCompile(`\[(\w+)\].*`+regexp.QuoteMeta(message)), c.prompt)}
}

func rules(verdict string, findings ...citation) part {
	return part{modelsim.Answer(struct {
		answer
		Findings []citation `json:"findings"`
	}{answer{Verdict: verdict, Summary: "I read it."}, findings})}
}

var closeUnchecked = finding{"greet.sh", 1, "blocker", "The error from Close is not checked, so it is lost"}

// withResolvedBlocker is a pull request whose one finding a maintainer has resolved.
func (w *world) withResolvedBlocker() pullThread {
	pull := w.theirPull(githubsim.PullOptions{})
	w.on(review, objects(closeUnchecked))
	pull.say("/colony review")
	must(w.repo.ResolveThread(maintainer, pull.Number, w.repo.Threads(pull.Number)[0].ID))
	return pull
}

func TestANewBlockerIsNotTakenForAResolvedOneInLikeWords(t *testing.T) {
	w := newWorld(t, setting{})
	pull := w.withResolvedBlocker()
	must(w.repo.PushToPull(contributor, pull.Number, "Charge",
		githubsim.Files{"greet.sh": "echo \"Hello, $1\"\n: charge\n: close\n"}))
	w.on(review, objects(
		finding{"greet.sh", 2, "blocker", "The error from Charge is not checked, so money is lost"},
		finding{"greet.sh", 3, "blocker", closeUnchecked.Message}))
	pull.say("/colony review")

	if check := w.checkOn(pull.now()); check.Conclusion != "failure" || len(pull.colonyReviews()[1].Comments) != 2 {
		t.Errorf("the check is %s, and the review is %+v", check.Conclusion, pull.colonyReviews()[1])
	}
}

func TestAReviewerWithNoOpenBlockerIsNotShownAsRequestingChanges(t *testing.T) {
	w := newWorld(t, setting{})
	pull := w.withResolvedBlocker()
	pull.say("/colony review --decide")
	w.expectText("the review of the same files", pull.colonyReviews()[1].Body, "**has no open blocker**", "**GO.**")

	must(w.repo.PushToPull(contributor, pull.Number, "Explain",
		githubsim.Files{"greet.sh": "# Greets.\necho \"Hello, $1\"\n"}))
	w.script(review, func(c call) part {
		return rules("approve",
			c.cites(closeUnchecked.Message, finding{"greet.sh", 2, "blocker", "Close's error is still lost."}))
	})
	pull.say("/colony review --decide")
	w.expectText("the review", pull.colonyReviews()[2].Body, "no findings", "**approves**", "**GO.**")
}

func TestAFileThatCannotBeReadPassesNoCheck(t *testing.T) {
	// The server's git is its process's, so this story needs one of its own.
	bin := t.TempDir()
	const failing = `#!/bin/sh
[ "$1 $2" = "cat-file --batch" ] || exec %[2]s "$@"
while read -r name; do [ "$name" = "$(cat %[1]s/object)" ] && echo lost || echo "$name"; done | %[2]s "$@"
`
	w := newStoppedWorld(t, setting{
		settings: quick + "gates: {test: make test}\nsetup: false",
		files:    githubsim.Files{"Makefile": "test:\n\tsh test.sh\n"},
		config:   func(c *Config) { c.Sandbox, c.Path = "none", bin+":"+c.Path },
	})
	w.check(os.WriteFile(filepath.Join(bin, "git"), fmt.Appendf(nil, failing, bin, must(exec.LookPath("git"))), 0o755))
	w.check(os.WriteFile(filepath.Join(bin, "object"), nil, 0o644))
	w.script(implement, func(call) part {
		w.check(os.WriteFile(filepath.Join(bin, "object"), []byte(w.git("rev-parse", "main:Makefile")), 0o644))
		return edits(addTest + "; " + badCode + "; echo true >test.sh") // which only the Makefile shows to be a gate
	})
	hasty := w.commandOf(brittleProgram(t))
	must(hasty.StdinPipe())
	w.launch(hasty)
	issue := w.labelledIssue()
	w.await("the run to end", func() bool { return len(issue.byColony(false))+len(w.repo.PullRequests()) > 0 })
	issue.expectComment("The verify phase failed 5 times", "Makefile")
}

func TestACriterionThatRanNoTestOrHeldAlreadyIsNoEvidence(t *testing.T) {
	// What go test -run prints, with and without a test of that name.
	const runner = `printf 'ok  \texample.com/greet\t0.002s'; [ -e "tests/$1.sh" ] && echo || echo ' [no tests to run]'` +
		"\n"
	w := newWorld(t, setting{settings: straightToWork, files: githubsim.Files{"run.sh": runner}})
	w.on(implement, edits(goodCode))
	w.on(fix, edits(addTest))
	w.buildSpec("## Acceptance Criteria\n- `sh run.sh name`\n- `sh run.sh hello`\n")

	w.expectCalls(implement, fix, review, decide)
	w.expectText("the fixer's prompt", w.callsOf(fix)[0].prompt, "it ran no test")
	w.expectText("the reviewer's prompt", w.callsOf(review)[0].prompt,
		"`sh run.sh hello`: holds, but did on the base commit too")
	w.expectPull("✅ holds: exit 0 (it failed before this change)", "| ⚠️ holds, but did on the base commit too")
}
