package stories

import (
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestTheSpecOutlivesTheBuildUntilAPersonOverrulesIt(t *testing.T) {
	const unmet = "Acceptance criteria that do not hold: 1."
	w := newWorld(t,
		setting{settings: quick + "merge: {auto: true}\nmax_fix_iterations: 1", files: githubsim.Files{"frozen.txt": "a\n"}})
	w.enableCI(onBranches("test", ciScript))
	w.buildSpec("## Acceptance Criteria\n- `sh greet.sh Ann` -> contains \"Hello, Ann\"\n\n## Exclusions\n" +
		"- `frozen.txt`\n\n## Verification\n- Look it over\n")
	built := w.expectPull("Warnings about the spec", "on that commit alone")
	pull := w.conversation(built)

	w.on(fix, edits(`echo Usage >README.md; echo b >frozen.txt; echo '[ "$1" = Ann ] || echo "Hello, $1"' >greet.sh`),
		says(done))
	w.runCI()
	pull.expectComment("could not meet the acceptance criteria", "/colony deliver")
	pull.say("/colony deliver")
	pull.expectComment("a maintainer must allow")
	pull.expectStatus("`frozen.txt` is one of the spec's exclusions", "+b")
	if pull.now().HeadSHA != built.HeadSHA {
		t.Fatal("it pushed before a person allowed it")
	}
	pull.say("/colony waive It has thawed.")
	w.expectText("the check run", w.checkOn(pull.now()).Summary, unmet, "It has thawed.")
	pull.expectComment("Colony pushed", unmet)
	w.runCI()
	pull.expectComment("CI is green")
	pull.expectComment("did not merge", unmet)
	pull.expectMerged(false)
	w.expectNewCalls(implement, decide, diagnose, fix, fix, decide)

	// The next run is not made to undo that.
	w.on(fix, edits("echo More >README.md"))
	pull.say("/colony revise Say more.")
	w.expectNewCalls(fix, decide)
	pull.expectComment("Colony pushed", unmet)
}

func TestLaterRunsAreHeldForWhatTheyWeaken(t *testing.T) {
	w := pythonWorld(t)
	pull := w.theirPull(githubsim.PullOptions{Files: githubsim.Files{"README.md": "a\n"}})
	start := pull.now().HeadSHA

	w.on(fix, edits(rudely+"; "+hideOldTests+"; "+pythonTest(`assertIn("x", greet.greet("x"))`)), says(done))
	pull.say("/colony revise Be rude.")
	pull.expectComment("a maintainer must allow")
	pull.expectStatus("test_polite")
	w.expectText("the reviewer's prompt", w.callsOf(review)[0].prompt, "fail on the base commit, by assertion")

	w.pushToMain(githubsim.Files{
		"README.md": "b\n", "CLAUDE.md": "A new rule.\n",
		"test_greet.py": pull.file("test_greet.py") +
			"\n\n    def test_short(self):\n        self.assertEqual(greet.greet('x'), 'Hello')\n",
	})
	w.on(resolve, edits("echo ab >README.md; rm CLAUDE.md; git checkout "+start+" -- test_greet.py"))
	w.on(fix, says(done))
	pull.say("/colony sync")
	pull.expectComment("a maintainer must allow")
	pull.expectStatus("`CLAUDE.md` is protected")
	reviews := w.callsOf(review) // the lost test would pass, so it is only a doubt
	w.expectText("the reviewer's prompt", reviews[len(reviews)-1].prompt, "test deleted", "test_short")
	if pull.now().HeadSHA != start {
		t.Error("it pushed")
	}
}

func TestASyncGivesNoGoThatThePullRequestLacked(t *testing.T) {
	w := newWorld(t, setting{settings: "phases: {plan: false}\nmax_fix_iterations: 0"})
	pull := w.theirPull(githubsim.PullOptions{})
	w.on(review, objects(finding{"greet.sh", 1, "blocker", "It is rude."}), says(approval))
	pull.say("/colony review")
	w.pushToMain(githubsim.Files{"notes.txt": "x\n"})
	pull.say("/colony sync")
	w.expectText("the check run", w.checkOn(pull.now()).Title, "The pull request as a whole has no GO yet.")

	w.script(review, func(c call) part {
		if !strings.Contains(c.prompt, "It is rude.") {
			return says(approval)
		}
		return objects(finding{"greet.sh", 1, "blocker", "It is rude."})
	})
	pull.say("/colony merge")
	pull.expectMerged(false)
	pull.expectComment("Review left 1 blocker open.")
}

func TestOnlyTheDefaultBranchsTipWritesTheSharedCache(t *testing.T) {
	leaves := func(name string) githubsim.Files {
		return githubsim.Files{"setup.sh": "mkdir -p $GOMODCACHE; touch $GOMODCACHE/" + name + "\n"}
	}
	w := newWorld(t, setting{settings: quick + "setup: sh setup.sh\n", files: leaves("from-old")})
	pull := w.theirPull(githubsim.PullOptions{Fork: true})
	w.pushToMain(leaves("from-tip"))
	pull.say("/colony review")

	var left []string
	w.check(filepath.WalkDir(w.config.DataDir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && strings.HasPrefix(entry.Name(), "from-") {
			left = append(left, entry.Name())
		}
		return nil
	}))
	if len(left) != 1 || left[0] != "from-tip" {
		t.Errorf("the cache has %v", left)
	}
	w.expectText("the check run", w.checkOn(pull.now()).Title, "The pull request as a whole has no GO yet. No blockers")
}

func TestAPlanWhoseCriteriaHoldAlreadyGoesBackOnce(t *testing.T) {
	w := newWorld(t, setting{settings: "phases: {review: false}"})
	idle := oneTask
	idle.Acceptance = []string{"`true`"}
	w.on(plan, says(idle))
	w.build()
	w.expectCalls(plan, plan, implement, decide)
	w.expectText("the second planner's prompt", w.callsOf(plan)[1].prompt, "Add one that fails today")
	w.expectPull("none can show that the work was done")
}
