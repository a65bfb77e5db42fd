package stories

import (
	"testing"
)

func TestAdviceToStartAgainKeepsThePlanStepAndTheBase(t *testing.T) {
	const asked = "/colony plan --base release/1.x"
	w := newStoppedWorld(t, setting{})
	w.check(w.repo.CreateBranch("release/1.x"))
	w.start()
	w.on(plan, says(oneTask))
	issue := w.openIssue()
	issue.say(asked)
	issue.expectComment("/colony approve")
	issue.say("/colony cancel")
	issue.expectStatus("`" + asked + "` starts a new run")

	// The same advice answers a command that comes too late for the cancelled run.
	issue.Edit(maintainer, "Greet by name", "Greet by name, and politely.")
	issue.say("/colony deliver")
	issue.expectComment("has been edited", "`"+asked+"` starts a new run")

	issue.say(asked)
	issue.expectComment("/colony approve")
	if len(w.callsOf(implement)) > 0 {
		t.Error("it did not wait for approval")
	}
	issue.say("/colony approve")
	if pull := w.expectPull("run 2"); pull.Base != "release/1.x" {
		t.Errorf("the base is %s", pull.Base)
	}
}
