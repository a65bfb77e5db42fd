package stories

import (
	"fmt"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
)

const halfDone = "echo half >half.txt"

func (w *world) awaitEdit() {
	w.Helper()
	w.await("the agent's edit", func() bool {
		calls := w.callsOf(implement)
		return len(calls) > 0 && len(calls[0].results) > 0
	})
}

func (w *world) expectHalfWasKept() {
	w.Helper()
	w.expectChanged(w.expectPull(), "greet.sh", "half.txt", "tests/name.sh")
	calls := w.callsOf(implement)
	w.expectText("the last prompt", calls[len(calls)-1].prompt, "Its edits are in the checkout")
}

func TestTheNextCallFindsAnAgentsEditsHoweverTheLastEnded(t *testing.T) {
	t.Parallel()
	editsAndHangs := part{modelsim.Shell(halfDone), modelsim.Hang()}
	stopped := func(says, command string) func(*thread) {
		return func(issue *thread) {
			issue.w.settle()
			issue.expectComment(says)
			issue.say(command)
		}
	}
	interrupted := func(commands ...string) func(*thread) {
		return func(issue *thread) {
			issue.w.awaitEdit()
			for _, command := range commands {
				issue.say(command)
			}
		}
	}
	for name, c := range map[string]struct {
		first part
		then  func(*thread)
	}{
		"a question": {
			first: runs(halfDone, answer{Status: "question", Summary: "Which name?"}),
			then:  stopped("Which name?", "/colony answer Any."),
		},
		"an obstacle": {
			first: runs(halfDone, answer{Status: "blocked", Summary: "No database."}),
			then:  stopped("No database.", "/colony retry"),
		},
		"too much": {
			first: edits(halfDone + "; mkdir many; cd many; seq 5001 | xargs touch"),
			then:  stopped("more than 5000 files", "/colony retry"),
		},
		"a crash": {first: edits(halfDone + "; kill -9 $PPID"), then: func(*thread) {}},
		"a timeout": {first: editsAndHangs, then: func(issue *thread) {
			issue.w.awaitEdit()
			issue.w.awaitIdleTimeout()
		}},
		"a pause":  {first: editsAndHangs, then: interrupted("/colony pause", "/colony resume")},
		"a cancel": {first: editsAndHangs, then: interrupted("/colony cancel", "/colony retry")},
		"a restart on another machine": {first: editsAndHangs, then: func(issue *thread) {
			issue.w.awaitEdit()
			issue.w.stop()
			issue.w.loseFolders()
			issue.w.start()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: quick, stopClock: true})
			w.on(implement, c.first, edits("rm -rf many; "+goodWork))
			c.then(w.labelledIssue())
			w.settle()
			w.expectHalfWasKept()
		})
	}
}

func TestAnAgentsEditsOutliveAKilledServer(t *testing.T) {
	w := newStoppedWorld(t, setting{settings: quick})
	w.on(implement, part{modelsim.Shell(halfDone), modelsim.Hang()}, edits(goodWork))
	first := w.serve()
	issue := w.labelledIssue()
	w.awaitEdit()
	w.check(first.Process.Kill())
	_ = first.Wait() // it was killed

	w.serve()
	issue.awaitStatus("Colony opened")
	w.expectHalfWasKept()
	w.expectText("the attempts that took any time", fmt.Sprint(w.statistics().Phases), "{implement 2}")
}

func TestEditsThatTheNextAgentUndoesDoNotComeBack(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.on(implement, edits(addTest+"; "+badCode))
	w.on(fix, edits(halfDone+"; kill -9 $PPID"), edits("rm half.txt"), edits(goodCode))
	issue := w.build()
	issue.expectComment("the last fix changed nothing")
	issue.say("/colony retry")
	w.expectChanged(w.expectPull(), "greet.sh", "tests/name.sh")
}

// closedBeforeDelivery builds an issue that is closed during the decision, unheard, and opens it again.
func (w *world) closedBeforeDelivery() *thread {
	issue := w.openIssue()
	w.meanwhile(func() {
		lose := w.hub.HoldDeliveries()
		issue.Close(maintainer)
		lose()
	})
	issue.Label(maintainer, "colony")
	w.settle()
	issue.expectStatus("cancelled", "/colony retry")
	issue.Reopen(maintainer)
	return issue
}

func TestRetryCarriesOnWithACancelledRunsWork(t *testing.T) {
	w := newWorld(t, setting{})
	w.closedBeforeDelivery().say("/colony retry")
	if w.expectPull("run 1").Draft {
		t.Error("it is a draft")
	}
	w.expectCalls(plan, implement, review, decide)
}

func TestRetryStartsAfreshOnceTheTaskHasChanged(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	issue := w.closedBeforeDelivery()
	issue.Edit(maintainer, "Greet by name", "`greet.sh` should say bonjour.")
	issue.say("/colony deliver")
	issue.expectComment("has been edited", "/colony build")
	issue.say("/colony retry")
	w.expectPull("run 2")
	w.expectText("the prompt", w.callsOf(implement)[1].prompt, "bonjour")
}

func TestWorkCanBeDeliveredAfterTheLabelIsRemoved(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.on(decide, hangs())
	issue := w.labelledIssue()
	w.awaitCall(decide, 1)
	issue.Unlabel(maintainer, "colony")
	w.settle()
	issue.expectStatus("The label was removed.", "/colony deliver")

	issue.say("/colony deliver")
	w.expectPull("A maintainer asked for the work as it stood")
	w.expectCalls(implement, decide)
}

func TestRetryCarriesOnWithACancelledRunOnAPullRequestUntilItMoves(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	pull := w.theirPull(githubsim.PullOptions{})
	w.on(fix, edits("date +%N >>README.md"))
	w.on(decide, hangs(), says(goAhead), hangs(), says(goAhead))
	cancelled := func(decision int) {
		pull.Comment(maintainer, "/colony revise Say more.")
		w.awaitCall(decide, decision)
		pull.say("/colony cancel")
	}

	cancelled(1)
	pull.say("/colony retry")
	pull.expectStatus("Colony pushed")
	w.expectNewCalls(fix, decide, decide)

	cancelled(3)
	must(w.repo.PushToPull(contributor, pull.Number, "Rework it", githubsim.Files{"notes.md": "x\n"}))
	pull.say("/colony retry")
	pull.expectStatus("Colony pushed")
	w.expectNewCalls(fix, decide, fix, decide)
}

func TestIgnoredFilesOfAnUnfinishedCallAreNamed(t *testing.T) {
	w := newWorld(t, setting{settings: quick, files: githubsim.Files{".gitignore": "*.log\n"}})
	w.on(implement, runs("echo x >tests/sample.log", answer{Status: "question", Summary: "Which?"}), edits(goodWork))
	issue := w.build()
	issue.expectComment("Which?")
	issue.say("/colony answer Any.")
	w.expectText("the next prompt", w.callsOf(implement)[1].prompt, "tests/sample.log")
	w.expectPull("`tests/sample.log`")
}

func TestARevisionThatTakesAStoppedOnesPlaceFindsItsEdits(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	pull := w.ownPull()
	w.on(fix, runs(halfDone, answer{Status: "question", Summary: "Which?"}), edits("echo Usage >README.md"))
	pull.review(maintainer, "REQUEST_CHANGES", "First thing.")
	pull.expectComment("Which?")
	pull.review(maintainer, "REQUEST_CHANGES", "Second thing.")
	w.expectChanged(pull.now(), "README.md", "greet.sh", "half.txt", "tests/name.sh")
}
