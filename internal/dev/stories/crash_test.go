package stories

import (
	"database/sql"
	"flag"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
)

var (
	longCrash = flag.Bool("long", false,
		"run the crash test in full: every commit and write, and then 1,000 runs and 200 kills, half on each database")
	crashSeed = flag.Uint64("seed", 1, "the crash test's seed")
)

const crashSettings = "auto_approve: true\nbudget: {per_day: 100000}\n"

// onBothDatabases is for the long form. The sample has each story on one of them.
func onBothDatabases(t *testing.T, sampled string, story func(*testing.T)) {
	t.Parallel()
	for _, database := range []string{"SQLite", "PostgreSQL"} {
		if *longCrash || database == sampled {
			t.Run("On"+database, story)
		}
	}
}

func newCrashWorld(t *testing.T) *world {
	w := newStoppedWorld(t, setting{})
	w.actOnAnyRequest()
	return w
}

// A saboteur kills a server the first time that it comes to each point:
// a side of a commit or of a write to GitHub, in a phase of a flow.
type saboteur struct {
	db    *sql.DB
	fleet func() *fleet

	mu      sync.Mutex
	hit     map[string]bool
	inPhase map[string]int // kills, by run and phase
	found   bool           // a new point, since this was last cleared
}

// upkeep lists the commits that belong to no flow.
var upkeep = regexp.MustCompile(
	`Join|Expire|Recover|Note$|NoteAt|Swept|Presence|Reconcile|Recheck|Prune|Remind|AdvanceLoops`)

// created lists the points that every sample has, since a write is most easily doubled there.
var created = regexp.MustCompile(`^after \w+/create[ -](comment|review|in)`)

func (s *saboteur) reach(point string) (killed bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var runID, flow, phase, state string
	latest := s.db.QueryRow(`SELECT id, flow, phase, state FROM run ORDER BY updated_ms DESC, id DESC LIMIT 1`)
	_ = latest.Scan(&runID, &flow, &phase, &state) // at first there is none
	if !upkeep.MatchString(point) {
		point = fmt.Sprint(point, " in ", flow, "/", phase, "/", state)
	}
	sampled := (uint64(crc32.ChecksumIEEE([]byte(point)))+*crashSeed)%50 == 0 || created.MatchString(point)
	if s.hit[point] || (!*longCrash && !sampled) {
		return false
	}
	// It is left for the next round, or the breaker would trip, as it should.
	if s.found = true; s.inPhase[runID+phase] == maxFailures-2 {
		return false
	}
	s.hit[point] = true
	s.inPhase[runID+phase]++
	return s.fleet().kill(0)
}

func TestCrashAtEachCommitAndWrite(t *testing.T) {
	onBothDatabases(t, "SQLite", func(t *testing.T) {
		w := newCrashWorld(t)
		repo := w.addRepo("crashed", setting{settings: crashSettings, everyPhase: true})
		started := make(chan *fleet, 1)
		s := &saboteur{
			db: w.database(), fleet: sync.OnceValue(func() *fleet { return <-started }), hit: map[string]bool{},
			inPhase: map[string]int{},
		}
		commits := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			s.reach(r.FormValue("point"))
		}))
		t.Cleanup(commits.Close)
		w.hub.OnWrite(func(name string, after bool) bool {
			return s.reach(map[bool]string{false: "before ", true: "after "}[after] + name)
		})
		f := w.startFleet(1, commits.URL)
		started <- f
		f.awaitStart()

		var runs, asked int
		for _, ask := range []request{askForBuild, askForCIFix, askForEpic} {
			for again := true; again; {
				asked++
				n, err := ask(w, repo, fmt.Sprint("part", asked))
				w.check(err)
				runs += n
				w.awaitIdle()
				w.expectNothingTwice(repo)
				s.mu.Lock()
				again, s.found = s.found && *longCrash && !t.Failed(), false
				s.mu.Unlock()
			}
		}
		w.expectConsistentRecords(runs)
		s.mu.Lock()
		defer s.mu.Unlock()
		t.Logf("%d runs; %s; killed at %d points: %s",
			runs, f.startTimes(), len(s.hit), strings.Join(slices.Sorted(maps.Keys(s.hit)), ", "))
		if len(s.hit) == 0 {
			t.Error("nothing was killed")
		}
	})
}

func TestCrashAtRandomWhileGitHubMisbehaves(t *testing.T) {
	onBothDatabases(t, "PostgreSQL", func(t *testing.T) {
		wantRuns, wantKills, people, repoCount := 6, 4, 4, 2
		if *longCrash {
			wantRuns, wantKills, people, repoCount = 500, 100, 10, 20
		}
		w := newCrashWorld(t)
		var repos []*githubsim.Repo
		for i := range repoCount {
			settings := crashSettings
			switch i % 4 {
			case 0:
				settings += byDefault
			case 1: // it has a plan and a review too
			default:
				settings += quick
			}
			repos = append(repos, w.addRepo(fmt.Sprint("repo", i), setting{settings: settings}))
		}
		servers := 1
		if w.config.DatabaseURL != "" {
			servers = 3
		}
		f := w.startFleet(servers)
		f.awaitStart()
		w.hub.SetChaos(githubsim.Chaos{
			Seed: *crashSeed, Drop: 0.05, Repeat: 0.1, Delay: 0.1, MaxDelay: 2 * time.Second,
			FailBefore: 0.01, FailAfter: 0.01, CutAfter: 0.01, RateLimit: 0.001, SecondaryLimit: 0.001, ExpireToken: 0.005,
		})

		var asked, runs atomic.Int64
		var asking sync.WaitGroup
		for range people {
			asking.Go(func() {
				for !t.Failed() && runs.Load() < int64(wantRuns) {
					i := int(asked.Add(1))
					n, err := requestKinds[i%len(requestKinds)](w, repos[i/len(requestKinds)%len(repos)], fmt.Sprint("part", i))
					if runs.Add(int64(n)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		freezes := w.harass(f, wantKills, func(kills int) bool {
			return t.Failed() || runs.Load() >= int64(kills*(wantRuns-people)/wantKills)
		})
		asking.Wait()
		w.hub.SetChaos(githubsim.Chaos{})
		w.awaitIdle()

		for _, repo := range repos {
			w.expectNothingTwice(repo)
		}
		w.expectConsistentRecords(int(runs.Load()))
		t.Logf("%d requests, %d runs, %d kills and %d freezes on %d servers; %s; GitHub's mishaps: %v",
			asked.Load(), runs.Load(), wantKills, freezes, servers, f.startTimes(), w.hub.Mishaps())
	})
}

// harass kills servers at random, each kill once it is due.
// Where there are others to take over, some stay dead, or freeze, for longer than their lease.
func (w *world) harass(f *fleet, kills int, due func(kills int) bool) (freezes int) {
	dice := rand.New(rand.NewPCG(*crashSeed, 0))
	for done := 0; done < kills && !w.Failed(); {
		w.await("more runs to end", func() bool { return due(done) })
		moment := len(w.hub.Requests()) + dice.IntN(10) // sweeps make requests even when no run does
		w.await("more requests to GitHub", func() bool { return len(w.hub.Requests()) >= moment })
		victim, kill := dice.IntN(len(f.members)), f.kill
		if len(f.members) > 1 && done%10 == 1 {
			f.freezeUntilReplaced(victim)
			freezes++
			victim = (victim + 1) % len(f.members)
		}
		if len(f.members) > 1 && done%10 == 3 {
			kill = f.killUntilReplaced
		}
		if kill(victim) {
			done++
		}
	}
	return freezes
}
