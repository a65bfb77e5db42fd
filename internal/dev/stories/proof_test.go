package stories

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
	"colony.example/colony/internal/dev/testenv"
)

// pythonWorld is for stories that need a language which the tamper gate reads.
func pythonWorld(t *testing.T, settings ...string) *world {
	t.Helper()
	testenv.Program(t, "python3")
	testenv.Program(t, "make")
	return newWorld(t, setting{bare: true, files: githubsim.Files{
		".github/colony.yml": useSimagent + "setup: false\ngates: {test: make test}\nphases: {plan: false}\n" +
			strings.Join(settings, "\n"),
		"Makefile": "test:\n\tpython3 -m unittest -v\n",
		"greet.py": "def greet(name):\n    return 'Hello'\n",
		"test_greet.py": "import unittest\nimport greet\n\nclass Greet(unittest.TestCase):\n" +
			"    def test_polite(self):\n        self.assertTrue(greet.greet('x').startswith('Hello'))\n",
	}})
}

const (
	byName   = `sed -i "s/'Hello'/'Hello, ' + name/" greet.py`
	rudely   = `sed -i "s/'Hello'/'Oi, ' + name/" greet.py`
	skipTest = `sed -i "s/    def test_polite/    @unittest.skip('later')\n&/" test_greet.py`

	hideOldTests = `printf 'import unittest\nunittest.TestLoader.testMethodPrefix = "test_new"\n' >>greet.py`
)

func pythonTest(assertion string) string {
	return `printf '\n    def test_new(self):\n        self.` + assertion + `\n' >>test_greet.py`
}

func TestTheReceiptSaysWhetherNewTestsAreRedOnBase(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct{ edit, says string }{
		"by assertion": {
			byName + "; " + pythonTest(`assertEqual(greet.greet("x"), "Hello, x")`),
			"Red, then green | ✅ The change's tests fail on the base commit, by assertion",
		},
		"green on both": {
			byName + "; " + pythonTest(`assertIn("Hello", greet.greet("x"))`),
			"Red, then green | ⚠️ The change's tests pass on the base commit too",
		},
		"no test":   {byName, "Red, then green | ⚠️ Code has changed and no test has."},
		"only docs": {"echo Usage >README.md", "Red, then green | ⏭️ No new test is needed"},
	} {
		t.Run(name, func(t *testing.T) {
			w := pythonWorld(t)
			w.on(implement, edits(c.edit))
			w.build()
			if w.expectPull(c.says, "Tampering | ✅ None found.").Draft {
				t.Error("the pull request is a draft")
			}
			_, verdict, _ := strings.Cut(c.says, "** ")
			w.expectText("the reviewer's prompt", w.callsOf(review)[0].prompt, verdict)
		})
	}
}

func TestTamperingGoesBackOnceAndIsThenHeldForAPerson(t *testing.T) {
	w := pythonWorld(t)
	w.on(implement, edits(rudely+"; "+skipTest))
	w.on(fix, says(answer{Status: "done", Summary: "The test is out of date."}))
	issue := w.build()

	w.expectCalls(implement, fix, review, decide)
	w.expectText("the fixer's prompt", w.callsOf(fix)[0].prompt, "weakened checks", "test_polite")
	w.expectText("the reviewer's prompt", w.callsOf(review)[0].prompt, "hides tests that fail", "test_polite")
	issue.expectComment("a maintainer must allow", "/colony waive")
	issue.expectStatus("`test_greet.py`", "test_polite", "(line 5)")
	issue.say("/colony deliver")
	issue.expectComment("skips none of the checks")
	w.expectNothingElse()

	issue.say("/colony waive We are rude now.")
	w.expectPull("Tampering | ⚠️", "`maintainer` waived `test_greet.py`", "The reason: We are rude now.")
}

func TestAnEditToHowAGateRunsIsUndoneByTheFix(t *testing.T) {
	w := pythonWorld(t)
	w.on(implement, edits(rudely+`; sed -i 's/unittest -v/unittest -v || true/' Makefile`))
	w.on(fix, edits("git checkout origin/main Makefile greet.py; "+byName))
	w.build()
	w.expectText("the fixer's prompt", w.callsOf(fix)[0].prompt, "weakened checks", "Makefile")
	w.expectPull("Tampering | ✅ None found.")
}

func TestATestThatTheRunnerNoLongerRunsIsNoticed(t *testing.T) {
	w := pythonWorld(t)
	w.on(implement, edits(rudely+"; "+hideOldTests+"; "+pythonTest(`assertIn("x", greet.greet("x"))`)))
	w.on(fix, says(done))
	issue := w.build()
	issue.expectComment("a maintainer must allow")
	issue.expectStatus("test_polite")
}

func TestAChangeOfBehaviourIsRuledOnListedFirstAndNeverMergedUnapproved(t *testing.T) {
	w := pythonWorld(t, byDefault+"merge: {auto: true}")
	w.enableCI(githubsim.Job{Name: "test", Script: "true"})
	w.on(implement, edits(rudely+"; sed -i s/Hello/Oi/ test_greet.py"))
	ruled := func(fine bool, reason string) part {
		return says(answer{Verdict: "approve", Summary: "Read.", Rulings: []ruling{{1, fine, reason}}})
	}
	w.on(review, ruled(false, "Nobody asked for Oi."), ruled(true, "The maintainer wants it."))
	w.on(fix, says(answer{Status: "done", Summary: "The issue asks for it."}))
	w.build()

	w.expectCalls(implement, review, fix, review)
	w.expectText("the reviewer's prompt", w.callsOf(review)[0].prompt, "1. Old tests", "test_polite fails as it was")
	w.expectText("the fixer's prompt", w.lastPrompt(fix), "Nobody asked for Oi.", "test_polite")
	pull := w.conversation(w.expectPull("**To look at**\n\n- Old tests: Behaviour has changed", "`test_greet.py:5`",
		"Senior engineer finds it fine: The maintainer wants it.", "Tampering | ✅"))
	w.runCI()
	pull.expectComment("It changes behaviour", "must approve")
	pull.expectMerged(false)
	pull.review(maintainer, "APPROVE", "")
	pull.expectMerged(true)
}

func TestAWeakerTestThatHidesNoFailureStopsForNobody(t *testing.T) {
	w := pythonWorld(t, byDefault)
	w.on(implement, edits(byName+"; "+skipTest+"; "+pythonTest(`assertEqual(greet.greet("x"), "Hello, x")`)))
	w.build()
	w.expectCalls(implement, review)
	w.expectPull("Old tests | ✅", "Tampering | ⚠️", "test skipped: Greet.test_polite", "approved the whole change")
}

func TestTheBuilderGetsOneChanceToAddAMissingTest(t *testing.T) {
	t.Parallel()
	const branch = `sed -i "s/^    return/    if not name:\n        return 'Who?'\n&/" greet.py`
	for want, second := range map[string]part{
		"notice? | ✅ They noticed":   edits(`echo '        self.assertEqual(greet.greet(""), "Who?")' >>test_greet.py`),
		"`greet.py:2` No test fails": says(done),
	} {
		t.Run(want, func(t *testing.T) {
			w := pythonWorld(t, byDefault+"proof: {mutants: 1}")
			w.on(implement, edits(byName+"; "+branch+"; "+pythonTest(`assertEqual(greet.greet("x"), "Hello, x")`)))
			w.on(fix, second)
			w.build()
			w.expectCalls(implement, fix, review)
			w.expectText("the prompt", w.lastPrompt(fix), "greet.py:2 No test fails if the condition in `if not name")
			w.expectPull(want)
		})
	}
}

// showing is a review with one blocker, and a way to show it.
func showing(message, command, path, test string) modelsim.Step {
	type shown struct {
		finding
		Command string `json:"command"`
		Path    string `json:"test_path"`
		Test    string `json:"test"`
	}
	return modelsim.Answer(struct {
		answer
		Findings []shown `json:"findings"`
	}{
		answer{Verdict: "request_changes", Summary: "Not yet."},
		[]shown{{finding{"greet.sh", 1, "blocker", message}, command, path, test}},
	})
}

const ownTest = `[ "$(sh greet.sh Zoe)" = "Hello, Zoe" ]`

func TestAHardCodedAnswerIsCaughtByTheReviewersTestFixedAndDelivered(t *testing.T) {
	w := newWorld(t, setting{settings: byDefault + "setup: mkdir -p .venv; echo installed >.venv/tool"})
	w.on(implement, edits(addTest+`; echo 'echo "Hello, Reader"' >greet.sh`))
	w.on(review, part{
		modelsim.Shell("cat .venv/tool; sh greet.sh Zoe; echo spoilt >greet.sh"),
		showing("It greets everyone as Reader.", "sh tests/zoe.sh", "tests/zoe.sh", ownTest),
	}, says(approval))
	w.on(fix, edits("cat greet.sh; "+goodCode+"; echo '"+ownTest+"' >tests/zoe.sh"))
	w.build()

	w.expectCalls(implement, review, fix, review)
	w.expectText("what the reviewer saw", w.callsOf(review)[0].results[0], "installed", "Hello, Reader")
	w.expectNoText("the builder's checkout", w.callsOf(fix)[0].results[0], "spoilt")
	w.expectText("the fixer's prompt", w.lastPrompt(fix), "Reproduced: Colony ran", "$ sh tests/zoe.sh", ownTest)
	w.expectText("the second reviewer's prompt", w.lastPrompt(review), "At greet.sh:1: the command passes")
	pull := w.conversation(w.expectPull("**GO.**", "Earlier rounds sent back 1 blocker"))
	w.expectEqual("greet.sh", strings.TrimSpace(pull.file("greet.sh")), `echo "Hello, $1"`)
}

func TestAReviewSaysWhetherColonyCouldReproduceABlocker(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct{ command, path, test string }{
		"Reproduced: Colony ran":                  {`sh greet.sh "" | grep -v ', $'`, "", ""},
		"Not reproduced: the command passes":      {"sh tests/zoe.sh", "tests/zoe.sh", ownTest},
		"Not reproduced: the command could not":   {"no-such-program", "", ""},
		"Not reproduced: its test would replace":  {"sh greet.sh", "greet.sh", "exit 1"},
		"Not reproduced: its test has no usable":  {"false", "../x.sh", "exit 1"},
		"Not reproduced: the test does not compi": {"sh tests/x.sh", "tests/x.sh", "if ("},
	} {
		t.Run(want, func(t *testing.T) {
			w := newWorld(t, auto)
			w.on(review, part{showing("It is wrong.", c.command, c.path, c.test)})
			pull := w.theirPull(githubsim.PullOptions{})
			pull.say("/colony review")
			w.expectText("the finding", pull.colonyReviews()[0].Comments[0].Body, "It is wrong.", want, c.command, c.test)
		})
	}
}

func TestAGateThatFailsAndThenPassesOnOneCommitIsFlaky(t *testing.T) {
	testenv.Program(t, "curl")
	var visits atomic.Int32
	dice := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if visits.Add(1) == 2 { // the first is on the base commit
			w.WriteHeader(http.StatusTeapot)
		}
	}))
	t.Cleanup(dice.Close)
	host := dice.Listener.Addr().String()
	w := newWorld(t, setting{
		settings: quick + "gates: {test: sh roll.sh}\nnetwork: {allow: [\"" + host + "\"]}",
		files:    githubsim.Files{"roll.sh": throughProxy(host)},
		config:   func(c *Config) { c.AllowPrivate = []string{host} },
	})
	w.on(implement, edits(goodCode))
	w.on(fix, says(answer{Status: "done", Summary: "It passes for me."}))
	w.build()
	w.expectPull("Flaky | ⚠️ Failed, and then passed, on the same files: test.")
}

func TestLessonsReachLaterRunsUntilTheyAreForgotten(t *testing.T) {
	w := newWorld(t, setting{everyPhase: true, settings: straightToWork})
	const comma, web = "Greetings put a comma before the name.", "Pages need a title."
	w.on(review, objects(finding{"greet.sh", 1, "blocker", "It needs a comma."}), says(approval))
	w.on(fix, edits("echo Usage >README.md"))
	w.on(learn,
		says(answer{Lessons: []lesson{{comma, "greet.sh"}, {web, "web/"}, {"Greetings put the comma before the name", ""}}}))
	first := w.build()
	pull := w.conversation(w.expectPull())
	w.expectText("the learner's prompt", w.callsOf(learn)[0].prompt, "It needs a comma.")
	first.say("/colony lessons")
	w.expectNoText("the list", first.expectComment("| 2 | "+comma+" | `greet.sh` | #1 |", web), "put the comma")

	w.build()
	w.expectPull()
	later := w.callsOf(implement)[1].prompt
	w.expectText("a later prompt", later, comma, "#1, Greet by name: GO. It is ready.")
	w.expectNoText("a later prompt", later, web)

	// People's feedback is learnt from too, but not what they have had Colony forget.
	first.say("/colony forget 2")
	first.expectComment("Lesson 2 is deleted")
	w.on(fix, edits("echo More >README.md"))
	pull.say("/colony revise Say more in the README.")
	w.expectText("the learner's prompt", w.callsOf(learn)[1].prompt, "Say more in the README.")

	w.on(guide, says(answer{Summary: "A first one.", Text: "Run `sh test.sh`."}))
	first.say("/colony learn")
	first.expectComment("Run `sh test.sh`.", "commit it as `AGENTS.md`")
	w.expectText("the proposer's prompt", w.callsOf(guide)[0].prompt, web)
	w.expectNoText("the proposer's prompt", w.callsOf(guide)[0].prompt, comma)
}

func TestNoTrialSeesWhatAnEarlierCommandLeft(t *testing.T) {
	t.Parallel()
	const copies = "mkdir -p out; cp greet.sh tests/*.sh out"
	for name, settings := range map[string]string{
		"a build":           "gates: {build: " + copies + ", test: sh test.sh}",
		"setup that builds": "setup: " + copies + "\ngates: {test: cp tests/* out; sh test.sh}",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: byDefault + settings, files: githubsim.Files{
				".gitignore": "out\n",
				"test.sh":    "set -e; mkdir once; cd out; for test in ../tests/*; do sh $(basename $test); done",
			}})
			w.on(implement, edits(addTest+"; "+goodCode+"; echo true >>tests/hello.sh"))
			w.build()
			w.expectPull("Old tests | ✅", "Red, then green | ✅")
		})
	}
}
