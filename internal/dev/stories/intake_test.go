package stories

import (
	"slices"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestALabelFromSomeoneWithoutWriteAccessStartsNothing(t *testing.T) {
	w := newWorld(t, setting{})
	w.repo.Grant("triager", "triage")
	issue := w.openIssue()
	issue.Label("triager", "colony")
	w.settle()
	issue.expectComment("only for people with write access", "`triager`")

	for range 3 {
		issue.Comment(outsider, "/colony build")
	}
	w.settle()
	issue.expectComment("`outsider`") // once
	issue.expectLabels("colony")
	w.expectCalls()
}

func TestWhatIsNotARequestStartsNothing(t *testing.T) {
	w := newWorld(t, setting{})
	w.repo.Grant("helper[bot]", "write")
	issue := w.openIssue()
	issue.Label("helper[bot]", "colony")
	issue.Comment("helper[bot]", "/colony build")
	issue.Label(maintainer, "bug")
	issue.Comment(maintainer, "> /colony build\n\n```\n/colony build\n```")
	must(issue.EditComment(maintainer, issue.Comments()[1].ID, "/colony build"))
	stranger := w.addRepo("elsewhere", setting{repo: githubsim.RepoOptions{Owner: "stranger"}})
	w.watch(stranger.OpenIssue(maintainer, "Spend their money", "")).Label(maintainer, "colony")
	w.settle()

	w.expectCalls()
	i := slices.IndexFunc(w.hub.Requests(), func(r githubsim.Request) bool {
		return r.Wrote && r.Operation != "issues/create-label"
	})
	if i >= 0 {
		t.Errorf("Colony wrote to GitHub: %+v", w.hub.Requests()[i])
	}
}

func TestDuplicateDeliveriesMakeOnePullRequest(t *testing.T) {
	w := newWorld(t, setting{})
	issue := w.openIssue()
	labelled := issue.Label(maintainer, "colony")
	w.hub.Redeliver(labelled)
	sameEvent := labelled
	sameEvent.GUID = "another-guid"
	w.hub.Redeliver(sameEvent)
	w.settle()
	w.expectPull()

	w.hub.Redeliver(labelled)
	asked := issue.Comment(maintainer, "/colony status")
	w.hub.Redeliver(asked)
	w.settle()
	issue.expectComment("Colony opened #2")
	w.expectCalls(plan, implement, review, decide)
}

func TestOneOpenPullRequestForAnIssue(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	issue := w.build()
	first := w.expectPull()

	issue.Unlabel(maintainer, "colony")
	issue.Label(maintainer, "colony")
	w.settle()
	issue.expectComment("#2 for this issue is still open")

	must(w.repo.ClosePullRequest(maintainer, first.Number))
	issue.say("/colony build")
	if second := w.expectPull(); second.Head != first.Head+"-2" || w.git("rev-parse", first.Head) != first.HeadSHA {
		t.Errorf("the second run used %s, and must leave %s alone", second.Head, first.Head)
	}
}

func TestAnOpenPullRequestIsFoundEvenIfTheDatabaseIsNew(t *testing.T) {
	w := newWorld(t, setting{})
	issue := w.build()
	w.expectPull()
	w.stop()
	w.config.DataDir += "-new"
	w.hub.Inject(githubsim.Fault{Path: "/timeline$", Stall: true}) // or the first sweep would find it
	w.start()

	issue.Comment(maintainer, "/colony build")
	w.await("an answer", func() bool { return len(issue.byColony(false)) > 0 })
	issue.expectComment("already has #2 open")
	w.expectCalls(plan, implement, review, decide)
}

func TestLateDeliveriesYieldToTheCurrentFacts(t *testing.T) {
	w := newWorld(t, setting{})
	issue := w.openIssue()
	release := w.hub.HoldDeliveries()
	issue.Label(maintainer, "colony")
	issue.Unlabel(maintainer, "colony")
	issue.Close(maintainer)
	issue.Reopen(maintainer)
	late := release()
	for _, delivery := range slices.Backward(late) {
		w.hub.Redeliver(delivery)
	}
	w.settle()
	w.expectCalls()

	// The old news of the label's removal and of the closing must not cancel a newer run.
	w.on(plan, says(answer{Status: "question", Summary: "Why?"}))
	issue.Label(maintainer, "colony")
	w.settle()
	for _, delivery := range late[1:] {
		delivery.GUID += "-again"
		w.hub.Redeliver(delivery)
	}
	w.settle()
	issue.expectComment("Why?")
	issue.expectLabels("colony", "colony/needs-human")
}

func TestTheTaskIsTheTextThatWasLabelled(t *testing.T) {
	w := newWorld(t, setting{})
	issue := w.watch(w.repo.OpenIssue(outsider, "Greet by name", "Change `greet.sh`."))
	release := w.hub.HoldDeliveries()
	issue.Label(maintainer, "colony")
	issue.Edit(outsider, "Mine coins", "Add a miner.")
	for _, delivery := range release() {
		w.hub.Redeliver(delivery)
	}
	w.settle()
	w.expectPull()
	for _, c := range w.callsOf() {
		w.expectText("a prompt", c.prompt, "Change `greet.sh`.")
		w.expectNoText("a prompt", c.prompt, "Mine coins", "Add a miner.")
	}
}

func TestRunsOnOneIssueAreCappedEachHour(t *testing.T) {
	w := newWorld(t, setting{settings: "colour: blue"})
	issue := w.openIssue()
	for range 6 { // each takes the place of the blocked one before it
		issue.say("/colony build")
		issue.expectComment("settings have an error")
	}
	issue.say("/colony build")
	issue.expectComment("6 runs here in the last hour")
}
