package stories

import (
	"net/http"
	"slices"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestPollingRefusesOnlyACommandThatWasEdited(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	pull, fresh, edited := w.theirPull(githubsim.PullOptions{}), w.openIssue(), w.openIssue()
	w.stop()
	w.hub.HoldDeliveries()
	must(w.repo.Review(maintainer, pull.Number, "COMMENT", "/colony help"))
	fresh.CommentAcrossSeconds(maintainer, "/colony help")
	edited.Comment(maintainer, "Thanks.")
	must(edited.EditComment(maintainer, edited.Comments()[0].ID, "/colony help")) // mostly within the same second
	w.sweep()
	pull.expectComment("/colony build")
	fresh.expectComment("/colony build")
	edited.expectComment("was edited before Colony could read it")
}

func TestPollingCountsReworkAndReverts(t *testing.T) {
	t.Parallel()
	for name, byHand := range map[string]bool{"reworked and reverted": true, "neither": false} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: quick})
			pull := w.ownPull()
			w.hub.HoldDeliveries()
			pusher, want := "formatter[bot]", "merged"
			if byHand {
				pusher, want = maintainer, "reverted"
			}
			must(w.repo.PushToPull(pusher, pull.Number, "Add notes", githubsim.Files{"notes.txt": "x\n"}))
			must(w.repo.MergePullRequest(maintainer, pull.Number))
			w.sweep()
			w.sweep()
			if byHand {
				must(w.repo.Revert(maintainer, pull.now().MergeCommit))
			}
			w.pushToMain(githubsim.Files{"later.txt": "x\n"})
			w.sweep()

			var fate string
			var reworked bool
			w.check(w.database().QueryRow(`SELECT fate, reworked FROM outcome`).Scan(&fate, &reworked))
			if fate != want || reworked != byHand {
				t.Errorf("it is %s, and reworked is %t", fate, reworked)
			}
		})
	}
}

func TestPollingSeesThatAPersonsPushGivesCIFixesAFreshStart(t *testing.T) {
	w := newWorld(t, setting{settings: quick + "ci_fix: {max_retries: 0}"})
	w.enableCI(onBranches("test", ciScript))
	pull := w.ownPull()
	w.on(fix, edits("echo 1 >attempt.txt"), edits("echo Usage >README.md"))
	w.runCI()
	w.runCI()
	pull.expectComment("CI is still red")

	w.hub.HoldDeliveries()
	must(w.repo.PushToPull(maintainer, pull.Number, "Add notes", githubsim.Files{"notes.txt": "x\n"}))
	w.check(w.repo.RunCI())
	w.sweep()
	w.expectCommits(pull.now(), "Greet by name", "Fix CI", "Add notes", "Fix CI")
}

func TestWhatIsAbsentIsNotAskedForAgainAndAgain(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	pull := w.ownPull()
	notFound := func() int {
		return len(slices.DeleteFunc(w.hub.Requests(), func(r githubsim.Request) bool {
			return r.Status != http.StatusNotFound
		}))
	}
	before := notFound()
	for range 3 {
		pull.review(maintainer, "APPROVE", "")
	}
	if more := notFound() - before; more > 0 {
		t.Errorf("reconciling a pull request three times made %d more requests for what is not there", more)
	}
}

func TestALinkIsFollowedWithoutItsWebhook(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	blocker, issue := w.openIssue(), w.openIssue()
	issue.BlockBy(maintainer, blocker.Issue)
	issue.Label(maintainer, "colony")
	w.settle()
	w.sweep()
	w.hub.HoldDeliveries()
	issue.Unblock(maintainer, blocker.Issue)
	w.sweep()
	w.expectPull()
}

func TestACheckRunHasAButtonOnlyWhereAClickWouldBeHeard(t *testing.T) {
	t.Parallel()
	for name, polling := range map[string]bool{"webhooks": false, "polling": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: quick})
			if polling {
				w.hub.HoldDeliveries()
			}
			w.labelledIssue()
			w.settle()
			w.stop()
			w.sweep()
			if buttons := w.checkOn(w.expectPull()).Actions; (len(buttons) == 0) != polling {
				t.Errorf("the buttons are %+v", buttons)
			}
		})
	}
}
