package stories

import (
	"net/http"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
)

const autoMerge = quick + "merge: {auto: true}"

var (
	testJob      = githubsim.Job{Name: "test", Script: "sh test.sh"}
	workflowFile = githubsim.Files{".github/workflows/ci.yml": "on: pull_request\n"}
)

// sweep has Colony catch up with GitHub, as it does at each start and on its timer.
func (w *world) sweep() {
	w.Helper()
	w.stop()
	w.start()
	w.settle()
}

func TestOnlyARealSuccessOfTheRepositorysCIAllowsAMerge(t *testing.T) {
	t.Parallel()
	t.Run("a skipped job", func(t *testing.T) {
		w := newWorld(t, setting{settings: autoMerge})
		w.enableCI(githubsim.Job{Name: "test"})
		pull := w.ownPull()
		w.runCI()
		pull.expectMerged(false)
		pull.say("/colony merge")
		pull.expectMerged(false)
		pull.expectStatus("CI was skipped: test.")
		pull.say("/colony fix-ci")
		pull.expectComment("No CI has run")
	})
	t.Run("skipped tests beside another workflow's success", func(t *testing.T) {
		w := newWorld(t, setting{settings: autoMerge})
		w.check(
			w.repo.EnableActions(githubsim.Workflow{Name: "Welcome", Jobs: []githubsim.Job{{Name: "greet", Script: "true"}}}))
		w.enableCI(githubsim.Job{Name: "test"})
		pull := w.ownPull()
		w.runCI()
		pull.expectMerged(false)
	})
	t.Run("another app's check", func(t *testing.T) {
		w := newWorld(t, setting{settings: autoMerge, files: workflowFile})
		pull := w.ownPull()
		w.check(w.repo.ReportCheck(pull.now().HeadSHA, githubsim.CheckRun{Name: "Preview", Conclusion: "success"}))
		w.settle()
		pull.expectMerged(false)
	})
	t.Run("but workflows that are not for pull requests are no CI", func(t *testing.T) {
		w := newWorld(t, setting{settings: autoMerge, files: githubsim.Files{
			".github/workflows/release.yml": "on: {push: {tags: ['v*']}, schedule: [{cron: 0 0 * * *}]}\n",
		}})
		w.ownPull().expectMerged(true)
	})
}

func TestADraftThatIsMarkedReadyWaitsForCIAgain(t *testing.T) {
	w := newWorld(t, setting{settings: autoMerge + "\npr: {draft: true}"})
	w.check(w.repo.EnableActions(githubsim.Workflow{Name: "CI", OnReady: true, Jobs: []githubsim.Job{
		{Name: "lint", Script: "true"}, {Name: "test", Script: "sh test.sh", SkipsDrafts: true},
	}}))
	pull := w.ownPull()
	w.runCI()
	if pull.now().Draft {
		t.Fatal("it is still a draft")
	}
	pull.expectMerged(false)
	w.hub.Advance(time.Second)
	w.runCI()
	pull.expectMerged(true)
}

func TestAPersonHoldsAnAutomaticMerge(t *testing.T) {
	t.Parallel()
	type action func(issue *thread, pull pullThread)
	onPull := func(text string) action { return func(_ *thread, pull pullThread) { pull.say(text) } }
	for name, c := range map[string]struct {
		hold, release action
		told          string
	}{
		"by cancelling": {onPull("/colony cancel"), onPull("/colony merge"), "`/colony merge`"},
		"by pausing":    {onPull("/colony pause"), onPull("/colony resume"), "`/colony resume`"},
		"by cancelling on the issue": {func(issue *thread, _ pullThread) {
			issue.say("/colony cancel")
			issue.expectComment("#2")
		}, onPull("/colony resume"), "`/colony resume`"},
		"with a label": {
			func(_ *thread, pull pullThread) { pull.Label(maintainer, "Do-Not-Merge/hold") },
			func(_ *thread, pull pullThread) { pull.Unlabel(maintainer, "Do-Not-Merge/hold") },
			"Remove the label",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: autoMerge})
			w.enableCI(testJob)
			pull := w.ownPull()
			c.hold(w.threads[0], pull)
			w.runCI()
			pull.expectMerged(false)
			pull.expectComment(c.told)
			c.release(w.threads[0], pull)
			w.settle()
			pull.expectMerged(true)
		})
		t.Run(name+", in the merge queue", func(t *testing.T) {
			w := newWorld(t, setting{settings: autoMerge})
			w.repo.SetRules("main", githubsim.Rules{MergeQueue: true})
			pull := w.ownPull()
			c.hold(w.threads[0], pull)
			if w.settle(); pull.now().Queued {
				t.Fatal("it is still in the queue")
			}
			// The reply may follow the webhook for leaving the queue, which can still be on its way.
			w.await("a reply", func() bool { return len(pull.byColony(false)) > pull.read })
			pull.expectComment(c.told)
			c.release(w.threads[0], pull)
			w.settle()
			w.check(w.repo.RunMergeQueue())
			pull.expectMerged(true)
		})
	}
}

func TestAMergeClosesNoPullRequestThatUsesItsBranch(t *testing.T) {
	t.Parallel()
	for name, options := range map[string]func(branch string) githubsim.PullOptions{
		"as its base": func(branch string) githubsim.PullOptions {
			return githubsim.PullOptions{Title: "More", Base: branch, Files: githubsim.Files{"more.txt": "x\n"}}
		},
		"as its head": func(branch string) githubsim.PullOptions {
			return githubsim.PullOptions{Title: "Backport", Head: branch, Base: "release"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: quick})
			w.check(w.repo.CreateBranch("release"))
			pull := w.ownPull()
			theirs := w.conversation(must(w.repo.OpenPullRequest(contributor, options(pull.now().Head))))
			w.pullsSeen++
			pull.say("/colony merge")
			if pull.expectMerged(true); theirs.now().State != "open" {
				t.Error("the person's pull request was closed")
			}
		})
	}
}

func TestAJobIsNotMistakenForItsNamesakeInAnotherWorkflow(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	redOnMain := githubsim.Job{Name: "test", Script: "grep -q , greet.sh"}
	w.check(w.repo.EnableActions(githubsim.Workflow{Name: "Nightly", Jobs: []githubsim.Job{redOnMain}}))
	w.enableCI(onBranches("test", ciScript))
	pull := w.theirPull(githubsim.PullOptions{})
	w.runCI()
	w.on(fix, edits("echo Usage >README.md"))
	pull.say("/colony fix-ci")
	w.expectCommits(pull.now(), "Greet by name", "Fix CI")
}

func TestAMergeWaitsForWhateverTheRulesRequire(t *testing.T) {
	t.Parallel()
	approve := func(pull pullThread) { pull.review("owner", "APPROVE", "") }
	for name, c := range map[string]struct {
		rules githubsim.Rules
		told  string
		meet  func(pullThread)
	}{
		"a code owner": {githubsim.Rules{CodeOwner: "owner"}, "code owner", approve},
		"a code owner, and queue": {
			githubsim.Rules{CodeOwner: "owner", MergeQueue: true, Classic: true}, "code owner", approve,
		},
		"the last push approved": {githubsim.Rules{LastPush: true}, "latest push", approve},
		"a deployment": {githubsim.Rules{Deployments: []string{"staging"}}, "deployment to staging", func(pull pullThread) {
			pull.w.repo.Deploy(pull.now().HeadSHA, "staging")
			pull.w.sweep()
		}},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: autoMerge})
			w.repo.Grant("owner", "write")
			w.repo.SetRules("main", c.rules)
			pull := w.ownPull()
			pull.expectComment("Colony will merge this by itself", c.told)
			c.meet(pull)
			w.check(w.repo.RunMergeQueue())
			pull.expectMerged(true)
		})
	}
}

func TestARefusedMergeIsTriedAgainWhenSomethingHasChanged(t *testing.T) {
	t.Parallel()
	for _, status := range []int{http.StatusForbidden, http.StatusMethodNotAllowed, http.StatusUnprocessableEntity} {
		t.Run(http.StatusText(status), func(t *testing.T) {
			w := newWorld(t, setting{settings: autoMerge})
			w.hub.Inject(githubsim.Fault{Path: "/merge$", Times: 1, Status: status})
			pull := w.ownPull()
			pull.expectComment("Colony did not merge this", "GitHub answered")
			w.sweep()
			pull.expectMerged(false)
			pull.review(maintainer, "APPROVE", "")
			pull.expectMerged(true)
		})
	}
	t.Run("a person's early request", func(t *testing.T) {
		w := newWorld(t, setting{settings: autoMerge})
		w.repo.SetRules("main", githubsim.Rules{Approvals: 1})
		pull := w.ownPull()
		pull.expectComment("require 1 approval")
		pull.say("/colony merge")
		pull.expectComment("Colony did not merge this")
		pull.review(maintainer, "APPROVE", "")
		pull.expectMerged(true)
	})
}

func TestARequiredColonyCheckDoesNotStallTheMergeQueue(t *testing.T) {
	t.Parallel()
	rules := githubsim.Rules{MergeQueue: true, RequiredChecks: []string{"Colony"}}
	t.Run("by webhook", func(t *testing.T) {
		w := newWorld(t, setting{settings: autoMerge})
		w.repo.SetRules("main", rules)
		pull := w.ownPull()
		w.check(w.repo.RunMergeQueue())
		pull.expectMerged(true)
	})
	t.Run("by polling, for a person's", func(t *testing.T) {
		w := newWorld(t, setting{settings: quick})
		w.repo.SetRules("main", rules)
		pull := w.theirPull(githubsim.PullOptions{})
		pull.say("/colony review")
		w.hub.HoldDeliveries()
		must(w.repo.Enqueue(maintainer, pull.Number))
		w.sweep()
		w.check(w.repo.RunMergeQueue())
		pull.expectMerged(true)
	})
}

func TestARefusedMergeIsNotTriedAgainForEachPushToTheBase(t *testing.T) {
	w := newWorld(t, setting{settings: autoMerge})
	w.hub.Inject(githubsim.Fault{Path: "/merge$", Status: http.StatusMethodNotAllowed})
	pull := w.ownPull()
	pull.expectComment("did not merge")
	w.pushToMain(githubsim.Files{"notes.md": "x\n"}) // a second comment would be left unread
}
