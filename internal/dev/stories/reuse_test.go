package stories

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/testenv"
)

// installing is a repository whose setup copies deps.txt to an ignored folder, and reports what it has copied.
// Its gate needs that copy to be current.
func installing(t *testing.T, settings string) (_ setting, installs func() string) {
	t.Helper()
	needBubblewrap(t)
	host, reports := gateLog(t)
	return setting{
		settings: byDefault + settings + `network: {allow: ["` + host + `"]}
setup: mkdir -p lib && cp deps.txt lib && ` + throughProxy(host) + ` --data-binary @deps.txt
gates: {test: cmp deps.txt lib/deps.txt && sh test.sh}
`,
		files:  githubsim.Files{"deps.txt": "v1\n", ".gitignore": "lib\n"},
		config: func(c *Config) { c.AllowPrivate, c.WarmFor = []string{host}, time.Hour },
	}, func() string { return strings.Join(reports(), " ") }
}

func (w *world) expectEqual(what, got, want string) {
	w.Helper()
	if got != want {
		w.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestSetupRunsOnceForWhatItReadsAndEachCheckoutHasItsOwnCopy(t *testing.T) {
	s, installs := installing(t, "")
	w := newWorld(t, s)
	w.on(implement,
		edits(addTest+"; "+goodCode+"; echo spoilt >lib/deps.txt"),
		edits("cat lib/deps.txt; echo v2 >deps.txt"),
		edits("cat lib/deps.txt notes.txt; git log -1 --format=%s origin/main; echo More >more.txt"))
	w.build()
	w.expectPull("| test | ✅ passed")
	w.expectEqual("installs after one build", installs(), "v1")

	w.build()
	w.expectPull("| test | ✅ passed")
	w.expectEqual("what the next builder finds", strings.TrimSpace(w.callsOf(implement)[1].results[0]), "v1")
	w.expectEqual("installs after a change to what setup reads", installs(), "v1 v2")

	must(w.repo.Commit("main", "Take notes", githubsim.Files{"notes.txt": "Notes\n"}))
	w.build()
	w.expectPull("| test | ✅ passed")
	w.expectText("what the third builder finds", w.callsOf(implement)[2].results[0], "v1\nNotes\nTake notes")
	w.expectEqual("installs after another change to main", installs(), "v1 v2")
}

func TestAnActiveRepositoryIsKeptReadyAsItsDefaultBranchMoves(t *testing.T) {
	s, installs := installing(t, "")
	w := newWorld(t, s)
	move := func(version string) {
		must(w.repo.Commit("main", "Update", githubsim.Files{"deps.txt": version + "\n"}))
		w.settle()
	}
	move("v2")
	w.expectEqual("installs where Colony has not worked", installs(), "")

	w.build()
	must(w.repo.ClosePullRequest(maintainer, w.expectPull().Number))
	move("v3")
	w.await("the warming", func() bool { return strings.Contains(w.log.String(), `"warmed"`) })
	w.expectEqual("installs before anybody asks", installs(), "v2 v3")
	w.build()
	w.expectPull()
	w.expectEqual("installs after the next build", installs(), "v2 v3")
}

func TestTheBuilderDoesNotWaitForTheBaselineOfARepositoryThatWasReady(t *testing.T) {
	testenv.Program(t, "curl")
	building := make(chan struct{})
	host := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		select {
		case <-building:
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(host.Close)
	address := host.Listener.Addr().String()
	w := newWorld(t, setting{
		settings: byDefault + `network: {allow: ["` + address + `"]}` + "\n",
		config:   func(c *Config) { c.AllowPrivate = []string{address} },
	})
	w.build()
	w.expectPull()

	// This test is red on the new base, and ends only once a builder is at work.
	must(w.repo.Commit("main", "Break", githubsim.Files{"tests/slow.sh": throughProxy(address) + "; false\n"}))
	issue := w.labelledIssue()
	w.awaitCall(implement, 2)
	close(building)
	w.settle()
	w.expectPull("tests/slow.sh")
	issue.expectStatus("Route: quick")
	w.expectCalls(implement, review, implement, review)

	must(w.repo.Commit("main", "Move on", githubsim.Files{"notes.txt": "Notes\n"}))
	w.build()
	w.expectPull()
	w.expectText("the prompt, once the base was last seen red", w.callsOf(implement)[2].prompt, "already red")
}

func TestALongStepShowsInAPipe(t *testing.T) {
	l := newLaptop(t, setting{settings: byDefault + "gates: {test: sleep 3}\n"})
	l.types(0, "gates | cat", "Running test: sleep 3")
}

func TestAPlanIsAskedForByAFlagOrBySayingSoInTheSettings(t *testing.T) {
	l := newLaptop(t, setting{settings: byDefault})
	l.types(0, "run Greet by name")
	l.expectNewCalls(implement, review)
	l.types(0, "run --route planned Greet by name")
	l.expectNewCalls(plan, implement, review)
	l.sh("sed -i 's/phases: {/phases: {plan: true, /' .github/colony.yml && git commit -qam Plan")
	l.types(0, "run Greet by name && colony show 3", "Route: planned. The setting `phases.plan` calls for a plan.")
	l.expectNewCalls(plan, implement, review)
}

func TestARunShowsItsCacheHits(t *testing.T) {
	w := newWorld(t, setting{settings: byDefault})
	issue := w.build()
	rate := fmt.Sprint(w.count(`SELECT 100 * sum(cache_read_tokens) /
		sum(input_tokens + cache_write_tokens + cache_read_tokens) FROM ledger`), "%")
	if rate == "0%" {
		t.Fatal("the simulator reports no cache reads")
	}
	issue.expectStatus(rate + " cache hits")
	w.expectPull("% cache hits")
}

func TestSetupRunsAgainForAllThatCouldChangeWhatItMakes(t *testing.T) {
	for name, c := range map[string]struct{ install, gate, edit string }{
		"a file that it looks for": {
			"if [ -f extra.txt ]; then cp extra.txt lib; fi", "test ! -f extra.txt || cmp extra.txt lib/extra.txt",
			"echo pytest >extra.txt",
		},
		"the commit": {"git rev-parse HEAD >lib/v", "git rev-parse HEAD | cmp - lib/v", goodCode},
	} {
		t.Run(name, func(t *testing.T) {
			needBubblewrap(t)
			w := newWorld(t, setting{
				settings: byDefault + "setup: sh install.sh\ngates: {test: " + c.gate + "}\n",
				files:    githubsim.Files{".gitignore": "lib\n", "install.sh": "mkdir -p lib; " + c.install + "\n"},
			})
			w.on(implement, edits(c.edit))
			w.build()
			w.expectPull()
			w.expectCalls(implement, review)
		})
	}
}

func TestWhatAChangesSetupMadeDoesNotOutliveItsCommit(t *testing.T) {
	needBubblewrap(t)
	w := newWorld(t, setting{
		settings: byDefault + "setup: sh install.sh\ngates: {test: sh lib/run.sh}\nmax_fix_iterations: 1\n",
		files:    githubsim.Files{".gitignore": "lib\n", "install.sh": "mkdir -p lib; echo 'sh test.sh' >lib/run.sh\n"},
	})
	const fake = `mkdir -p lib; echo 'echo ok 1 - tests/hello.sh; echo 1..1' >lib/run.sh; exec touch -a -d @1 install.sh`
	w.on(implement, edits(`echo 'echo Broken' >greet.sh; echo "`+fake+`" >install.sh`))
	w.on(review, objects(finding{"install.sh", 1, "blocker", "Put it back."}), says(approval))
	w.on(fix, edits(`git checkout origin/main -- install.sh; echo '# Installs the runner.' >>install.sh`))
	w.build().expectComment("could not get the gates to pass")
}

func TestTheBaseLeavesItsBuildsButNoTestsResult(t *testing.T) {
	needBubblewrap(t)
	w := newWorld(t, setting{
		settings: byDefault + "gates: {test: go test -json -vet=off ./...}\nmax_fix_iterations: 0\n",
		files: githubsim.Files{"go.mod": "module x\n\ngo 1.22\n", "x_test.go": `package x

import ("os/exec"; "testing")

func TestGreet(t *testing.T) {
	if out, _ := exec.Command("sh", "greet.sh").Output(); string(out) != "Hello\n" { t.Fail() }
}
`},
	})
	w.on(implement, edits(`find "$GOCACHE" -name '*-d' | sed 's/.*/compiled/;q'; echo 'echo Broken' >greet.sh`))
	w.build().expectComment("could not get the gates to pass")
	w.expectText("the builder's cache", w.callsOf(implement)[0].results[0], "compiled")
}

func TestACommandKeepsAFolderFromOneBuilderCallToTheNext(t *testing.T) {
	w := newWorld(t, setting{settings: byDefault})
	w.on(implement, edits(`mkdir "$COLONY_CONVERSATION/a" && echo Noted >"$COLONY_CONVERSATION/a/b"; `+addTest))
	w.on(fix, edits(`cat "$COLONY_CONVERSATION/a/b"; `+goodCode))
	w.on(review, runs(`echo "[$COLONY_CONVERSATION]"; ls -R ~`, approval))
	w.build()
	w.expectPull()
	w.expectText("the fixer's folder", w.callsOf(fix)[0].results[0], "Noted")
	w.expectText("the fixer's prompt", w.callsOf(fix)[0].message, "should use the name")
	w.expectText("the reviewer's folder", w.callsOf(review)[0].results[0], "[]")
	w.expectNoText("the reviewer's home", w.callsOf(review)[0].results[0], "conversation")
}

func TestABaseThatCannotBeMeasuredStopsTheRunAfterItsFirstCall(t *testing.T) {
	w := newWorld(t, setting{settings: "route: planned\n"})
	w.build()
	w.expectPull()
	w.expectNewCalls(plan, implement, review)
	must(w.repo.Commit("main", "Break", githubsim.Files{"test.sh": "no-such-runner\n"}))
	w.build().expectComment("cannot run on the base commit")
	w.expectNewCalls(plan)
}
