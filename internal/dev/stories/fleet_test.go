package stories

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

// A fleet is server processes behind one webhook address, each of which is started again when it dies.
type fleet struct {
	w       *world
	program string
	args    []string
	dataDir string // the first member's
	running sync.WaitGroup

	mu      sync.Mutex
	members []*member
	starts  []time.Duration // how long each took to be at work
}

type member struct {
	process *os.Process
	gone    chan struct{}
	hook    string
	working bool
	down    sync.Mutex // held while it is to stay dead
}

// startFleet gives each server a data folder of its own, but for the first. The arguments are brittle's.
func (w *world) startFleet(size int, args ...string) *fleet {
	f := &fleet{w: w, program: brittleProgram(w), args: args, dataDir: w.config.DataDir}
	for range size {
		f.members = append(f.members, &member{})
	}
	pricesFile := filepath.Join(w.TempDir(), "prices.yml")
	w.check(os.WriteFile(pricesFile, []byte(prices), 0o600))
	for i, m := range f.members {
		env := slices.Concat(w.commandOf(f.program).Env, []string{
			"COLONY_PRICES_FILE=" + pricesFile, "COLONY_DAILY_BUDGET=100000",
			"COLONY_DATA_DIR=" + f.dataDir + strings.Repeat("+", i),
		})
		f.running.Go(func() {
			for w.Context().Err() == nil {
				f.live(m, env)
			}
		})
	}
	w.Cleanup(f.running.Wait)
	return f
}

// live is one life of a member.
func (f *fleet) live(m *member, env []string) {
	cmd := exec.CommandContext(f.w.Context(), f.program, f.args...)
	cmd.Env, cmd.Stderr = env, &f.w.log
	must(cmd.StdinPipe())
	out, gone := must(cmd.StdoutPipe()), make(chan struct{})
	m.down.Lock()
	f.mu.Lock()
	began, err := time.Now(), cmd.Start()
	m.process, m.gone, m.working = cmd.Process, gone, false
	f.mu.Unlock()
	m.down.Unlock()
	if err != nil { // the story has ended, or will give up waiting
		return
	}
	var address string
	if _, err := fmt.Fscanln(out, &address); err == nil {
		f.announce(m, address, time.Since(began))
	}
	if _ = cmd.Wait(); cmd.ProcessState.Exited() { // it was not killed
		f.w.Errorf("a server ended by itself: %s", cmd.ProcessState)
	}
	close(gone)
}

func (f *fleet) announce(m *member, address string, took time.Duration) {
	f.mu.Lock()
	defer f.mu.Unlock()
	m.hook, m.working, f.starts = address+hookPath, true, append(f.starts, took)
	var hooks []string
	for _, m := range f.members {
		hooks = append(hooks, m.hook)
	}
	f.w.hub.SetWebhookURLs(hooks...)
}

func (f *fleet) awaitStart() {
	f.w.await("the servers to start", func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		return len(f.starts) >= len(f.members)
	})
}

// kill returns once the member is dead, and reports whether it was alive.
func (f *fleet) kill(index int) bool {
	f.mu.Lock()
	m := f.members[index]
	killed, gone := m.process.Kill() == nil, m.gone
	m.working = false
	f.mu.Unlock()
	<-gone
	return killed
}

// killUntilReplaced keeps a member dead until the others have taken over its work.
func (f *fleet) killUntilReplaced(index int) bool {
	f.awaitLeases(len(f.members))
	f.members[index].down.Lock()
	defer f.members[index].down.Unlock()
	killed := f.kill(index)
	f.endLease(index)
	return killed
}

// freezeUntilReplaced thaws a member once the others have taken over its work.
func (f *fleet) freezeUntilReplaced(index int) {
	f.awaitLeases(len(f.members))
	thaw := f.freeze(index)
	defer thaw()
	f.endLease(index)
}

// endLease lets a member's lease run out: on its own clock, and on the database's.
func (f *fleet) endLease(index int) {
	dir := f.dataDir + strings.Repeat("+", index)
	lapses, _ := os.ReadFile(filepath.Join(dir, "lapses")) // there is none at first
	f.w.check(os.WriteFile(filepath.Join(dir, "lapses"), append(lapses, '.'), 0o600))
	db := f.w.database()
	defer db.Close()
	place := must(os.ReadFile(filepath.Join(dir, "colony.lock")))
	f.w.await("another server to end the lease", func() bool {
		// Just over brittle's lease.
		const age = `UPDATE node SET beat_ms = extract(epoch FROM now() - interval '301 seconds') * 1000 WHERE place = $1`
		return must(must(db.Exec(age, string(place))).RowsAffected()) == 0
	})
}

func (f *fleet) awaitLeases(want int) {
	db := f.w.database()
	defer db.Close()
	f.w.await(fmt.Sprint(want, " servers to hold leases"), func() bool {
		var leases int
		return db.QueryRow(`SELECT count(*) FROM node`).Scan(&leases) == nil && leases == want
	})
}

// freeze stops a member where it is, as a paused virtual machine is stopped.
// It waits for one that is starting, which would rightly exit on losing its transaction.
func (f *fleet) freeze(index int) (thaw func()) {
	var process *os.Process
	f.w.await("a server to freeze", func() bool {
		f.mu.Lock()
		defer f.mu.Unlock()
		process = f.members[index].process
		return f.members[index].working && process.Signal(syscall.SIGSTOP) == nil
	})
	return func() { _ = process.Signal(syscall.SIGCONT) } // the test may have ended it
}

func (f *fleet) startTimes() string {
	f.mu.Lock()
	defer f.mu.Unlock()
	slices.Sort(f.starts)
	return fmt.Sprintf("of %d starts, the median took %s and the longest %s",
		len(f.starts), f.starts[len(f.starts)/2], f.starts[len(f.starts)-1])
}
