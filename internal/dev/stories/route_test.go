package stories

import (
	"fmt"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

var (
	tooLarge = answer{Status: "needs_plan", Summary: "It changes every greeting."}
	twoTasks = answer{
		Status: "done", Title: "Greet people by name", Summary: "The greeting leaves out the name.", PRD: "Two steps.",
		Tasks: []task{{Title: "Add the name"}, {Title: "List the names"}},
	}
)

func TestByDefaultASmallChangeTakesTwoCalls(t *testing.T) {
	w := newWorld(t, setting{settings: byDefault + "changelog: true\n", everyPhase: true})
	w.on(implement, runs(addTest+"; "+goodCode, answer{
		Status: "done", Title: "Put the name in the greeting", Summary: "It was left out.", Changelog: "Greets by name.",
		Notes: "For a task that never comes.",
	}))
	issue := w.build()

	w.expectCalls(implement, review)
	issue.expectStatus("**Route: quick.** The builder starts at once, and has not asked for a plan.")
	pull := w.expectPull("It was left out.", "1 reviewer, because the change is neither large nor risky.",
		"**GO.** No check failed, and review left no blocker.", "fail on the base commit")
	w.expectCommits(pull, "Put the name in the greeting", "Record the change")
	w.expectText("the changelog", w.conversation(pull).file("CHANGELOG.md"), "- Greets by name. (#1)")
	if check := w.checkOn(pull); pull.Title != "Put the name in the greeting" || check.Conclusion != "success" {
		t.Errorf("the title is %q, and the check run %s", pull.Title, check.Conclusion)
	}
	w.expectText("the reviewer's prompt", w.callsOf(review)[0].prompt, "only reviewer", "- Security engineer: ")
}

func TestCodeGivesNoGoWhileAGateIsUnverified(t *testing.T) {
	w := newWorld(t, setting{settings: byDefault + "gates: {test: exit 1}\n"})
	w.build()
	w.expectPull("Unverified: test")
	w.expectCalls(implement, review, decide)
}

func TestAVagueIssueGetsItsQuestionFromTheFirstCall(t *testing.T) {
	w := newWorld(t, setting{settings: byDefault, everyPhase: true})
	learnt := done
	learnt.Lessons = []lesson{{Text: "Greetings have a comma."}}
	w.on(implement, says(answer{Status: "question", Summary: "With a comma?"}), runs(addTest+"; "+goodCode, learnt))
	issue := w.build()
	issue.expectComment("With a comma?")
	w.expectNewCalls(implement)

	issue.say("/colony answer Yes.")
	w.expectPull()
	w.expectNewCalls(implement, review)
	issue.say("/colony lessons")
	issue.expectComment("Greetings have a comma.")
}

func TestTheBuilderAsksForAPlanAndThenThePanelReviews(t *testing.T) {
	w := newWorld(t, setting{settings: byDefault, everyPhase: true})
	w.on(plan, says(twoTasks))
	w.on(implement, says(tooLarge), edits(addTest+"; "+goodCode), edits("seq 20 >names.txt"))
	issue := w.build()

	w.expectCalls(implement, plan, checkPlan, implement, implement, review, review)
	issue.expectStatus("**Route: planned.** The builder asked for a plan: It changes every greeting.")
	w.expectCommits(w.expectPull("2 reviewers, because the change needed a plan."), "Add the name", "List the names")
	w.expectText("the planner's prompt", w.callsOf(plan)[0].prompt, "- Product manager: ")
	w.expectNoText("a planned task's prompt", w.callsOf(implement)[1].prompt, "size it up")
}

func TestARiskyChangeGetsThePanelAndAnOpenBlockerADecision(t *testing.T) {
	w := newWorld(t, setting{settings: byDefault + "max_fix_iterations: 0\n"})
	w.on(implement, edits(addTest+"; "+goodCode+"; echo true >login.sh"))
	w.on(review, objects(finding{Path: "login.sh", Line: 1, Severity: "blocker", Message: "It lets anyone in."}))
	w.on(decide, says(answer{Verdict: "no_go", Summary: "The blocker stands."}))
	w.build().expectComment("The blocker stands.")
	w.expectCalls(implement, review, review, decide)
}

func TestARevisionACIFixAndAConflictTakeTwoCallsEach(t *testing.T) {
	w := newWorld(t, setting{settings: byDefault, everyPhase: true})
	w.enableCI(onBranches("test", ciScript))
	pull := w.ownPull()

	w.on(fix, edits("echo Usage >README.md"), edits("echo More >>README.md"))
	w.runCI()
	w.expectNewCalls(fix, review)
	w.expectText("the fix's prompt", w.callsOf(fix)[0].prompt, "README.md is missing", "whose fault it is")

	pull.say("/colony revise Say more.")
	w.expectNewCalls(fix, review)
	w.expectText("the revision's prompt", w.callsOf(fix)[1].prompt, "## Lessons")

	w.on(resolve, edits("printf 'Usage\\nMore\\nTheirs\\n' >README.md"))
	w.pushToMain(githubsim.Files{"README.md": "Theirs\n"})
	pull.say("/colony sync")
	w.expectNewCalls(resolve, review)
	w.expectText("the README", pull.file("README.md"), "Usage\nMore\nTheirs")
	pull.skipReplies()
}

func TestTheBuilderCanBlameCIInsteadOfChangingCode(t *testing.T) {
	w := newWorld(t, setting{settings: byDefault})
	w.enableCI(onBranches("test", ciScript))
	pull := w.ownPull()
	w.on(fix, says(answer{Status: "done", Cause: "flaky", Summary: "It raced."}), edits("echo Usage >README.md"))
	w.runCI()
	w.expectNewCalls(fix)
	pull.expectStatus("The failure looks flaky: It raced.", "started the failed jobs again")

	w.runCI()
	w.expectNewCalls(fix, review)
	w.expectText("the second prompt", w.callsOf(fix)[1].prompt, "It has failed twice")
}

func TestAReviewerIsShownTheCodeRoundAChangeAndNotTheLockFile(t *testing.T) {
	numbered := func(format string, n int) (text string) {
		for i := range n {
			text += fmt.Sprintf(format, i)
		}
		return text
	}
	w := newWorld(t, setting{settings: byDefault, files: githubsim.Files{
		"tool.sh":        "tool() {\n" + numbered("  echo step %d\n", 60) + "}\n",
		"api.sh":         "# Code generated by a tool. DO NOT EDIT.\n",
		"made/table.txt": "\n",
		".gitattributes": "\uFEFFmade/** linguist-generated=true\r\n",
	}})
	w.on(implement, edits(addTest+"; "+goodCode+"; sed -i 's/step 59/last/' tool.sh; "+
		"seq -f locked-%g 30000 >package-lock.json; seq -f '# api-%g' 900 >>api.sh; seq -f made-%g 900 >made/table.txt; "+
		"(echo '# Code generated by me. DO NOT EDIT.'; seq -f '# hidden-%g' 300) >new.sh"))
	w.on(review, runs("grep -c locked- ~/change.diff", approval))
	w.build()
	w.expectPull("1 reviewer")

	seen := w.callsOf(review)[0]
	w.expectText("the prompt", seen.prompt, `+echo "Hello, $1"`, " tool() {\n   echo step 0", "+# hidden-300",
		"- package-lock.json (+30000 -0)", "- api.sh (+900 -0)", "- made/table.txt (+900 -1)")
	w.expectNoText("the prompt", seen.prompt, "locked-", "api-1", "made-1")
	if strings.TrimSpace(seen.results[0]) != "30000" {
		t.Errorf("the whole diff has %s of the lock file's lines", seen.results[0])
	}
}
