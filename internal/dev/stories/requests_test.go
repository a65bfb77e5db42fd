package stories

import (
	"fmt"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestARequestForChangesOutlastsWhatInterruptsItsQuestion(t *testing.T) {
	t.Parallel()
	for name, interrupt := range map[string]func(pullThread){
		"a second review": func(pull pullThread) { pull.review(maintainer, "REQUEST_CHANGES", "Also add a licence.") },
		"another command": func(pull pullThread) { pull.say("/colony review") },
		"a push": func(pull pullThread) {
			must(pull.w.repo.PushToPull(maintainer, pull.Number, "Add notes", githubsim.Files{"notes.txt": "x\n"}))
			pull.w.settle()
			pull.say("/colony answer In English.")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: quick})
			pull := w.ownPull()
			w.on(fix, says(answer{Status: "question", Summary: "In which language?"}), edits("echo Usage >README.md"))
			pull.review(maintainer, "REQUEST_CHANGES", "Write a README.")
			pull.expectComment("In which language?")
			interrupt(pull)
			calls := w.callsOf(fix)
			if len(calls) != 2 {
				t.Fatalf("there were %d calls to revise it, want 2", len(calls))
			}
			w.expectText("the prompt", calls[1].prompt, "Write a README.")
			w.expectText("the README", pull.file("README.md"), "Usage")
		})
	}
}

func TestThreadsBeyondWhatOneRunTakesGetAnother(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.on(implement, edits(goodCode+"; seq 60 >names.txt"))
	pull := w.ownPull()
	var remarks []githubsim.ReviewComment
	for i := range 52 {
		remarks = append(remarks, githubsim.ReviewComment{Path: "names.txt", Line: i + 1, Body: fmt.Sprint("Remark ", i+1)})
	}
	w.script(fix, func(c call) part { return edits(fmt.Sprintf("echo %d >>names.txt", c.n)) })
	pull.review(maintainer, "REQUEST_CHANGES", "", remarks...)
	for _, thread := range w.repo.Threads(pull.Number) {
		if len(thread.Comments) != 2 {
			t.Errorf("a thread has %d comments, want the remark and one reply", len(thread.Comments))
		}
	}
}
