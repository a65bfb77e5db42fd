package stories

import (
	"slices"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
)

var reviewing = setting{settings: byDefault + "review: {auto: true}\n", everyPhase: true}

func (p pullThread) awaitCheck() {
	p.w.Helper()
	p.w.await("a check run", func() bool {
		onHead := func(c githubsim.CheckRun) bool { return c.HeadSHA == p.now().HeadSHA }
		return slices.ContainsFunc(p.w.repo.CheckRuns(), onHead)
	})
	p.w.settle()
}

func (p pullThread) push(files githubsim.Files) {
	p.w.hub.Advance(2 * time.Second)
	must(p.w.repo.PushToPull(contributor, p.Number, "More", files))
}

func TestEveryPullRequestIsReviewedInSilenceUnlessThereIsSomethingToSay(t *testing.T) {
	s := reviewing
	s.config = func(c *Config) { c.Backoff = 100 * time.Millisecond }
	eitherWay(t, s, func(w *world) {
		w.repo.Grant(contributor, "write")
		pull := w.theirPull(githubsim.PullOptions{})
		pull.awaitCheck()
		w.expectNewCalls(review)
		if pull.expectLabels(); len(pull.Comments())+len(pull.colonyReviews()) > 0 {
			w.Errorf("Colony said %+v and %+v", pull.Comments(), pull.colonyReviews())
		}

		w.on(review, objects(finding{"notes.txt", 1, "blocker", "This is wrong."}))
		pull.push(githubsim.Files{"notes.txt": "one\n"})
		pull.push(githubsim.Files{"notes.txt": "two\n"})
		head := pull.now().HeadSHA
		pull.awaitCheck()
		w.expectNewCalls(review)
		w.expectText("the prompt", w.lastPrompt(review), "What has changed since the last round", "+two")
		if len(pull.colonyReviews()) != 1 || pull.now().HeadSHA != head || len(pull.Comments()) > 0 {
			w.Errorf("the pull request is %+v, with %+v", pull.now(), pull.Comments())
		}
	})
}

func TestDraftsBotsForksAndOutsidersAreNotReviewedUnasked(t *testing.T) {
	eitherWay(t, reviewing, func(w *world) {
		w.repo.Grant(contributor, "write")
		open := func(login string, options githubsim.PullOptions) pullThread {
			options.Title, options.Files = "Greet", githubsim.Files{"greet.sh": "echo Hello there\n"}
			w.pullsSeen++
			return w.conversation(must(w.repo.OpenPullRequest(login, options)))
		}
		draft := open(contributor, githubsim.PullOptions{Draft: true})
		fork := open(contributor, githubsim.PullOptions{Fork: true})
		open("renovate[bot]", githubsim.PullOptions{})
		open(outsider, githubsim.PullOptions{})
		w.settle()
		w.expectNewCalls()

		w.hub.Advance(2 * time.Second)
		must(w.repo.MarkReady(contributor, draft.Number))
		draft.awaitCheck()
		fork.say("@colony review")
		w.expectNewCalls(review, review)
	})
}

func TestWhatPeopleMakeOfFindingsBecomesLessonsAndAFigure(t *testing.T) {
	eitherWay(t, reviewing, func(w *world) {
		w.repo.Grant(contributor, "write")
		w.on(review, says(answer{Verdict: "approve", Summary: "Fine.", Findings: []finding{
			{"notes.txt", 1, "suggestion", "Amounts need a unit."}, {"notes.txt", 2, "suggestion", "Prefer British spelling."},
			{"notes.txt", 3, "suggestion", "Sort these lines."}, {"notes.txt", 4, "suggestion", "End with a rhyme."},
		}}), says(approval))
		pull := w.theirPull(githubsim.PullOptions{Files: githubsim.Files{"notes.txt": "a\nb\nc\nd\n"}})
		pull.awaitCheck()
		pull.push(githubsim.Files{"notes.txt": "a cents\nb\nc\nd\n"})
		pull.awaitCheck()
		threads := pull.threads()
		must(w.repo.ResolveThread(contributor, pull.Number, threads[0].ID))
		must(w.repo.ResolveThread(contributor, pull.Number, threads[1].ID))
		w.check(w.repo.VoteDown(maintainer, pull.Number, threads[2].ID))
		w.check(w.repo.VoteDown(outsider, pull.Number, threads[3].ID))
		must(w.repo.MergePullRequest(maintainer, pull.Number))
		w.settle()

		pull.say("/colony lessons")
		w.expectNoText("the lessons", pull.expectComment("Found in review, and fixed: Amounts need a unit.",
			"Not wanted in review: Prefer British", "Not wanted in review: Sort"), "rhyme")
		w.expectText("the statistics", w.printed(w.command("stats"), 0), "Findings acted on, of 4 ever", "25%")
	})
}
