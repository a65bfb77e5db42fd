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

func TestARunShowsItsCacheHits(t *testing.T) {
	w := newWorld(t, setting{settings: byDefault})
	issue := w.build()
	rate := fmt.Sprint(w.count(`SELECT 100 * sum(cache_read_tokens) /
		sum(input_tokens + cache_write_tokens + cache_read_tokens) FROM ledger`), "%")
	if rate == "0%" {
		t.Fatal("the simulator reports no cache reads")
	}
	issue.expectStatus(rate + " cache hits")
	w.expectPull("| Cache hits |", "** | "+rate+" |")
}
