package stories

import (
	"path/filepath"
	"testing"
)

// backUp returns the function that loses the server's data and restores it as it is now.
func (w *world) backUp() (restore func()) {
	file := filepath.Join(w.TempDir(), "backup.db")
	w.printed(w.command("backup", file), 0, "Wrote")
	return func() {
		w.Helper()
		w.stop()
		w.config.DataDir += "-restored"
		w.printed(w.command("restore", file), 0, "Restored.")
		w.start()
		w.settle()
	}
}

func (w *world) expectOutcomes(want string) {
	w.Helper()
	var got string
	w.check(w.database().QueryRow(`SELECT coalesce(group_concat(fate, ' ' ORDER BY number), '') FROM outcome`).Scan(&got))
	if got != want {
		w.Errorf("the outcomes are %q, want %q", got, want)
	}
}

func TestARestoreTakesUpThePullRequestsOpenedSinceTheBackup(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	restore := w.backUp()
	closed, open := w.ownPull(), w.ownPull()
	must(w.repo.ClosePullRequest(maintainer, closed.Number))
	w.openIssue().say("/colony build")
	must(w.repo.ClosePullRequest(maintainer, w.expectPull().Number))
	w.callsSeen = len(w.callsOf())
	w.settle()
	restore()
	w.expectNewCalls()
	w.expectOutcomes("closed closed")
	w.threads[2].expectStatus("#4")

	must(w.repo.MergePullRequest(maintainer, open.Number))
	w.settle()
	w.expectOutcomes("closed merged closed")
}

func TestARestoredRunEndsIfItHasBeenDeliveredSince(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.on(implement, says(answer{Status: "question", Summary: "Which?"}), edits(goodCode))
	issue := w.build()
	issue.expectComment("Which?")
	restore := w.backUp()
	issue.say("/colony answer That one.")
	must(w.repo.ClosePullRequest(maintainer, w.expectPull().Number))
	w.settle()
	w.callsSeen = len(w.callsOf())
	restore()
	w.expectNewCalls()
	w.expectOutcomes("closed")
	issue.expectLabels("colony")
}

func TestARestoreMergesNothingThatMayHaveBeenHeldSince(t *testing.T) {
	w := newWorld(t, setting{settings: autoMerge})
	w.enableCI(testJob)
	pull := w.ownPull()
	restore := w.backUp()
	w.stop()
	w.check(w.repo.RunCI())
	restore()
	pull.expectMerged(false)
	pull.expectComment("restored", "`/colony resume`")
	pull.say("/colony resume")
	pull.expectMerged(true)
}
