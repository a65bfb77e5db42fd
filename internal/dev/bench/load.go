package main

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
)

const (
	repositories = 40
	inFlight     = 50
	timedRuns    = 80
)

// A busyRig has many small repositories, and a model that answers nothing until it is released.
type busyRig struct {
	*rig
	repos   []*githubsim.Repo
	model   *modelsim.Server
	waiting atomic.Int64
	release func()
}

func (b *bench) newBusyRig(env ...string) *busyRig {
	released := make(chan struct{})
	r := &busyRig{rig: b.newRig(), release: sync.OnceFunc(func() { close(released) })}
	r.model = modelsim.Start(func(request modelsim.Request) modelsim.Step {
		r.waiting.Add(1)
		<-released
		done := modelsim.Answer(json.RawMessage(`{"status":"done","summary":"Done."}`))
		return modelsim.Steps(modelsim.Shell("echo A line >notes.txt"), done)(request)
	})
	for i := range repositories {
		r.repos = append(r.repos, r.addRepo(fmt.Sprint("app", i), githubsim.Files{
			".github/colony.yml": "runner: command\ncommand: [simagent]\ngates: {test: test -d .github}\n" +
				"phases: {plan: false, review: false, learn: false}\n",
		}))
	}
	r.start(append(env, "ANTHROPIC_BASE_URL="+r.model.URL, "ANTHROPIC_API_KEY="+r.model.Key)...)
	return r
}

func (r *busyRig) labelMany(count int) {
	for i := range count {
		r.repos[i%repositories].OpenIssue(maintainer, "Add a line", "To notes.txt.").Label(maintainer, "colony")
	}
}

func (r *busyRig) close() {
	r.rig.close()
	r.release()
	r.model.Close()
}

func (b *bench) memory() {
	r := b.newBusyRig(fmt.Sprint("COLONY_WORKERS=", inFlight))
	defer r.close()
	idle := r.megabytes("VmRSS")
	r.labelMany(inFlight)
	await("every agent to be at work", func() bool { return r.waiting.Load() >= inFlight })
	busy := r.megabytes("VmHWM")
	b.row("Memory when idle, with 40 repositories", fmt.Sprintf("%.0f MB", idle), "", "< 60 MB", idle < 60)
	b.row("Peak memory with 50 runs in flight", fmt.Sprintf("%.0f MB", busy), "", "< 150 MB", busy < 150)
}

func (b *bench) queue() {
	shortTime, shortMemory := b.workOff(100)
	longTime, longMemory := b.workOff(1000)
	b.ratioRow("Time for a run, with 1,000 issues queued", "with 100,", "%.0f ms", longTime*1000, shortTime*1000, 1.2)
	b.ratioRow("Peak memory, with 1,000 issues queued", "with 100,", "%.0f MB", longMemory, shortMemory, 1.2)
}

// workOff fills the queue, and times the first runs to come out of it.
func (b *bench) workOff(queued int) (secondsPerRun, megabytes float64) {
	r := b.newBusyRig()
	defer r.close()
	r.labelMany(queued)
	await("the queue to fill", func() bool {
		time.Sleep(time.Second)
		return len(must(r.store.Unfinished(context.Background(), 0))) == queued
	})
	r.awaitSilence(4 * time.Second)
	began := time.Now()
	r.release()
	await("the pull requests", func() bool {
		time.Sleep(200 * time.Millisecond)
		opened := 0
		for _, repo := range r.repos {
			opened += len(repo.PullRequests())
		}
		return opened >= timedRuns
	})
	return time.Since(began).Seconds() / timedRuns, r.megabytes("VmHWM")
}
