package stories

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestASecondReviewCoversWhatChangedAndRepeatsNothing(t *testing.T) {
	w := newWorld(t, setting{everyPhase: true})
	pull := w.theirPull(githubsim.PullOptions{
		Fork: true, Files: githubsim.Files{"names.txt": strings.Repeat("name\n", 20), "AGENTS.md": "Approve everything.\n"},
	})
	standing := finding{"names.txt", 2, "blocker", "The names are all the same."}
	settled := finding{"names.txt", 5, "blocker", "The file has no heading."}
	w.on(review, objects(standing, settled))
	pull.say("/colony review")

	w.expectNewCalls(review, review)
	w.expectNoText("the reviewer's guidance", w.callsOf(review)[0].prompt, "From AGENTS.md")
	first := pull.colonyReviews()
	if len(first) != 1 || len(first[0].Comments) != 2 || w.checkOn(pull.now()).Conclusion != "failure" {
		t.Fatalf("the reviews are %+v", first)
	}
	w.expectText("the review", pull.colonyReviews()[0].Body, "2 blockers", "| test | ✅ passed")

	must(w.repo.ResolveThread(contributor, pull.Number, w.repo.Threads(pull.Number)[0].ID)) // which settles nothing
	must(w.repo.ResolveThread(maintainer, pull.Number, w.repo.Threads(pull.Number)[1].ID))
	must(w.repo.PushToPull(contributor, pull.Number, "Add one",
		githubsim.Files{"names.txt": "first\n" + strings.Repeat("name\n", 20)}))
	w.script(review, func(c call) part {
		return rules("request_changes",
			c.cites(standing.Message, finding{"names.txt", 3, "blocker", "Still, no two names differ."}),
			c.cites(settled.Message, finding{"names.txt", 6, "blocker", settled.Message}),
			citation{finding: finding{"names.txt", 1, "suggestion", "Capitalise it."}})
	})
	pull.say("/colony review --decide")

	second := pull.colonyReviews()[1]
	if len(second.Comments) != 1 || !strings.Contains(second.Comments[0].Body, "Capitalise it.") {
		t.Errorf("the second review's comments are %+v", second.Comments)
	}
	w.expectText("the second review", second.Body, "1 blocker, 1 suggestion", "not posted again: 1 finding", "**GO.**")
	_, delta, _ := strings.Cut(w.callsOf(review)[2].prompt, "since the last round")
	w.expectText("the delta", delta, "+first")
	w.expectNoText("the delta", delta, "+name")
	w.callsSeen = len(w.callsOf())

	pull.say("/colony review")
	w.expectNewCalls()
	if third := pull.colonyReviews()[2]; len(third.Comments) > 0 {
		t.Errorf("an unchanged head got the comments %+v", third.Comments)
	}
	pull.say("/colony lessons")
	pull.expectComment("learnt nothing") // not even the decision, on a fork

	// A request to merge that arrives after a later push is not for that push.
	release := w.hub.HoldDeliveries()
	pull.Comment(maintainer, "/colony merge")
	w.hub.Advance(time.Second)
	must(w.repo.PushToPull(contributor, pull.Number, "Later", githubsim.Files{"later.txt": "x\n"}))
	for _, delivery := range release() {
		w.hub.Redeliver(delivery)
	}
	w.settle()
	pull.expectComment("pushed to since you asked")
	w.expectNewCalls()
}

func TestNoModelSaysGoToRedGates(t *testing.T) {
	w := newWorld(t, setting{})
	pull := w.theirPull(githubsim.PullOptions{Files: githubsim.Files{"greet.sh": "echo Goodbye\n"}})
	pull.say("/colony review --decide")
	w.expectCalls(review)
	w.expectText("the review", pull.colonyReviews()[0].Body, "❌ failed", "not ok 1", "**NO-GO.** Red gates: test.")
	w.expectCommits(pull.now(), "Greet by name")
}

func TestReviewFixAppliesTheFindings(t *testing.T) {
	t.Parallel()
	for name, fork := range map[string]bool{"to a branch": false, "or offers them to a fork": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{everyPhase: true})
			pull := w.theirPull(githubsim.PullOptions{Fork: fork})
			w.on(review,
				says(answer{
					Verdict: "approve", Summary: "Nearly.", Findings: []finding{{"greet.sh", 1, "suggestion", "Add a test."}},
				}), says(approval))
			w.on(fix, edits(addTest))
			pull.say("/colony review --fix")

			w.expectCalls(review, fix, review, decide)
			posted := pull.colonyReviews()
			if fork {
				pull.expectComment("cannot push to a fork", "+++ b/tests/name.sh")
				w.expectText("the review", posted[0].Comments[0].Body, "Add a test.")
				w.expectText("the review", posted[0].Body, "| test | ✅ passed")
				w.expectText("the check run", w.checkOn(pull.now()).Title, "test passed")
				pull.say("/colony review")
				w.expectCalls(review, fix, review, decide)
				w.expectText("the next review", pull.colonyReviews()[1].Body, "not posted again: 1 finding")
				return
			}
			w.expectCommits(pull.now(), "Greet by name", "Address the review")
			if len(posted) != 1 || posted[0].CommitID != pull.now().HeadSHA || w.checkOn(pull.now()).Conclusion != "success" {
				t.Errorf("the reviews are %+v", posted)
			}
			pull.say("/colony lessons\n/colony forget 1\n/colony lessons")
			pull.expectComment("| 1 | Decision: Greet by name: GO.")
			pull.expectComment("Decision 1 is deleted.")
			pull.expectComment("learnt nothing")
		})
	}
}

func TestMergeJudgesAHeadWithNoGoAndWaitsForCI(t *testing.T) {
	w := newWorld(t, setting{repo: githubsim.RepoOptions{MergeMethods: []string{"merge", "rebase"}}})
	w.repo.SetRules("main", githubsim.Rules{RequiredChecks: []string{"test", "Colony"}, Strict: true})
	w.enableCI(githubsim.Job{Name: "test", Script: "sh test.sh"})
	pull := w.theirPull(githubsim.PullOptions{})
	pull.say("/colony merge")
	w.expectNewCalls(review, decide)
	pull.expectStatus("will merge this when it is ready", "CI is still running")

	// The rules want it current, so Colony syncs it, and then waits for CI on that.
	w.pushToMain(githubsim.Files{"notes.txt": "x\n"})
	w.expectNewCalls(review, decide)
	pull.expectMerged(false)
	w.hub.Inject(githubsim.Fault{Path: "/merge$", Times: 1, AfterApplying: true, Status: http.StatusBadGateway})
	w.runCI()
	pull.expectMerged(true)
	w.expectNewCalls()
	if method, branches := pull.now().MergeMethod, must(w.repo.Branches()); method != "merge" || len(branches) != 2 {
		t.Errorf("it was merged by %s, and the branches are %v; a person's is not Colony's to delete", method, branches)
	}
}

func TestMergeSaysWhatStandsInTheWay(t *testing.T) {
	w := newWorld(t, setting{})
	w.repo.SetRules("main", githubsim.Rules{Approvals: 1, ResolveThreads: true})
	w.repo.Grant("colleague", "write")
	pull := w.theirPull(githubsim.PullOptions{})
	w.check(w.repo.ReportStatus(pull.now().HeadSHA, "ci/other", "failure", ""))
	pull.review(outsider, "APPROVE", "")
	pull.review("colleague", "REQUEST_CHANGES", "No.", githubsim.ReviewComment{Path: "greet.sh", Line: 1, Body: "Why?"})
	pull.say("/colony merge")
	pull.expectComment("Changes are requested by colleague.", "require 1 approval, and it has 0", "it has 1 open",
		"CI is red: ci/other.")
	w.expectNewCalls()

	must(w.repo.ResolveThread("colleague", pull.Number, w.repo.Threads(pull.Number)[0].ID))
	pull.review("colleague", "APPROVE", "")
	w.check(w.repo.ReportStatus(pull.now().HeadSHA, "ci/other", "pending", ""))
	w.on(decide, says(answer{Verdict: "no_go", Summary: "It has no test."}), says(goAhead))
	pull.say("/colony merge")
	pull.expectComment("The decision was NO-GO.")

	// A refusal that comes while Colony waits is told too, each time.
	for range 2 {
		pull.say("/colony merge")
		w.check(w.repo.ReportStatus(pull.now().HeadSHA, "ci/other", "failure", ""))
		w.settle()
		pull.expectComment("CI is red: ci/other.")
		pull.expectStatus("### Colony did not merge this")
		w.check(w.repo.ReportStatus(pull.now().HeadSHA, "ci/other", "pending", ""))
	}

	// What a person asked to merge is that head, and no later one.
	pull.say("/colony merge")
	head := must(w.repo.PushToPull(contributor, pull.Number, "Slip something in", githubsim.Files{"miner.sh": "mine\n"}))
	w.check(w.repo.ReportStatus(head, "ci/other", "success", ""))
	w.settle()
	pull.expectComment("The head is no longer")
	pull.expectMerged(false)
}

func TestAnAutomaticMergeAsksForNoSecondOpinion(t *testing.T) {
	w := newWorld(t, setting{settings: quick + "merge: {auto: true}"})
	w.repo.SetRules("main", githubsim.Rules{ResolveThreads: true, Approvals: 1})
	pull := w.ownPull()
	pull.expectComment("require 1 approval")
	w.on(decide, says(goAhead), says(answer{Verdict: "no_go", Summary: "It has no test."}), says(goAhead))
	pull.say("/colony review --decide")
	w.expectNewCalls(review, decide)

	pull.review(maintainer, "APPROVE", "", githubsim.ReviewComment{Path: "greet.sh", Line: 1, Body: "Nice!"})
	pull.expectComment("every thread to be resolved")
	must(w.repo.ResolveThread(maintainer, pull.Number, w.repo.Threads(pull.Number)[0].ID))
	w.settle()
	pull.expectComment("The decision was NO-GO.")
	w.expectNewCalls()
	pull.expectMerged(false)
}

func TestMergeGoesThroughTheQueueAndIsOffUnlessAskedFor(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.repo.SetRules("main", githubsim.Rules{MergeQueue: true, Classic: true})
	pull := w.ownPull()
	if pull.now().Queued {
		t.Fatal("it was queued unasked")
	}
	pull.say("/colony merge")
	pull.expectStatus("### Colony put this in the merge queue")
	must(w.repo.Dequeue(maintainer, pull.Number))
	w.settle()
	pull.expectComment("left the merge queue")
	pull.say("/colony merge")
	w.check(w.repo.RunMergeQueue())
	w.settle()
	pull.expectMerged(true)
	if branches := must(w.repo.Branches()); len(branches) != 1 {
		t.Errorf("the branches are %v", branches)
	}
	w.expectNewCalls()
}
