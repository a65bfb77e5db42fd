package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"syscall"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
)

const (
	builds = 5

	fetchAndClone = `git -C "$1" fetch -q "$2" '+refs/heads/*:refs/heads/*' && git clone -q --shared "$1" work`
)

var (
	//go:embed by-hand.sh
	byHand string

	agentStart = regexp.MustCompile(`Started at (\d+) ns`)
)

// build takes turns between a label, `colony run` and the same work by hand, as the default branch moves.
func (b *bench) build() {
	for _, p := range projects() {
		settings := p.instantSettings()
		if p.clone == "" { // so that all of the time is Colony's own
			settings += "setup: false\ngates: {build: false, lint: false, test: test -f go.mod}\n"
		}
		s := b.newSite(p, settings)
		s.start()
		mirror, local := filepath.Join(s.dir, "mirror.git"), filepath.Join(s.dir, "local.git")
		execute("", "git", "clone", "-q", "--bare", s.remote, mirror)
		execute("", "git", "clone", "-q", "--bare", s.work, local)
		setup, gates := s.commands()
		s.label(s.repo) // these warm the mirrors
		s.runInClone()

		var served, run, servedScript, runScript []built
		for i := range builds {
			s.moveMain()
			script := func(mirror, remote string) built {
				return built{
					toAgent: s.timeScript(fetchAndClone, mirror, remote),
					toPull:  s.timeScript(byHand, mirror, remote, fmt.Sprint("by-hand-", i), p.file, setup, gates),
				}
			}
			servedScript, served = append(servedScript, script(mirror, s.remote)), append(served, s.label(s.repo))
			runScript, run = append(runScript, script(local, s.work)), append(run, s.runInClone())
		}
		rows := func(start, end string, ours, theirs []built) {
			agent, pull := func(b built) float64 { return b.toAgent }, func(b built) float64 { return b.toPull }
			b.ratioRow(start+" to first agent, "+p.name, "fetch and clone", "%.2f s",
				medianOf(ours, agent), medianOf(theirs, agent), 0.5)
			b.ratioRow(start+" to "+end+", "+p.name, "shell script", "%.2f s", medianOf(ours, pull), medianOf(theirs, pull), 1.2)
		}
		rows("Label", "pull request", served, servedScript)
		rows("`colony run`", "branch", run, runScript)
		all := medianOf(served, func(b built) int { return b.requests })
		creating := medianOf(served, func(b built) int { return b.creations })
		b.row("GitHub requests for one build, "+p.name, fmt.Sprintf("%d, of which %d create content", all, creating),
			"", "≤ 40, and ≤ 8", all <= 40 && creating <= 8)
		s.close()
	}
}

func (s *site) runInClone() built {
	defer syscall.Sync()
	began := time.Now()
	out := s.colony(nil, "run", "--json", "Add a line")
	return built{toAgent: startedIn(out).Sub(began).Seconds(), toPull: time.Since(began).Seconds()}
}

func startedIn(text string) time.Time {
	return time.Unix(0, must(strconv.ParseInt(agentStart.FindStringSubmatch(text)[1], 10, 64)))
}

// gates times them on a new commit with warm caches: in a server's verify phase, in `colony gates`, and by hand.
func (b *bench) gates() {
	for _, p := range projects() {
		s := b.newSite(p, p.instantSettings())
		s.start()
		setup, gates := s.commands()
		execute(s.work, "sh", "-ec", "git checkout -q -b topic\n"+setup)
		timed := func(do func()) float64 {
			execute(s.work, "sh", "-c", `echo "// $(date +%s%N)" >>"$0" && git commit -qm More "$0" && sync`, p.file)
			began := time.Now()
			do()
			return time.Since(began).Seconds()
		}
		var served, run, hand []float64
		for range builds + 1 {
			s.label(s.repo)
			served = append(served, s.verifyTook())
			run = append(run, timed(func() { s.colony(nil, "gates", "--base", "main") }))
			hand = append(hand, timed(func() { execute(s.work, "sh", "-c", gates) }))
		}
		// The first round fills the caches.
		b.ratioRow("The verify phase, "+p.name, "by hand", "%.2f s", median(served[1:]), median(hand[1:]), 1.2)
		b.ratioRow("`colony gates`, "+p.name, "by hand", "%.2f s", median(run[1:]), median(hand[1:]), 1.2)
		s.close()
	}
}

func (r *rig) timeScript(script string, args ...string) (seconds float64) {
	dir := must(os.MkdirTemp(r.dir, "script-"))
	defer r.awaitQuiet()
	defer os.RemoveAll(dir)
	began := time.Now()
	execute(dir, append([]string{"sh", "-c", script, "script"}, args...)...)
	return time.Since(began).Seconds()
}

// awaitQuiet leaves the next measurement no work to share the machine with.
func (r *rig) awaitQuiet() {
	await("the server to be idle", func() bool { return must(r.store.Idle(context.Background())) })
	await("the checkouts to be removed", func() bool {
		return len(must(filepath.Glob(filepath.Join(r.dir, "data", "scratch", "*", "checkout-*")))) == 0
	})
	syscall.Sync()
}

type built struct {
	toAgent, toPull     float64 // seconds
	requests, creations int
}

// creates matches the operations that add something for people to see.
var creates = regexp.MustCompile(`^(issues|pulls|checks|reactions)/(create|add-)`)

func (r *rig) label(repo *githubsim.Repo) (b built) {
	earlier, issue := len(repo.PullRequests()), repo.OpenIssue(maintainer, "Add a line", "To notes.txt.")
	before, began := len(r.hub.Requests()), time.Now()
	issue.Label(maintainer, "colony")
	if r.awaitQuiet(); len(repo.PullRequests()) == earlier {
		panic("the build opened no pull request: " + issue.Comments()[0].Body)
	}

	pulls := repo.PullRequests()
	b.toAgent = startedIn(pulls[len(pulls)-1].Body).Sub(began).Seconds()
	for _, request := range r.hub.Requests()[before:] {
		if request.Operation == "pulls/create" {
			b.toPull = request.Time.Sub(began).Seconds()
		}
		if request.Operation != "issues/update-comment" {
			b.requests++
		}
		if creates.MatchString(request.Operation) {
			b.creations++
		}
	}
	must(repo.ClosePullRequest(maintainer, pulls[len(pulls)-1].Number)) // or each push to main would be news of it
	r.awaitQuiet()
	return b
}
