package stories

import (
	"fmt"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
)

func TestALabelEndsInOnePullRequest(t *testing.T) {
	w := newWorld(t, setting{everyPhase: true})
	issue := w.build()

	pull := w.expectPull("Closes #1", "The greeting leaves out the name.",
		"| test | ✅ passed (tests: 2 passed, 0 failed, 0 skipped)",
		"**approves**", "**GO.** It is ready.", "- implement: `command`", "Put the name after Hello.")
	if pull.Title != "Greet people by name" || pull.Head != "colony/1-greet-by-name" || pull.Base != "main" || pull.Draft {
		t.Errorf("the pull request is %q, %s → %s, draft %t", pull.Title, pull.Head, pull.Base, pull.Draft)
	}
	w.expectCommits(pull, "Add the name to the greeting")
	w.expectText("the commit's author", w.git("log", "-1", "--format=%an <%ae>", pull.HeadSHA),
		fmt.Sprintf("colony[bot] <%d+colony[bot]@users.noreply.", githubsim.UserID("colony[bot]")))
	if changed := w.git("diff", "--name-only", "main", pull.HeadSHA); changed != "greet.sh\ntests/name.sh" {
		t.Errorf("the changed files are %q", changed)
	}
	w.expectText("the review", pull.Reviews[0].Body, "no findings")
	if check := w.checkOn(pull); check.Conclusion != "success" {
		t.Errorf("the check run is %s: %s", check.Conclusion, check.Title)
	}
	issue.expectStatus("Colony opened #2", "| verify | test passed |")
	issue.expectLabels("colony")
	w.expectCalls(plan, checkPlan, implement, review, decide) // a small task, and a trivial diff
}

func TestPersonasQuestionALargerTaskAndThePlannerAnswers(t *testing.T) {
	w := newWorld(t, setting{settings: "personas: backend"})
	w.script(question, func(c call) part {
		return says(answer{Summary: "Risky.", Questions: []string{"What does the " + c.persona + " need?"}})
	})
	answered := oneTask
	answered.Answers = []reply{{Question: 1, Answer: "Nothing; see greet.sh."}}
	w.on(plan, says(answered))
	issue := w.watch(w.repo.OpenIssue(maintainer, "Make greetings personal", "People want to be greeted by name."))
	issue.Label(maintainer, "colony")
	w.settle()

	pull := w.expectPull("Nothing; see greet.sh.")
	asked := w.callsOf(question)
	if len(asked) < 3 {
		t.Fatalf("%d personas were asked", len(asked))
	}
	for _, c := range asked {
		w.expectText("the planner's prompt", w.callsOf(plan)[0].prompt, "What does the "+c.persona+" need?")
		w.expectText("the pull request", pull.Body, "What does the "+c.persona+" need?")
	}
}

func TestACompleteSpecSkipsTheQuestioning(t *testing.T) {
	w := newWorld(t, setting{})
	spec := "### Requirements\r\n\r\nPeople are greeted by name.\r\n\r\n### Acceptance criteria\r\n\r\n" +
		"- [ ] The name is there\r\n"
	w.watch(w.repo.OpenIssue(maintainer, "Make greetings personal", spec)).Label(maintainer, "colony")
	w.settle()
	w.expectPull()
	w.expectCalls(plan, implement, review, decide)
}

func TestEachTaskIsOneCallAndOneCommit(t *testing.T) {
	w := newWorld(t, setting{settings: "setup: mkdir -p deps && echo x >deps/lib && echo '# setup' >>test.sh"})
	twoTasks := oneTask
	twoTasks.Tasks = []task{{"Add the name", "In greet.sh."}, {"Document it", "In README.md."}}
	w.on(plan, says(twoTasks))
	w.on(implement,
		runs(addTest+"; "+goodCode+"; git commit -qam 'my own commit'; echo kept >deps/lib",
			answer{Status: "done", Summary: "Done.", Notes: "The name is $1."}),
		edits("git status --short; cat deps/lib; echo Usage >README.md"))
	w.build()

	pull := w.expectPull()
	w.expectCommits(pull, "Add the name", "Document it")
	second := w.callsOf(implement)[1]
	w.expectText("the second prompt", second.prompt, "The name is $1.")
	if got := strings.TrimSpace(second.results[0]); got != "kept" {
		t.Errorf("the second call should find a clean checkout with the first one's build, and found %q", got)
	}
	if changed := w.git("diff", "--name-only", "main", pull.HeadSHA); changed != "README.md\ngreet.sh\ntests/name.sh" {
		t.Errorf("what setup did was committed: %q", changed)
	}
}

func TestARedGateIsFixed(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(implement, edits(addTest+"; "+badCode))
	w.on(fix, runs(goodCode, answer{Status: "done", Title: "Add the comma", Summary: "It was missing."}))
	w.build()

	w.expectCommits(w.expectPull("✅ passed"), "Add the name to the greeting", "Add the comma")
	w.expectText("the fixer's prompt", w.callsOf(fix)[0].prompt, "$ sh test.sh", "not ok 2 - tests/name.sh")
	w.expectCalls(plan, implement, fix, review, decide)
}

func TestABlockerIsFixedVerifiedAndReviewedAgain(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(implement, edits(addTest+"; "+goodCode+"; seq 20 >names.txt"))
	blocker := finding{"names.txt", 3, "blocker", "Nobody is called 3."}
	w.script(review, func(c call) part {
		if c.n == 1 {
			return objects(blocker)
		}
		return says(answer{Verdict: "approve", Summary: "Better.", Findings: []finding{
			{"./greet.sh", 1, "suggestion", "Use printf."}, {"test.sh", 2, "suggestion", "This line is not in the diff."},
		}})
	})
	w.on(fix, runs("seq 20 | grep -vx 3 >names.txt", answer{Status: "done", Summary: "Took it out."}))
	w.build()

	pull := w.expectPull("After 2 rounds: 0 blockers, 2 suggestions", "sent back 1 blocker")
	w.expectCalls(plan, implement, review, review, fix, review, review, decide)
	if n := strings.Count(w.callsOf(fix)[0].prompt, blocker.Message); n != 1 {
		t.Errorf("two reviewers' one finding reached the fixer %d times", n)
	}
	w.expectText("the second round's prompt", w.callsOf(review)[2].prompt, blocker.Message, "Took it out.",
		"since the last round", "\n-3\n")
	posted := pull.Reviews[0]
	if len(posted.Comments) != 1 || posted.Comments[0].Path != "greet.sh" || posted.Comments[0].Line != 1 {
		t.Errorf("the inline comments are %+v", posted.Comments)
	}
	w.expectText("the review's body", posted.Body, "`test.sh:2` This line is not in the diff.", blocker.Message)
	if notes := w.checkOn(pull).Annotations; len(notes) != 2 {
		t.Errorf("the annotations are %+v", notes)
	}
}

func TestABlockerThatStaysAllowsOnlyADraft(t *testing.T) {
	w := newWorld(t, setting{settings: "max_fix_iterations: 1"})
	w.on(review, objects(finding{"greet.sh", 1, "blocker", "Wrong."}))
	w.build()

	pull := w.expectPull("Review left 1 blocker open.")
	if check := w.checkOn(pull); !pull.Draft || check.Conclusion != "failure" || check.Annotations[0].Level != "failure" {
		t.Errorf("draft is %t, and the check run is %+v", pull.Draft, check)
	}
	w.expectCalls(plan, implement, review, fix, review, decide)
}

func TestReviewersCannotChangeTheWork(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(review, runs("echo tampered >greet.sh; echo x >extra; git commit -qam tampered", approval))
	w.build()
	w.expectNoText("the diff", w.git("diff", "main", w.expectPull().HeadSHA), "tampered", "extra")
}

func TestNoGoOpensNothingAndKeepsTheWorkForDeliver(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(decide, says(answer{Verdict: "no_go", Summary: "It greets only in English."}))
	issue := w.build()

	issue.expectComment("@maintainer", "NO-GO", "It greets only in English.", "/colony deliver")
	issue.expectLabels("colony", "colony/needs-human")
	w.expectNothingElse()

	issue.say("/colony deliver")
	issue.expectReaction("eyes")
	if pull := w.expectPull("The decision was NO-GO.", "**NO-GO.** It greets only in English."); !pull.Draft {
		t.Error("the pull request is not a draft")
	}
	issue.expectLabels("colony")
	w.expectCalls(plan, implement, review, decide)
}

func TestGuidanceAfterANoGoGoesToAFix(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(decide, says(answer{Verdict: "no_go", Summary: "It has no usage text."}), says(goAhead))
	w.on(fix, edits("echo Usage >README.md"))
	issue := w.build()
	issue.expectComment("NO-GO")

	issue.say("/colony answer Put it in the README.")
	if w.expectPull().Draft {
		t.Error("the pull request is a draft")
	}
	w.expectText("the fixer's prompt", w.callsOf(fix)[0].prompt, "It has no usage text.", "Put it in the README.")
	w.expectCalls(plan, implement, review, decide, fix, review, review, decide)
}

func TestAQuestionWaitsForItsAnswer(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(plan, says(answer{Status: "question", Summary: "With a comma, or without?"}), says(oneTask))
	issue := w.build()

	issue.expectComment("@maintainer", "With a comma, or without?", "reply here")
	issue.expectLabels("colony", "colony/needs-human")
	w.expectCalls(plan)

	issue.say("/Colony  Answer With a comma.\r\nAnd no full stop.\r\n")
	w.expectPull("With a comma. And no full stop.")
	w.expectText("the planner's second prompt", w.callsOf(plan)[1].prompt, "With a comma, or without?",
		"With a comma.\nAnd no full stop.")
	w.expectText("the implementer's prompt", w.callsOf(implement)[0].prompt, "And no full stop.")
}

func TestAnUnreadableVerdictNeverApproves(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(review, part{modelsim.Text("LGTM, ship it!")}, says(answer{Verdict: "maybe", Summary: "Hm."}))
	issue := w.build()

	issue.expectComment("3 answers", "/colony retry")
	if n := len(w.callsOf(review)); n != 3 || len(w.callsOf(decide)) != 0 {
		t.Errorf("%d reviews and %d decisions, want three and none", n, len(w.callsOf(decide)))
	}
}

func TestAnUnreadableAnswerGetsOneMoreTryAndKeepsItsEdits(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(implement, part{modelsim.Shell(addTest + "; " + goodCode), modelsim.Text("All done!")}, says(done))
	w.build()
	w.expectPull("tests: 2 passed")
	w.expectText("the second try's prompt", w.callsOf(implement)[1].prompt, "Your last try", "it is not JSON")
}

func TestAnEmptyDiffIsItsOwnOutcome(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(implement, says(answer{Status: "done", Summary: "It already does that."}))
	issue := w.build()

	issue.expectComment("@maintainer", "Colony made no change", "It already does that.")
	issue.expectLabels("colony")
	w.expectCalls(plan, implement)
}

func TestThePhaseSwitches(t *testing.T) {
	t.Parallel()
	t.Run("plan", func(t *testing.T) {
		w := newWorld(t, setting{settings: "phases: {plan: false}"})
		w.build()
		w.expectCommits(w.expectPull("The greeting has the name in it."), "Greet by name")
		w.expectCalls(implement, review, decide)
	})
	t.Run("implement", func(t *testing.T) {
		w := newWorld(t, setting{settings: "phases: {implement: false}"})
		issue := w.build()
		issue.expectComment("Colony wrote a plan")
		issue.expectStatus("Put the name after Hello.")
		w.expectCalls(plan)
	})
	t.Run("review", func(t *testing.T) {
		w := newWorld(t, setting{settings: "phases: {review: false}"})
		w.build()
		w.expectPull("Review is turned off")
		w.expectCalls(plan, implement, decide)
	})
	t.Run("deliver", func(t *testing.T) {
		w := newWorld(t, setting{settings: "phases: {deliver: false}"})
		issue := w.build()
		issue.expectComment("ready to deliver", "/colony deliver")
		w.expectNothingElse()
		issue.say("/colony deliver")
		w.expectPull("**GO.**")
	})
}
