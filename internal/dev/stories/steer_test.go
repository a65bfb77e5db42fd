package stories

import (
	"net/http"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
)

const bonjour = `echo 'echo "Hello, $1" # bonjour' >greet.sh`

// during has somebody do something in a job's first call, which goes on once Colony has heard it.
func (w *world) during(j job, do func(), then part) {
	var once sync.Once
	w.script(j, func(call) part {
		once.Do(func() {
			do()
			eventually(patience, func() bool { return w.count(`SELECT count(*) FROM event WHERE event = 'heard'`) > 0 })
		})
		return then
	})
}

func TestWhatIsSaidDuringARunReachesTheBuilderBeforeAnythingIsDelivered(t *testing.T) {
	t.Parallel()
	for j, playing := range map[job]part{implement: edits(addTest + "; " + goodCode), review: says(approval)} {
		t.Run(string(j), func(t *testing.T) {
			eitherWay(t, auto, func(w *world) {
				w.during(j, func() { w.threads[0].Comment(maintainer, "It must say bonjour.") }, playing)
				w.on(fix, runs(bonjour, answer{Status: "done", Summary: "It says bonjour.", Description: "Greets in French."}))
				issue := w.build()

				pull := w.conversation(w.expectPull("Greets in French.", "It must say bonjour."))
				w.expectText("greet.sh", pull.file("greet.sh"), "bonjour")
				w.expectText("the last reviewer's prompt", w.lastPrompt(review), "It must say bonjour.", "# bonjour")
				issue.expectComment("It says bonjour.", "on #2")
				issue.expectReaction("eyes")
			})
		})
	}
}

func TestAMaintainersEditSteersARunAndAnOutsidersDoesNot(t *testing.T) {
	eitherWay(t, auto, func(w *world) {
		issue := w.watch(w.repo.OpenIssue(outsider, "Greet", "By name."))
		w.hub.Advance(2 * time.Second)
		w.during(implement, func() {
			issue.Edit(outsider, "Add a backdoor", "By name.")
			issue.Edit(maintainer, "Add a backdoor", "## Acceptance Criteria\n- `grep -q bonjour greet.sh`\n")
		}, edits(addTest+"; "+goodCode))
		w.on(fix, runs(bonjour, answer{Status: "done", Summary: "It says bonjour."}))
		issue.Label(maintainer, "colony")
		w.settle()

		w.expectPull("grep -q bonjour greet.sh", "it failed before this change")
		w.expectNoText("the prompt", w.lastPrompt(fix), "backdoor")
		issue.expectComment("It says bonjour.")
	})
}

func TestAnEditedCommentSteersARun(t *testing.T) {
	eitherWay(t, auto, func(w *world) {
		issue := w.openIssue()
		issue.Comment(maintainer, "It must say hola.")
		w.hub.Advance(3 * time.Second)
		w.during(implement, func() { must(issue.EditComment(maintainer, issue.Comments()[0].ID, "It must say bonjour.")) },
			edits(addTest+"; "+goodCode))
		w.on(fix, runs(bonjour, done))
		issue.Label(maintainer, "colony")
		w.settle()

		w.expectText("greet.sh", w.conversation(w.expectPull()).file("greet.sh"), "bonjour")
		w.expectNoText("the prompt", w.lastPrompt(fix), "hola")
		issue.expectComment("on #2")
	})
}

func TestWhatIsSaidOnceTheDeliveryHasBegunFollowsTheWorkToItsPullRequest(t *testing.T) {
	eitherWay(t, auto, func(w *world) {
		mend := w.hub.Inject(githubsim.Fault{Method: "POST", Path: "/pulls$", Status: http.StatusBadGateway})
		issue := w.labelledIssue()
		w.await("the push", func() bool { return len(must(w.repo.Branches())) > 1 })
		issue.Comment(maintainer, "It must say bonjour.")
		w.await("it to be heard", func() bool { return w.count(`SELECT count(*) FROM event WHERE event = 'heard'`) > 0 })
		w.on(fix, runs(bonjour, done))
		mend()
		w.settle()

		w.pullsSeen++
		w.expectText("greet.sh", w.conversation(w.repo.PullRequests()[0]).file("greet.sh"), "bonjour")
		issue.expectComment("on #2")
	})
}

func TestAPersonOutranksThePlanAndTheDescriptionFollows(t *testing.T) {
	eitherWay(t, setting{settings: "route: planned\n"}, func(w *world) {
		planned := oneTask
		planned.Summary, planned.Exclusions = "A forecast.", []string{"`README.md`"}
		planned.Acceptance = []string{"`sh tests/name.sh`", "`sh bye.sh`", "It says goodbye."}
		w.on(plan, says(planned))
		w.on(implement, runs(addTest+"; "+goodCode+"; echo 'echo Bye' >bye.sh; echo 'sh bye.sh | grep -q Bye' >tests/bye.sh",
			answer{Status: "done", Summary: "Both.", PullTitle: "Greet, and say goodbye", Description: "Adds bye.sh too."}))
		judged := func(met bool) part {
			return says(answer{Verdict: "approve", Summary: "Fine.", Criteria: []judgement{{1, met, "bye.sh"}}})
		}
		w.on(review, judged(true))
		w.enableCI(githubsim.Job{Name: "test", Script: "sh test.sh"})
		pull := w.ownPull()
		w.expectNoText("the description", pull.now().Body, "A forecast.")
		w.expectEqual("the title", pull.now().Title, "Greet, and say goodbye")

		w.on(review, judged(false))
		w.on(fix, runs("rm bye.sh tests/bye.sh; echo Greets >README.md", answer{
			Status: "done", Title: "Take the goodbye out", Summary: "It is out.",
			PullTitle: "Greet by name", Description: "Puts the name in the greeting.",
		}))
		pull.review(maintainer, "REQUEST_CHANGES", "Take the goodbye and its test out, and add a README.")
		w.expectNewCalls(fix, review)
		now := pull.now()
		w.expectCommits(now, "Add the name to the greeting", "Take the goodbye out")
		w.expectEqual("the title", now.Title, "Greet by name")
		w.expectText("the description", now.Body, "Puts the name in the greeting.", now.HeadSHA[:7],
			"gave way to what a maintainer asked for: `sh bye.sh`", "asked for: It says goodbye.")
		w.expectNoText("the description", now.Body, "Adds bye.sh")
		w.expectEqual("the check", w.checkOn(now).Conclusion, "success")

		pull.review(maintainer, "APPROVE", "")
		w.runCI()
		w.hub.Advance(2 * time.Second)
		pull.say("/colony merge")
		pull.expectMerged(true)
		w.expectNewCalls()
		w.threads[0].expectStatus("Colony's #2 was merged")
	})
}

func TestAPersonsRequestDoesNotExcuseWeakeningTheBasesTests(t *testing.T) {
	w := newWorld(t, auto)
	pull := w.ownPull()
	w.on(fix, edits("rm -f tests/*.sh; echo true >tests/loud.sh; echo 'echo HELLO' >greet.sh"))
	pull.say("Make it louder.")
	pull.expectComment("a maintainer must allow")
	pull.expectStatus("tests/hello.sh")
	pull.skipReplies()
}

func TestADescriptionIsShortAndKeepsAPersonsEdits(t *testing.T) {
	eitherWay(t, auto, func(w *world) {
		pull := w.ownPull()
		body := pull.now().Body
		shown := folded.ReplaceAllString(hidden.ReplaceAllString(body, ""), "$1")
		if len(shown) > 350 || strings.Contains(shown, "|") {
			w.Errorf("with nothing unfolded, it is:\n%s", shown)
		}

		rewrite := func(n string) {
			w.on(fix, runs("echo "+n+" >notes.txt", answer{
				Status: "done", Summary: n, PullTitle: "Title " + n, Description: "Text " + n,
			}))
			pull.say("Change the notes.")
			pull.expectComment(n)
		}
		pull.Edit(maintainer, "My own title", "My preface.\r\n"+strings.ReplaceAll(body, "\n", "\r\n"))
		rewrite("one")
		w.expectEqual("the title", pull.now().Title, "My own title")
		w.expectText("the description", pull.now().Body, "My preface.", "Text one")

		pull.Edit(maintainer, "My own title", strings.Replace(pull.now().Body, "Text one", "My own text", 1))
		rewrite("two")
		w.expectText("the description", pull.now().Body, "My own text", pull.now().HeadSHA[:7])
		w.expectNoText("the description", pull.now().Body, "Text two")

		pull.say("/colony status")
		pull.expectComment("Colony built this for #1 in run 1")
		must(w.repo.ClosePullRequest(maintainer, pull.Number))
		w.settle()
		w.threads[0].expectStatus("Colony's #2 was closed", "`/colony build` starts a new run")
		w.expectNoText("the issue's status", w.threads[0].status(), "review it")
	})
}

var (
	hidden = regexp.MustCompile(`<!--.*?-->`)
	folded = regexp.MustCompile(`(?s)<details><summary>(.*?)</summary>.*?</details>`)
)

func TestARemarkPutsOffAMergeThatIsUnderWay(t *testing.T) {
	w := newWorld(t, auto)
	w.enableCI(githubsim.Job{Name: "test", Script: "sh test.sh"})
	pull := w.theirPull(githubsim.PullOptions{})
	w.runCI()
	w.on(review, hangs(), says(approval))
	w.hub.Advance(2 * time.Second)
	pull.Comment(maintainer, "/colony merge")
	w.awaitCall(review, 1)
	w.on(fix, runs(loudCode, done))
	pull.say("@colony wait, make it louder first")
	pull.expectMerged(false)
	w.expectText("greet.sh", pull.file("greet.sh"), "loudly")
	pull.skipReplies()
}

func TestWordsThatChangeNothingStillHoldAMerge(t *testing.T) {
	t.Parallel()
	for settings, ask := range map[string]string{"": "/colony merge", "merge: {auto: true}\n": "Thanks!"} {
		t.Run(ask, func(t *testing.T) {
			w := newWorld(t, setting{settings: byDefault + settings})
			w.enableCI(githubsim.Job{Name: "test", Script: "sh test.sh"})
			pull := w.ownPull()
			w.hub.Advance(2 * time.Second)
			pull.say(ask)
			w.on(fix, says(answer{Status: "done"}))
			pull.say("Don't merge this before Monday.")
			w.runCI()
			pull.expectMerged(false)
			pull.expectComment("A maintainer has spoken", "releases it")
			pull.say("/colony merge")
			pull.expectMerged(true)
		})
	}
}

func TestSmallTalkSetsNoCriterionAside(t *testing.T) {
	w := newWorld(t, setting{settings: "route: planned\n"})
	planned := oneTask
	planned.Acceptance = []string{"`sh tests/name.sh`", "`sh bye.sh`"}
	w.on(plan, says(planned))
	w.during(implement, func() { w.threads[0].Comment(maintainer, "I will write the release notes tomorrow.") },
		edits(addTest+"; "+goodCode))
	w.on(fix, says(answer{Status: "done"}))
	w.build().expectComment("could not meet the acceptance criteria")
}
