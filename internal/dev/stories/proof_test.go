package stories

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/testenv"
)

// pythonWorld is for stories that need a language which the tamper gate reads.
func pythonWorld(t *testing.T) *world {
	t.Helper()
	testenv.Program(t, "python3")
	testenv.Program(t, "make")
	return newWorld(t, setting{bare: true, files: githubsim.Files{
		".github/colony.yml": useSimagent + "setup: false\ngates: {test: make test}\nphases: {plan: false}",
		"Makefile":           "test:\n\tpython3 -m unittest -v\n",
		"greet.py":           "def greet(name):\n    return 'Hello'\n",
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
	w.expectText("the reviewer's prompt", w.callsOf(review)[0].prompt, "weakens its checks", "test_polite")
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

func TestOtherLanguagesAreSaidToBeUnchecked(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.on(implement, edits("echo 'puts 1' >greet.rb"))
	w.build()
	w.expectPull("Tampering | ⚠️ Not checked: Ruby.")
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
