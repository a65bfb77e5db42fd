package stories

import (
	"encoding/json"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
)

// sayAtWrite comments just before or after GitHub applies one of Colony's writes,
// and holds the write until Colony has dealt with the comment.
func (t *thread) sayAtWrite(write string, afterApplying bool, comment string) {
	t.w.atWrite(write, afterApplying, func() { t.sayMidway(comment) })
}

// sayMidway comments, and waits only until Colony has dealt with that and with what it has passed on.
func (t *thread) sayMidway(comment string) {
	db := t.w.database()
	t.Comment(maintainer, comment)
	t.w.await("the command to be read", func() bool {
		var open int
		return db.QueryRow(`SELECT count(*) FROM inbox WHERE handled_ms IS NULL`).Scan(&open) == nil && open == 0
	})
}

func (w *world) atWrite(write string, afterApplying bool, do func()) {
	var said atomic.Bool
	say := sync.OnceFunc(do)
	w.hub.OnWrite(func(name string, after bool) bool {
		if name == write && after == afterApplying {
			say()
			said.Store(true)
		}
		return false
	})
	w.Cleanup(func() {
		if w.hub.OnWrite(nil); !said.Load() {
			w.Errorf("Colony never made the write %s", write)
		}
	})
}

// skipReplies is for a story whose point is the status.
func (t *thread) skipReplies() { t.read = len(t.byColony(false)) }

func (w *world) tracks(pull githubsim.PullRequest) bool {
	var n int
	w.check(w.database().QueryRow(`SELECT count(*) FROM pull WHERE number = $1 AND followed`, pull.Number).Scan(&n))
	return n == 1
}

// atEachWrite runs a story for each command, before and after each of some writes.
func atEachWrite(t *testing.T, writes []string, story func(t *testing.T, command, write string, after bool)) {
	t.Parallel()
	for _, command := range []string{"cancel", "pause"} {
		for _, write := range writes {
			for when, after := range map[string]bool{"before": false, "after": true} {
				t.Run(fmt.Sprint(command, " ", when, " ", strings.ReplaceAll(write, "/", " ")), func(t *testing.T) {
					story(t, command, write, after)
				})
			}
		}
	}
}

var carryOn = map[string]string{"cancel": "/colony retry", "pause": "/colony resume"}

func TestABuildThatIsStoppedAtAnyWriteTellsWhatHappened(t *testing.T) {
	writes := []string{githubsim.GitPush, "pulls/create", "issues/add-assignees", "pulls/create-review", "checks/create"}
	atEachWrite(t, writes, func(t *testing.T, command, write string, after bool) {
		w := newWorld(t, setting{settings: quick})
		issue := w.openIssue()
		issue.sayAtWrite(write, after, "/colony "+command)
		issue.Label(maintainer, "colony")
		w.settle()
		issue.expectComment("is writing to GitHub")

		if write == githubsim.GitPush {
			issue.expectStatus("by maintainer", "The branch `colony/1-greet-by-name` was pushed, and has no pull request.")
			if pulls := w.repo.PullRequests(); len(pulls) > 0 {
				t.Fatalf("it opened %+v", pulls)
			}
			issue.say(carryOn[command])
		} else {
			issue.expectStatus("too late to " + command)
		}
		issue.expectStatus("Colony opened #2")
		if pull := w.expectPull(); !w.tracks(pull) || len(w.repo.Pushes()) != 1 {
			t.Errorf("it is tracked: %t; the pushes are %+v", w.tracks(pull), w.repo.Pushes())
		}
		w.expectCalls(implement, decide)
	})
}

func TestARevisionThatIsStoppedAtAnyWriteTellsWhatHappened(t *testing.T) {
	atEachWrite(t, []string{githubsim.GitPush, "checks/create"},
		func(t *testing.T, command, write string, after bool) {
			w := newWorld(t, setting{settings: quick})
			pull := w.theirPull(githubsim.PullOptions{})
			pull.review(maintainer, "COMMENT", "", githubsim.ReviewComment{Path: "greet.sh", Line: 1, Body: "Document it."})
			w.on(fix, edits("echo Usage >README.md"))
			pull.sayAtWrite(write, after, "/colony "+command)
			pull.say("/colony revise Say more.")

			pull.skipReplies()
			pull.expectStatus("Colony pushed", "too late to "+command)
			w.checkOn(pull.now())
			w.expectText("the reply", w.repo.Threads(pull.Number)[0].Comments[1].Body, pull.now().HeadSHA)
		})
}

func TestASignedPushThatIsStoppedAtAnyWriteTellsWhatHappened(t *testing.T) {
	atEachWrite(t, []string{"git/create-tree", "git/update-ref"}, func(t *testing.T, command, write string, after bool) {
		w := newWorld(t, setting{settings: quick})
		w.repo.SetRules("main", githubsim.Rules{Signatures: true, Classic: true})
		pull := w.theirPull(githubsim.PullOptions{})
		start := pull.now().HeadSHA
		w.on(fix, edits("echo Usage >README.md"))
		pull.sayAtWrite(write, after, "/colony "+command)
		pull.say("/colony revise Say more.")

		pull.skipReplies()
		moves := write == "git/update-ref"
		moved := pull.now().HeadSHA != start
		if moved != moves || strings.Contains(pull.status(), "too late to "+command) != moves {
			t.Errorf("the branch has moved: %t; the status is:\n%s", moved, pull.status())
		}
	})
}

func TestAReviewThatIsStoppedAtAnyWriteTellsWhatHappened(t *testing.T) {
	atEachWrite(t, []string{"pulls/create-review", "checks/create"},
		func(t *testing.T, command, write string, after bool) {
			w := newWorld(t, setting{})
			pull := w.theirPull(githubsim.PullOptions{})
			pull.sayAtWrite(write, after, "/colony "+command)
			pull.say("/colony review")
			pull.skipReplies()
			pull.expectStatus("Colony reviewed", "too late to "+command)
			w.checkOn(pull.now())
		})
}

func TestARerunOfCIThatIsStoppedTooLateSaysSo(t *testing.T) {
	atEachWrite(t, []string{"actions/re-run-workflow-failed-jobs"}, func(t *testing.T, command, write string, after bool) {
		w := newWorld(t, setting{settings: quick})
		w.enableCI(onBranches("test", "exit 1"))
		pull := w.ownPull()
		w.on(diagnose, says(answer{Cause: "flaky", Summary: "A timing test."}))
		pull.sayAtWrite(write, after, "/colony "+command)
		w.runCI()
		pull.skipReplies()
		pull.expectStatus("Colony is running CI again", "too late to "+command)
	})
}

func TestAPullRequestThatIsStoppedAsItJoinsTheMergeQueueLeavesIt(t *testing.T) {
	atEachWrite(t, []string{githubsim.GraphQLPrefix + "Enqueue"}, func(t *testing.T, command, write string, after bool) {
		w := newWorld(t, setting{settings: quick})
		w.repo.SetRules("main", githubsim.Rules{MergeQueue: true, Classic: true})
		pull := w.ownPull()
		pull.sayAtWrite(write, after, "/colony "+command)
		pull.say("/colony merge")
		pull.skipReplies()
		pull.expectStatus("too late to " + command)
		if pull.now().Queued {
			t.Error("it is in the queue")
		}
	})
}

func TestAMergeThatIsStoppedTooLateSaysThatItMerged(t *testing.T) {
	atEachWrite(t, []string{"pulls/merge"}, func(t *testing.T, command, write string, after bool) {
		w := newWorld(t, setting{settings: quick})
		pull := w.theirPull(githubsim.PullOptions{})
		pull.sayAtWrite(write, after, "/colony "+command)
		pull.say("/colony merge")
		pull.skipReplies()
		pull.expectMerged(true)
		pull.expectStatus("Colony merged", "too late to "+command)
	})
}

func TestAMergeThatIsCancelledBetweenTriesIsNotMade(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	pull := w.theirPull(githubsim.PullOptions{})
	restore := w.hub.Inject(githubsim.Fault{Path: "/merge$", Status: 502})
	pull.Comment(maintainer, "/colony merge")
	w.await("a try", func() bool {
		return w.requests("pulls/merge") > 0 || strings.Contains(w.log.String(), "merge failed")
	})
	pull.say("/colony cancel")
	restore()
	pull.skipReplies()
	pull.expectMerged(false)
	pull.expectStatus("cancelled")
}

func TestAPullRequestThatWasOpenedByAStoppedRunIsTrackedOnceThatEnds(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.hub.Inject(githubsim.Fault{Method: "POST", Path: "/check-runs$", Status: 403})
	issue := w.build()
	issue.expectComment("The deliver phase failed 5 times")
	issue.Unlabel(maintainer, "colony")
	w.settle()

	w.pullsSeen++
	issue.expectStatus("Colony opened #2")
	if !w.tracks(w.repo.PullRequests()[0]) {
		t.Error("it is not tracked")
	}
}

func TestACancelAfterDeliveryLeavesTheRunAsDone(t *testing.T) {
	w := newWorld(t, setting{settings: straightToWork, everyPhase: true})
	w.on(review, objects(finding{"greet.sh", 1, "blocker", "It is rude."}), says(approval))
	w.on(learn, hangs())
	issue := w.labelledIssue()
	w.awaitCall(learn, 1)
	issue.say("/colony cancel")
	w.expectPull()
	issue.expectStatus("Colony opened #2", "too late to cancel")
}

type statistics struct {
	Failed, Cancelled int
	Failures          []struct{ Phase, Cause string }
	Phases            []struct {
		Phase    string
		Attempts int
	}
}

func (w *world) statistics() (s statistics) {
	w.Helper()
	w.check(json.Unmarshal(must(w.command("stats", "--json").Output()), &s))
	return s
}

func TestAFailedRunStaysAFailureWhenItsIssueIsClosed(t *testing.T) {
	w := newWorld(t, setting{settings: quick + "max_fix_iterations: 0"})
	w.on(implement, edits(addTest+"; "+badCode))
	issue := w.build()
	issue.expectComment("could not get the gates to pass")
	issue.Close(maintainer)
	w.settle()

	issue.expectStatus("could not get the gates to pass", "The issue was closed.")
	if s := w.statistics(); s.Failed != 1 || s.Cancelled != 0 || fmt.Sprint(s.Failures) != "[{verify red-gates}]" {
		t.Errorf("the statistics are %+v", s)
	}
}

func TestAnInterruptedPhaseKeepsItsWorkingTime(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.on(implement, hangs())
	issue := w.labelledIssue()
	w.awaitCall(implement, 1)
	issue.say("/colony pause")
	issue.Comment(maintainer, "/colony resume")
	w.awaitCall(implement, 2)
	w.stop()
	w.start()
	w.awaitCall(implement, 3)
	issue.say("/colony cancel")
	w.stop()

	if phases := fmt.Sprint(w.statistics().Phases); phases != "[{prepare 1} {implement 3}]" {
		t.Errorf("the attempts that took any time are %s", phases)
	}
}

func TestAPullRequestThatWasStoppedTooLateIsNotMerged(t *testing.T) {
	t.Parallel()
	for command := range carryOn {
		t.Run(command, func(t *testing.T) {
			w := newWorld(t, setting{settings: straightToWork + "merge: {auto: true}", everyPhase: true})
			// So there is a lesson to note.
			w.on(review, objects(finding{"greet.sh", 1, "blocker", "It is rude."}), says(approval))
			issue := w.openIssue()
			issue.sayAtWrite("pulls/create", true, "/colony "+command)
			issue.Label(maintainer, "colony")
			w.settle()
			issue.skipReplies()

			pull := w.conversation(w.expectPull())
			pull.expectMerged(false)
			pull.expectComment("was asked to "+command, "`/colony resume` releases it")
			pull.say("/colony resume")
			pull.expectMerged(true)
		})
	}
}

func TestACancelOnAPullRequestThatIsStillBeingDeliveredHoldsIt(t *testing.T) {
	w := newWorld(t, setting{settings: autoMerge})
	w.atWrite("checks/create", false, func() { w.conversation(w.repo.PullRequests()[0]).sayMidway("/colony cancel") })
	w.build()

	w.expectPull()
	pull := pullThread{w.threads[1]}
	pull.expectComment("asked Colony not to merge this")
	pull.skipReplies()
	pull.expectMerged(false)
	pull.say("/colony resume")
	pull.expectMerged(true)
}

// judgingForMerge has a run judge a person's push to Colony's pull request, and hang there.
func (w *world) judgingForMerge(command string) pullThread {
	w.enableCI(testJob)
	pull := w.ownPull()
	w.on(decide, hangs(), hangs(), says(goAhead))
	must(w.repo.PushToPull(maintainer, pull.Number, "More", githubsim.Files{"notes.md": "x\n"}))
	w.settle()
	if w.check(w.repo.RunCI()); command != "" {
		w.hub.Advance(time.Second)
		pull.Comment(maintainer, command)
	}
	w.awaitCall(decide, 2)
	return pull
}

func TestACancelOnTheIssueEndsAMergeThatIsUnderWay(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	pull := w.judgingForMerge("/colony merge")
	w.threads[0].sayMidway("/colony cancel")
	w.await("the answer", func() bool { return len(w.threads[0].byColony(false)) > 0 })
	w.threads[0].expectComment("will not merge #2")
	pull.awaitStatus("cancelled")
	pull.expectMerged(false)
}

func TestARestoreHoldsAMergeThatWasUnderWay(t *testing.T) {
	w := newWorld(t, setting{settings: autoMerge})
	pull := w.judgingForMerge("")
	w.backUp()()
	pull.skipReplies()
	pull.expectMerged(false)
	pull.expectStatus("database was restored")
}

func TestAnEpicThatIsStoppedWhileFilingKnowsItsSubIssues(t *testing.T) {
	atEachWrite(t, []string{"issues/create", "issues/add-blocked-by-dependency", "issues/add-sub-issue"},
		func(t *testing.T, command, write string, after bool) {
			w := newWorld(t, setting{settings: quick + "auto_approve: true"})
			const body = "## Requirements\n- Greet.\n\n## Acceptance Criteria\n- It greets.\n"
			w.on(split, says(answer{
				Status: "done", Summary: "In two.",
				Issues: []subIssue{{Title: "One", Body: body}, {Title: "Two", Body: body, DependsOn: []int{1}}},
			}))
			epic := w.openIssue()
			epic.sayAtWrite(write, after, "/colony "+command)
			epic.say("/colony split")

			epic.skipReplies()
			state := map[string]string{"cancel": "cancelled", "pause": "paused"}[command]
			epic.expectStatus("by maintainer", "| #2 One | "+state, "| #3 Two | "+state)
			w.expectCalls(split, checkPlan)
		})
}
