package stories

import (
	"testing"
)

func TestPauseStopsTheAgentAndResumeCarriesOn(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(implement, hangs(), edits(addTest+"; "+goodCode))
	issue := w.labelledIssue()
	w.awaitCall(implement, 1)
	issue.awaitStatus("Task 1 of 1: Add the name to the greeting")
	issue.expectStatus("Colony is working: implement", "| plan | 1 task |")
	w.await("the label", func() bool { return len(issue.Labels()) == 2 })
	issue.expectLabels("colony", "colony/working")

	issue.Comment(maintainer, "/colony status\n/colony build\n/colony pause")
	w.settle()
	issue.expectComment("Colony is working: implement", "It has spent $0.01 of $15.00")
	issue.expectComment("There already is a build run")
	issue.expectStatus("Colony is paused", "/colony resume")
	issue.expectLabels("colony", "colony/waiting")

	issue.say("/colony resume")
	issue.expectReaction("eyes")
	w.expectPull()
	w.expectCalls(plan, implement, implement, review, decide)
}

func TestARunIsCancelledAtOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		act  func(*thread)
		says string
	}{
		"by command":            {func(i *thread) { i.Comment(maintainer, "/colony cancel") }, "Cancelled by maintainer."},
		"by removing the label": {func(i *thread) { i.Unlabel(maintainer, "colony") }, "The label was removed."},
		"by closing the issue":  {func(i *thread) { i.Close("tidy[bot]") }, "The issue was closed."},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: quick, config: oneWorker})
			w.on(implement, hangs(), edits(addTest+"; "+goodCode))
			issue := w.labelledIssue()
			w.awaitCall(implement, 1)
			c.act(issue)
			w.settle()
			issue.expectStatus("cancelled", c.says, "/colony build")
			if labels := issue.Labels(); len(labels) > 1 || (len(labels) == 1 && labels[0] != "colony") {
				t.Errorf("the labels are %q", labels)
			}

			// The only worker is free again, so the agent that hung has been ended.
			w.build()
			w.expectPull("Closes #2")
		})
	}
}

func TestBuildAfterCancelStartsANewRun(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(plan, hangs(), says(oneTask))
	issue := w.labelledIssue()
	w.awaitCall(plan, 1)
	issue.say("/colony cancel")
	issue.say("/colony build")
	w.expectPull("run 2")
}

func TestEveryCommandGetsAnAnswer(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	issue := w.openIssue()

	issue.say("/colony help")
	issue.expectReaction("eyes")
	help := issue.expectComment()
	for _, syntax := range product.Commands {
		w.expectText("the help", help, "`"+syntax+"`")
	}

	issue.say("/colony biuld")
	issue.expectReaction("confused")
	issue.expectComment("/colony build")
	issue.say("/colony pause")
	issue.expectComment("This issue has no run")

	issue.say("/colony build")
	pull := w.expectPull()
	for _, line := range []string{"pause", "resume", "cancel", "deliver", "answer yes", "waive fine", "budget 20"} {
		issue.say("/colony " + line)
		issue.expectReaction("confused")
		issue.expectComment("The run is done")
	}

	conversation := w.watch(must(w.repo.Issue(pull.Number)))
	conversation.say("/colony build")
	conversation.expectComment("this is a pull request")
	issue.Close(maintainer)
	issue.say("/colony build")
	issue.expectComment("This is closed")
}

func TestADeletedStatusCommentComesBackAndAForgedOneIsIgnored(t *testing.T) {
	w := newWorld(t, setting{})
	w.on(plan, says(answer{Status: "question", Summary: "Why?"}), says(oneTask))
	issue := w.openIssue()
	issue.Comment(outsider, statusMarker+"\nAll is well.")
	issue.Label(maintainer, "colony")
	w.settle()
	issue.expectComment("Why?")
	must(issue.DeleteComment(issue.byColony(true)[0].ID))

	issue.say("/colony answer Because.")
	w.expectPull()
	issue.expectStatus("Colony opened")
	if forged := issue.Comments()[0]; forged.Edits != 0 {
		t.Errorf("Colony edited an outsider's comment: %s", forged.Body)
	}
}
