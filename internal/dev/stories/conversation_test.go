package stories

import (
	"slices"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
)

// withEachRunner tells a story once with each real agent program, on the default route.
func withEachRunner(t *testing.T, settings string, story func(*world)) {
	t.Parallel()
	for _, runner := range []string{"claude", "codex"} {
		t.Run(runner, func(t *testing.T) {
			story(newWorld(t, setting{
				everyPhase: true, stopClock: true, config: withRealAgents(t), files: githubsim.Files{
					".github/colony.yml": byDefault + useTestGate + "runner: " + runner + "\n" + settings,
					"AGENTS.md":          "Greet \"warmly\", with a \\ and a \x7f.\n",
				},
			}))
		})
	}
}

// expectResumed compares, for all calls so far, whether each went on with a conversation.
func (w *world) expectResumed(want ...bool) {
	w.Helper()
	var got []bool
	for _, c := range w.callsOf() {
		got = append(got, c.resumed)
	}
	if !slices.Equal(got, want) {
		w.Errorf("the calls were resumed: %v, want %v", got, want)
	}
}

func TestTheBuilderHasOneConversationAndJudgesHaveNoneOfIt(t *testing.T) {
	withEachRunner(t, "personas: [{role: Engineer, reviewer: true}]\n", func(w *world) {
		w.on(implement, runs("echo THOUGHT", tooLarge), says(answer{Status: "question", Summary: "A comma?"}),
			edits(addTest+"; "+badCode), edits("seq 20 >names.txt"))
		w.on(plan, says(twoTasks))
		w.on(fix, edits(goodCode), edits("echo 21 >>names.txt"), edits("echo 22 >>names.txt"))
		w.on(review, objects(finding{Path: "names.txt", Line: 1, Severity: "blocker", Message: "One more."}), says(approval))
		issue := w.build()
		issue.expectComment("A comma?")
		w.stop()
		w.loseFolders() // as another machine would take it up
		w.start()
		issue.say("/colony answer Yes, a comma.")
		pull := w.conversation(w.expectPull())
		must(w.repo.Commit(pull.now().Head, "Add a note", githubsim.Files{"note.txt": "A person's.\n"}))
		w.settle()
		pull.say("/colony revise And another.")

		w.expectCalls(implement, plan, checkPlan, implement, implement, implement, fix, review, fix, review, fix, review)
		w.expectResumed(false, true, false, true, true, true, true, false, true, false, true, false)
		first, last := w.callsOf()[0], w.callsOf(fix)[2]
		w.expectText("the first prompt", first.prompt, "should use the name", `Greet "warmly", with a \ and`)
		w.expectText("the answer's message", w.callsOf(implement)[2].message, "Yes, a comma.", "apply again")
		w.expectNoText("the answer's message", w.callsOf(implement)[2].message, "should use the name", "Write the test first")
		w.expectText("the revision's message", last.message, "And another.", "- note.txt")
		w.expectNoText("the revision's message", last.message, "diff --git", "- names.txt")
		for _, r := range w.model.Requests() {
			knows := strings.Contains(strings.Join(r.EarlierResults, ""), "THOUGHT")
			if knows != (len(r.Messages) > 1) || r.Effort != "medium" || r.System != w.model.Requests()[0].System {
				w.Fatalf("a request with %d messages has the effort %q, the first call's results (%t), and this:\n%s",
					len(r.Messages), r.Effort, knows, r.System)
			}
		}
	})
}

func TestAnAnswerIsCorrectedInItsConversationAndThreeStopTheRun(t *testing.T) {
	withEachRunner(t, "effort: high\n", func(w *world) {
		unfit := answer{Status: "finished", Summary: "No such status."}
		w.on(implement, runs(addTest+"; "+goodCode, unfit), says(approval), says(unfit), says(done))
		w.on(review, says(goAhead), says(approval))
		issue := w.build()
		issue.expectComment("3 answers", "did not fit", "/colony retry")
		w.expectNewCalls(implement, implement, implement)
		w.expectNoText("a correction", w.callsOf()[1].message, "# Context")

		issue.say("/colony retry")
		w.expectChanged(w.expectPull(), "greet.sh", "tests/name.sh")
		w.expectResumed(false, true, true, true, false, true)
		if effort := w.callsOf(review)[0].effort; effort != "high" {
			w.Errorf("the reviewer's effort is %q", effort)
		}
	})
}

func TestAConversationOutlivesACapAndARestart(t *testing.T) {
	withEachRunner(t, "budget: {max_tokens: 1}\n", func(w *world) {
		w.on(implement, edits(addTest), part{modelsim.Shell(goodCode), modelsim.Hang()}, says(done))
		issue := w.build()
		issue.expectComment("tokens")
		issue.Comment(maintainer, "/colony budget 20")
		w.await("the second edit", func() bool {
			calls := w.callsOf(implement)
			return len(calls) == 2 && len(calls[1].results) > 0
		})
		w.stop()
		w.start()
		w.settle()
		w.expectChanged(w.expectPull(), "greet.sh", "tests/name.sh")
		w.expectResumed(false, true, true, false)
		issue.skipReplies()
	})
}

func TestABuilderStartsAfreshWhereItsConversationIsNoUse(t *testing.T) {
	withEachRunner(t, "", func(w *world) {
		w.on(implement, says(answer{Status: "question", Summary: "Which?"}))
		issue := w.build()
		issue.expectComment("Which?")
		for _, c := range []struct {
			change  string
			wait    time.Duration
			resumed bool
		}{
			{`tokens = 100000`, time.Minute, true},
			{`tokens = 100000`, time.Hour, false}, // it has left the provider's cache
			{`tokens = 50000`, time.Hour, true},
			{`tokens = 300000`, 0, false},
			{`content = CAST('rubbish' AS BLOB)`, 0, false},
			{`context = json_set(context, '$.agent.runner', 'other')`, 0, false},
			{`context = json_set(context, '$.granted', json('true'))`, 0, false},
		} {
			must(w.database().Exec(`UPDATE conversation SET ` + c.change))
			w.clock.Advance(c.wait)
			before := len(w.callsOf())
			issue.say("/colony answer That one.")
			issue.expectComment("Which?")
			if calls := w.callsOf()[before:]; len(calls) != 1 || calls[0].resumed != c.resumed {
				w.Errorf("with %s after %s, there were %d calls, and the first was resumed: %t",
					c.change, c.wait, len(calls), calls[0].resumed)
			}
			w.expectText("the prompt", w.callsOf()[before].prompt, "should use the name", "That one.")
		}
		w.expectNoText("the log", w.log.String(), "Attempt 1")

		issue.say("/colony cancel")
		issue.say("/colony build")
		if calls := w.callsOf(); calls[len(calls)-1].resumed {
			w.Error("a new build went on with the last one's conversation")
		}
		issue.skipReplies()
	})
}
