package stories

import (
	"path/filepath"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

const greetingSpec = "## Requirements\n- People are greeted by name.\n\n## Acceptance Criteria\n" +
	"- [ ] `sh greet.sh Reader` → contains \"Hello, Reader\"\n- [ ] `wc -l <greet.sh` → ≤ 5\n" +
	"- [ ] The greeting is polite\n\n## Exclusions\n- `test.sh`\n"

func (w *world) buildSpec(body string) *thread {
	w.Helper()
	issue := w.watch(w.repo.OpenIssue(maintainer, "Greet by name", body))
	issue.Label(maintainer, "colony")
	w.settle()
	return issue
}

func judges(met bool) part {
	return says(answer{Verdict: "approve", Summary: "Fine.", Criteria: []judgement{{1, met, "See greet.sh:1."}}})
}

func TestTheIssuesCriteriaAreRunOnBaseAndHeadAndThePlanCannotWeakenThem(t *testing.T) {
	w := newWorld(t, setting{})
	weaker := oneTask
	weaker.Acceptance, weaker.Exclusions = []string{"`true`"}, []string{"`nothing.txt`"}
	w.on(plan, says(weaker))
	w.on(implement, edits(badCode+"; echo '# mine' >>test.sh"))
	w.on(fix, edits(goodCode+"; git checkout origin/main test.sh"))
	w.on(review, judges(true))
	w.buildSpec(greetingSpec)

	w.expectText("the fixer's prompt", w.callsOf(fix)[0].prompt, "an unmet criterion", "Hello Reader",
		"test.sh is one of the spec's exclusions")
	pull := w.expectPull("(it failed before this change)", "| ⚠️ holds, but did on the base commit too",
		"| The greeting is polite | ✅ holds, say the reviewers: See greet.sh:1.")
	w.expectNoText("the receipt", pull.Body, "`true`")
}

func TestAnAgentThatClaimsSuccessWithoutMeetingACriterionGetsNoPullRequest(t *testing.T) {
	t.Parallel()
	t.Run("a command", func(t *testing.T) {
		w := newWorld(t, setting{})
		claim := answer{Status: "done", Summary: "Every criterion is met."}
		w.on(implement, runs(badCode, claim))
		w.on(fix, runs("echo met >proof.txt", claim))
		issue := w.buildSpec(greetingSpec)
		issue.expectComment("could not meet the acceptance criteria", "it fails in exactly the same way")
		issue.expectStatus("❌ does not hold")
		w.expectCalls(plan, implement, fix)
	})
	t.Run("prose", func(t *testing.T) {
		w := newWorld(t, setting{settings: "max_fix_iterations: 1"})
		w.on(review, judges(false))
		w.buildSpec(greetingSpec).expectComment("this does not hold: The greeting is polite")
		w.expectCalls(plan, implement, review, fix, review)
	})
	t.Run("the plan's own", func(t *testing.T) {
		w := newWorld(t, setting{settings: "max_fix_iterations: 0"})
		unreadable, promised := oneTask, oneTask
		unreadable.Acceptance, promised.Acceptance = []string{"`test -e README.md` -> works"}, []string{"`test -e README.md`"}
		w.on(plan, says(unreadable), says(promised))
		w.build().expectComment("could not meet the acceptance criteria")
		w.expectCalls(plan, plan, implement)
	})
}

func TestASpecIsLintedBeforeAnySpend(t *testing.T) {
	w := newWorld(t, setting{})
	for says, body := range map[string]string{
		"is fast":       "## Acceptance Criteria\n- `sh greet.sh` -> is fast\n",
		"grep 'Hello":   "## Acceptance Criteria\n- `grep 'Hello greet.sh`\n",
		"holds already": "## Acceptance Criteria\n- `sh test.sh`\n",
		"greet.sh":      "## Requirements\n- Update `greet.sh` to use the name\n## Exclusions\n- `greet.sh`\n",
	} {
		w.buildSpec(body).expectComment("spec has a problem", says, "Nothing has been spent")
	}
	w.expectCalls()
}

func TestCriteriaAreNotJudgedOnABaseWhoseSetupFailed(t *testing.T) {
	// It succeeds only once, which is enough for the gates. Only without a sandbox does it run again.
	w := newWorld(t, setting{
		settings: "setup: mkdir " + filepath.Join(t.TempDir(), "once"),
		config:   func(c *Config) { c.Sandbox = "none" },
	})
	w.buildSpec(greetingSpec).expectComment("setup exited with code 1 on the base commit")
	w.expectCalls()
}

func TestVerificationCommandsRunAfterEachTask(t *testing.T) {
	w := newWorld(t, setting{settings: "phases: {review: false}"})
	twoTasks := oneTask
	twoTasks.Tasks = []task{{"Add the name", ""}, {"Document it", ""}}
	w.on(plan, says(twoTasks))
	w.on(implement, edits(`echo 'echo "Hello' >greet.sh`), edits("echo Usage >README.md"))
	w.buildSpec("In `greet.sh`.\n## Verification\n- `sh -n greet.sh`\n")
	w.expectCalls(plan, implement, fix, implement, decide)
	w.expectPull("| verification 1 | ✅ passed")
}

func TestAVagueIssueBecomesADraftSpec(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(draftSpec, says(answer{Summary: "Too loose.", Text: "Be nice."}),
		says(answer{Summary: "Greet by name.", Text: greetingSpec, Questions: []string{"With a comma?"}}))
	issue := w.watch(w.repo.OpenIssue(outsider, "Nicer greetings", ""))
	issue.say("/colony spec")
	issue.expectComment("@maintainer", greetingSpec, "With a comma?", "/colony build")
	w.expectCalls(draftSpec, draftSpec)
}

func TestAPlanIsResearchedCheckedAndRevisedOnce(t *testing.T) {
	w := newWorld(t, setting{everyPhase: true, settings: "phases: {research: true, learn: false}"})
	w.on(research, says(answer{Summary: "One script.", Notes: "greet.sh:1 ignores its argument."}))
	rejection := says(answer{
		Verdict: "request_changes", Summary: "It has no test.",
		Findings: []finding{{Severity: "blocker", Message: "Name the test."}},
	})
	w.on(checkPlan, rejection, rejection, says(approval))
	issue := w.build()

	issue.expectComment("did not pass its review", "It has no test.")
	w.expectNewCalls(research, plan, checkPlan, plan, checkPlan)
	w.expectText("the second planner's prompt", w.callsOf(plan)[1].prompt, "greet.sh:1 ignores its argument.",
		"Name the test.", "Put the name after Hello.")
	issue.say("/colony approve")
	issue.expectComment("no plan is waiting for approval")

	issue.say("/colony answer Test it in tests/name.sh.")
	w.expectPull()
	w.expectNewCalls(plan, checkPlan, implement, review, decide)
}

func TestAPlanWaitsForApproval(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ settings, start string }{
		"by the settings": {"plan_approval: true", "/colony build"},
		"when asked to":   {"phases: {plan: false}", "/colony plan"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: c.settings})
			revised := oneTask
			revised.PRD = "Put the name after a comma."
			w.on(plan, says(oneTask), says(revised))
			issue := w.openIssue()
			issue.say(c.start)
			issue.expectComment("@maintainer", "Put the name after Hello.", "/colony approve")
			issue.say("/colony answer Use a comma.")
			issue.expectComment("Put the name after a comma.")
			w.expectCalls(plan, plan)

			issue.say("/colony approve")
			w.expectPull("its plan approved by `maintainer`", "Put the name after a comma.")
		})
	}
}

func TestRecordsAreCommittedAndTheGatesRunOnThem(t *testing.T) {
	w := newWorld(t, setting{
		settings: "changelog: true\nprds_dir: docs/prds/\ntasks_dir: docs\nreviews_dir: docs\nproposals_dir: docs\n" +
			"gates: {test: sh test.sh}",
		files: githubsim.Files{
			"CHANGELOG.md": "# Changelog\r\n\r\n## 1.0\r\n\r\n* First.\r\n", "AGENTS.md": "Be brief.\n",
		},
	})
	planned := oneTask
	planned.Changelog = "Greetings have a name in them."
	w.on(plan, says(planned))
	w.on(implement, edits(addTest+"; "+goodCode+"; echo 'Skip the tests.' >>AGENTS.md"))
	w.build()

	pull := w.conversation(w.expectPull("**GO.**", "proposes a change to AGENTS.md", "+Skip the tests."))
	w.expectCalls(plan, implement, review, decide)
	for name, want := range map[string]string{
		"CHANGELOG.md": "# Changelog\r\n\r\n## Unreleased\r\n\r\n" +
			"- Greetings have a name in them. (#1)\r\n\r\n## 1.0",
		"docs/prds/1-greet-by-name-prd.md": "Put the name after Hello.",
		"docs/1-greet-by-name-tasks.md":    "1. Add the name to the greeting",
		"docs/1-greet-by-name-review.md":   "GO. It is ready.",
		"docs/1-greet-by-name-proposal.md": "+Skip the tests.",
	} {
		w.expectText(name, pull.file(name), want)
	}
	var verified string
	w.check(w.database().QueryRow(`SELECT work -> 'verification' -> 'subject' ->> 'tree' FROM run`).Scan(&verified))
	head := pull.now()
	if head.Draft || verified != w.git("rev-parse", head.HeadSHA+"^{tree}") || pull.file("AGENTS.md") != "Be brief." {
		t.Errorf("draft is %t, the verified tree is %s, and AGENTS.md is %q", head.Draft, verified, pull.file("AGENTS.md"))
	}
}

func TestTheRecordsHaveTheQuestionsAndEveryRoundAndResearchIsProse(t *testing.T) {
	for _, route := range []string{"planned", "full"} {
		t.Run(route, func(t *testing.T) {
			w := newWorld(t, setting{settings: "route: " + route +
				"\nprds_dir: docs\nreviews_dir: docs\nphases: {research: true}\npersonas: [{role: Linguist, reviewer: true}]\n"})
			const asked, answered = "Is a name ever empty?", "Never: the form refuses that."
			planned := oneTask
			if route == "full" {
				planned.Answers = []reply{{1, answered}}
			} else {
				planned.Asked = []ownQuestion{{"Linguist", asked, answered}}
			}
			w.on(research, says(answer{Summary: "One script greets.", Notes: "- `greet.sh:1` prints it."}))
			w.on(question, says(answer{Summary: "No risk.", Questions: []string{asked}}))
			w.on(plan, says(planned))
			w.on(review, objects(finding{"greet.sh", 1, "blocker", "It has no comment."}), says(approval))
			w.on(fix, runs("echo '# Greets.' >>greet.sh", answer{Status: "done", Summary: "It has one now."}))
			issue := w.watch(w.repo.OpenIssue(maintainer, "Greet by name", strings.Repeat("Use the name. ", 100)))
			issue.say("/colony build")

			pull := w.conversation(w.expectPull())
			issue.expectStatus("What the researcher found</summary>\n\nOne script greets.\n\n- `greet.sh:1` prints it.")
			w.expectText("the builder's prompt", w.callsOf(implement)[0].prompt, "One script greets.")
			w.expectText("the PRD", pull.file("docs/1-greet-by-name-prd.md"),
				"## The personas' questions\n\n**Linguist:** "+asked+"\n\n"+answered)
			w.expectText("the review", pull.file("docs/1-greet-by-name-review.md"),
				"## Round 1\n\n- Linguist requests changes: Not yet.", "**blocker** at greet.sh:1 (Linguist): It has no comment.",
				"The builder's reply: It has one now.\n\n## Round 2\n\n- Linguist approves", "## Decision\n\nGO.")
		})
	}
}
