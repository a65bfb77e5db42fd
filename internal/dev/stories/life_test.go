package stories

import (
	"slices"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestTheLifeOfAPullRequest(t *testing.T) {
	w := newWorld(t, setting{settings: "merge: {auto: true}"})
	w.repo.SetRules("main", githubsim.Rules{RequiredChecks: []string{"test"}, Approvals: 1})
	w.enableCI(onBranches("test", ciScript))
	pull := w.ownPull()
	issue := w.threads[0]

	// CI is red, and Colony fixes it.
	w.on(fix, runs("cat ~/ci-1.log; echo Usage >README.md",
		answer{Status: "done", Title: "Add a README", Summary: "CI wants one."}))
	w.runCI()
	w.expectNewCalls(diagnose, fix, review, decide)
	fixer := w.callsOf(fix)[0]
	w.expectText("the fixer's prompt", fixer.prompt, "error: README.md is missing")
	w.expectText("the full log", fixer.results[0], "ok 2 - tests/name.sh", "error: README.md is missing")
	pull.expectStatus("Colony pushed to this pull request", "started by Colony for `maintainer`")
	w.runCI()
	pull.expectComment("@maintainer CI is green")
	pull.expectComment("will merge this by itself", "require 1 approval, and it has 0")

	// A person asks for changes.
	w.on(fix, runs(`echo 'printf "Hello, %s\n" "$1"' >greet.sh`,
		answer{Status: "done", Title: "Use printf", Summary: "As asked.", Replies: []threadReply{
			{1, true, "It uses printf now."}, {2, false, "One line is all that it needs."},
		}}))
	pull.review(maintainer, "REQUEST_CHANGES", "Nearly.",
		githubsim.ReviewComment{Path: "greet.sh", Line: 1, Body: "Use printf."},
		githubsim.ReviewComment{Path: "README.md", Line: 1, Body: "Is this enough?"})
	w.expectNewCalls(fix, review, decide)
	threads := w.repo.Threads(pull.Number)
	w.expectText("the first reply", threads[0].Comments[1].Body, "Addressed in "+pull.now().HeadSHA, "It uses printf now.")
	w.expectText("the second reply", threads[1].Comments[1].Body, "Nothing was changed", "One line is all")

	// The base branch moves, into a conflict.
	w.on(resolve, runs(`grep -c '^<<<<<<<' README.md; printf 'Licence\nUsage\n' >README.md`, done))
	w.pushToMain(githubsim.Files{"README.md": "Licence\n"})
	w.expectNewCalls(resolve, review, decide)
	merges := w.git("rev-list", "--merges", "--count", pull.now().HeadSHA)
	if merges != "1" || pull.file("README.md") != "Licence\nUsage" {
		t.Errorf("there are %s merges, and the README is %q", merges, pull.file("README.md"))
	}
	w.runCI()
	pull.expectComment("Changes are requested by maintainer.")
	pull.expectMerged(false)

	pull.review(maintainer, "APPROVE", "")
	pull.expectMerged(true)
	w.expectNewCalls() // that head had its GO
	pull.expectStatus("Colony merged this pull request", "by squash")
	if branches := must(w.repo.Branches()); !slices.Equal(branches, []string{"main"}) {
		t.Errorf("the branches are %v", branches)
	}
	if reviews, checks := len(pull.colonyReviews()), len(w.repo.CheckRuns()); reviews != 1 || checks != 4 {
		t.Errorf("Colony made %d reviews and %d check runs, want 1, and one for each of 4 heads", reviews, checks)
	}
	issue.expectLabels("colony")
	pull.expectLabels()
	w.expectFate(pull, "merged", false)

	must(w.repo.Revert(maintainer, pull.now().MergeCommit))
	w.settle()
	w.expectFate(pull, "reverted", false)
}

func (w *world) expectFate(pull pullThread, want string, wantReworked bool) {
	w.Helper()
	var outcome string
	var reworked bool
	err := w.database().QueryRow(`SELECT fate, reworked FROM outcome WHERE number = $1`, pull.Number).
		Scan(&outcome, &reworked)
	if err != nil || outcome != want || reworked != wantReworked {
		w.Errorf("its outcome is %q, reworked %t (%v), want %q, %t", outcome, reworked, err, want, wantReworked)
	}
}

func TestClosingAPullRequestEndsItsRunsAndItsCommands(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	pull := w.ownPull()
	must(w.repo.PushToPull(maintainer, pull.Number, "Rework it", githubsim.Files{"README.md": "Usage\n"}))
	w.on(fix, hangs())

	// Cancelling does not hand over to what is queued.
	pull.Comment(maintainer, "/colony revise Say more.\n/colony merge")
	w.awaitCall(fix, 1)
	pull.awaitStatus("Waiting its turn: merge")
	pull.say("/colony cancel")
	pull.expectStatus("### Colony's run was cancelled")
	w.expectNewCalls(fix)

	pull.Comment(maintainer, "/colony revise Say more.\n/colony review")
	w.awaitCall(fix, 2)
	pull.awaitStatus("Waiting its turn: review")

	must(w.repo.ClosePullRequest(maintainer, pull.Number))
	w.settle()
	pull.expectStatus("cancelled", "The pull request was closed.")
	w.expectNewCalls(fix)
	w.expectFate(pull, "closed", true)
	pull.say("/colony sync")
	pull.expectComment("This pull request is closed.")
}
