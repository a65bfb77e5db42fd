package main

import (
	"context"
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
)

const (
	repositoryFiles = 10_000
	builds          = 5

	fetchAndClone = `git -C "$1" fetch -q "$2" '+refs/heads/*:refs/heads/*' && git clone -q --shared "$1" work`
)

var (
	//go:embed agent.sh
	instantAgent string
	//go:embed by-hand.sh
	byHand string

	agentStart = regexp.MustCompile(`Started at (\d+) ns`)
)

// build takes turns between a label and the same work by hand, on one large repository.
func (b *bench) build() {
	files := githubsim.Files{
		"agent.sh":           instantAgent,
		".github/colony.yml": "runner: command\ncommand: [sh, agent.sh]\ngates: {test: test -f agent.sh}\n",
	}
	for i := len(files); i < repositoryFiles; i++ {
		files[fmt.Sprintf("src/%d/%d.txt", i/50, i)] = strings.Repeat(fmt.Sprintln("This is a line of file", i), 150)
	}
	r := b.newRig()
	defer r.close()
	repo := r.addRepo("large", files)
	r.start()
	login := maintainer + ":" + r.hub.PersonalToken(maintainer)
	remote := strings.Replace(r.hub.URL, "://", "://"+login+"@", 1) + "/" + repo.FullName() + ".git"
	mirror := filepath.Join(r.dir, "mirror.git")
	execute("", "git", "clone", "-q", "--bare", remote, mirror)
	r.label(repo) // this warms the mirror, and measures the baseline

	var toAgent, toPull, clone, script []float64
	var requests, creations []int
	for i := range builds {
		clone = append(clone, r.timeScript(fetchAndClone, mirror, remote))
		script = append(script, r.timeScript(byHand, mirror, remote, fmt.Sprint("by-hand-", i)))
		built := r.label(repo)
		toAgent, toPull = append(toAgent, built.toAgent), append(toPull, built.toPull)
		requests, creations = append(requests, built.requests), append(creations, built.creations)
	}
	b.ratioRow("Label to first agent process", "fetch and clone", "%.2f s", median(toAgent), median(clone), 1.5)
	b.ratioRow("Label to pull request", "shell script", "%.2f s", median(toPull), median(script), 2)
	all, creating := median(requests), median(creations)
	b.row("GitHub requests for one build", fmt.Sprintf("%d, of which %d create content", all, creating),
		"", "≤ 40, and ≤ 8", all <= 40 && creating <= 8)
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
	await("the build", func() bool { return len(repo.PullRequests()) > earlier })
	r.awaitQuiet()

	pulls := repo.PullRequests()
	started := must(strconv.ParseInt(agentStart.FindStringSubmatch(pulls[len(pulls)-1].Body)[1], 10, 64))
	b.toAgent = time.Unix(0, started).Sub(began).Seconds()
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
	return b
}
