package stories

import (
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

const goodWork = addTest + "; " + goodCode

func TestFilesThatGitWouldNormaliseStayAsTheyAreStored(t *testing.T) {
	w := newWorld(t, setting{
		settings: quick + "format: cat $COLONY_CHANGED_FILES",
		files: githubsim.Files{
			".gitattributes": "*.txt text\n*.bat text eol=crlf\n", "dos.txt": "a\r\nb\r\n", "mixed.bat": "a\r\nb\n",
		},
	})
	pull := w.ownPull()
	w.expectChanged(pull.now(), "greet.sh", "tests/name.sh")

	w.pushToMain(githubsim.Files{"notes.md": "x\n"})
	pull.say("/colony sync")
	pull.expectStatus("Colony pushed")
	w.expectChanged(pull.now(), "greet.sh", "tests/name.sh")
}

func TestEveryNewFileIsPushedOrNamed(t *testing.T) {
	w := newWorld(t, setting{
		settings: straightToWork + "setup: mkdir -p public; echo built >public/built.txt; echo key >local.cfg",
		files:    githubsim.Files{".gitignore": "*.log\n"},
	})
	w.on(implement, edits(goodWork+`; echo allow >public/robots.txt; echo mine >>local.cfg; echo x >tests/sample.log
		mkdir -p tests/fixtures/node_modules/pad; echo 1 >tests/fixtures/node_modules/pad/index.js
		mkdir -p env/lib; touch env/pyvenv.cfg; (cd env/lib; seq 5001 | xargs touch)`))
	w.build()

	pull := w.expectPull("left out of the change", "`env/`", "`local.cfg`", "`tests/sample.log`")
	w.expectChanged(pull, "greet.sh", "public/robots.txt", "tests/fixtures/node_modules/pad/index.js", "tests/name.sh")
	w.expectNoText("the receipt", pull.Body, "`public/built.txt`")
	w.expectText("the reviewer's prompt", w.callsOf(review)[0].prompt, "tests/sample.log")
}

// meanwhile does something while the first decision is being made.
func (w *world) meanwhile(do func()) {
	w.script(decide, func(c call) part {
		if c.n == 1 {
			do()
		}
		return says(goAhead)
	})
}

func TestACommitThatWasPurgedDuringABuildIsNotPushedBack(t *testing.T) {
	w := newWorld(t, setting{})
	planned := oneTask
	planned.Acceptance = []string{"`sh greet.sh Ann` -> contains \"Ann\""}
	w.on(plan, says(planned))
	clean := must(w.repo.Resolve("main"))
	leak := must(w.repo.Commit("main", "Add the customers", githubsim.Files{"customers.csv": "Ann\n"}))
	w.meanwhile(func() { w.check(w.repo.ForcePush("main", clean)) })
	w.build()

	pull := w.expectPull("(it failed before this change)", "**GO.**")
	w.expectNoText("the history", w.git("log", "--format=%H", "--name-only", pull.HeadSHA), leak, "customers.csv")
	w.expectChanged(pull, "greet.sh", "tests/name.sh")
	w.expectCommits(pull, "Greet people by name")
	w.expectCalls(plan, implement, review, decide)
}

func TestAPurgedFileThatTheAgentEditedIsNotBroughtBack(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	clean := must(w.repo.Resolve("main"))
	must(w.repo.Commit("main", "Add the customers",
		githubsim.Files{"customers.csv": "Ann\n", "cards.csv": "1111\n2222\n"}))
	w.on(implement, edits(goodWork+"; echo Bob >>customers.csv; mv cards.csv numbers.csv"))
	w.on(resolve, says(done))
	w.meanwhile(func() { w.check(w.repo.ForcePush("main", clean)) })
	w.build()
	w.expectChanged(w.expectPull(), "greet.sh", "tests/name.sh")
	w.expectCalls(implement, decide, resolve, decide)
}

func TestACommitThatWasPurgedDuringASyncIsNotPushedBack(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	pull := w.theirPull(githubsim.PullOptions{})
	clean := must(w.repo.Commit("main", "Add notes", githubsim.Files{"notes.md": "x\n"}))
	leak := must(w.repo.Commit("main", "Add the customers", githubsim.Files{"customers.csv": "Ann\n"}))
	w.meanwhile(func() { w.check(w.repo.ForcePush("main", clean)) })
	pull.say("/colony sync")

	history := w.git("log", "--format=%H", pull.now().HeadSHA)
	w.expectText("the history", history, clean)
	w.expectNoText("the history", history, leak)
}

func TestWorkflowsThatChangeDuringABuildAreBroughtIn(t *testing.T) {
	const workflow = ".github/workflows/ci.yml"
	w := newWorld(t, setting{settings: quick, files: githubsim.Files{workflow: "on: push\n"}})
	var tip string
	w.meanwhile(func() {
		tip = must(w.repo.Commit("main", "Run CI later", githubsim.Files{workflow: "on: pull_request\n"}))
	})
	w.build()

	pull := w.expectPull("✅ passed")
	if parent := w.git("rev-parse", pull.HeadSHA+"^"); parent != tip {
		t.Errorf("the work follows %s, want %s", parent, tip)
	}
	w.expectChanged(pull, "greet.sh", "tests/name.sh")
	w.expectCalls(implement, decide)
}

func TestAPushWhoseWorkflowCheckTimedOutIsTriedAgain(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.repo.TimeOutPushes(4)
	w.build()
	w.expectPull()
}

func TestWhatWouldRefuseThePushIsFoundBeforeAnySpend(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		rules githubsim.PushRules
		says  string
	}{
		"the branch's name": {githubsim.PushRules{BranchName: "^(feature|fix)/"}, "`branch_prefix`"},
		"no new branches":   {githubsim.PushRules{NoCreation: true}, "create"},
		"the author":        {githubsim.PushRules{AuthorEmail: `@acme\.example$`}, "address"},
		"the message":       {githubsim.PushRules{Message: `^SHOP-\d+`}, "title"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: quick})
			w.repo.AddPushRules("**", c.rules)
			w.build().expectComment(c.says, "bypass")
			w.expectCalls()
		})
	}
	t.Run("no permission", func(t *testing.T) {
		granted := permissions()
		granted["pull_requests"] = "read"
		w := newWorld(t, setting{settings: quick, permissions: granted})
		w.build().expectComment("`pull_requests: write`")
		w.expectCalls()
	})
	t.Run("no pushes to a pull request's branch", func(t *testing.T) {
		w := newWorld(t, setting{settings: quick})
		pull := w.theirPull(githubsim.PullOptions{})
		w.repo.AddPushRules("by-name", githubsim.PushRules{NoUpdate: true})
		pull.say("/colony revise Say more.")
		pull.expectComment("`by-name`", "bypass")
		w.expectCalls()
	})
}

func TestRulesThatColonyMeetsOrMayBypassStopNothing(t *testing.T) {
	w := newWorld(t, setting{})
	w.repo.AddPushRules("**", githubsim.PushRules{NoCreation: true, AppBypasses: true})
	w.repo.AddPushRules("**", githubsim.PushRules{BranchName: "^colony", Message: `^SHOP-\d+`, NoUpdate: true})
	w.check(w.repo.CreateBranch("colony")) // git can then have nothing under colony/
	w.watch(w.repo.OpenIssue(maintainer, "SHOP-7 Greet by name", "In `greet.sh`.")).Label(maintainer, "colony")
	w.settle()

	pull := w.expectPull()
	w.expectCommits(pull, "SHOP-7 Greet by name")
	if pull.Head != "colony-1-shop-7-greet-by-name" {
		t.Errorf("the branch is %s", pull.Head)
	}
}

func TestANewFileFollowsItsFolderWhenAPersonRenamesThat(t *testing.T) {
	w := newWorld(t, setting{settings: quick, files: githubsim.Files{"doc/a.md": "alpha\nbeta\n"}})
	pull := w.theirPull(githubsim.PullOptions{})
	w.on(fix, edits("echo usage >doc/new.md"))
	w.on(resolve, says(done))
	w.meanwhile(func() {
		must(w.repo.PushToPull(contributor, pull.Number, "Rename",
			githubsim.Files{"doc/a.md": githubsim.Deleted, "docs/a.md": "alpha\nbeta\n"}))
	})
	pull.say("/colony revise Say more.")
	w.expectText("the new file", pull.file("docs/new.md"), "usage")
}

func TestAPurgeStrandsNoWorkOnAServerThatNeverHadTheCommit(t *testing.T) {
	t.Parallel()
	for name, collected := range map[string]bool{"GitHub still has it": false, "GitHub has lost it": true} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: quick})
			clean := must(w.repo.Resolve("main"))
			must(w.repo.Commit("main", "Add the customers", githubsim.Files{"customers.csv": "Ann\n"}))
			w.on(decide, hangs(), says(goAhead))
			issue := w.labelledIssue()
			w.awaitCall(decide, 1)
			w.stop()
			if w.check(w.repo.ForcePush("main", clean)); collected {
				w.git("gc", "--quiet", "--prune=now")
			}
			w.loseFolders()
			w.start()
			w.settle()

			if collected {
				issue.expectStatus("no longer on GitHub", "`/colony build` starts again")
				return
			}
			w.expectChanged(w.expectPull(), "greet.sh", "tests/name.sh")
			w.expectCalls(implement, decide, decide)
		})
	}
}
