// Package supervisor is the parent of every sandboxed command: it confines the command,
// starts its services, enforces its limits, and takes every process with it at the end.
//
// It runs from its init, in any binary that links it. It imports neither net nor
// regexp, so that Go comes to that init before the slow ones of the rest of Colony.
package supervisor

import (
	"cmp"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"
)

// Arg turns any binary that links this package into a supervisor.
const Arg = "--colony-sandbox-supervisor"

// SwitchingUser is in what a supervisor prints when it may not give up being root.
const SwitchingUser = "becoming user"

// sampleEvery is how often a supervisor measures memory, processes and disk.
const sampleEvery = 100 * time.Millisecond

func init() {
	if len(os.Args) != 2 || os.Args[1] != Arg {
		return
	}
	// Not os.Exit, in which the race detector sleeps for a second.
	if err := supervise(); err != nil {
		fmt.Fprintln(os.Stderr, "colony sandbox:", err)
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

func supervise() error {
	// Caught, not ignored: the command would inherit an ignored signal.
	signal.Notify(make(chan os.Signal, 1))
	colony, err := connect()
	if err != nil {
		return err
	}
	var j Job
	if err := gob.NewDecoder(colony).Decode(&j); err != nil {
		return err
	}
	if err := confine(j); err != nil {
		return err
	}
	if j.Port != 0 {
		if err := sendListener(colony, j.Port); err != nil {
			return err
		}
	}
	if err := os.Chdir(j.Dir); err != nil {
		return err
	}
	end, err := j.run(colony)
	if err != nil {
		return err
	}
	return gob.NewEncoder(colony).Encode(end)
}

// run does the job, unless Colony hangs up or a limit is passed first.
func (j Job) run(colony io.Reader) (Result, error) {
	var started children
	defer started.end()

	ended, hungUp := make(chan Result, 1), make(chan struct{})
	disk, exited := newDiskMeter(j), make(chan Result, 1)
	go func() { exited <- j.execute(&started) }()
	go func() { ended <- watchDisk(disk, exited) }()
	go func() {
		_, _ = io.Copy(io.Discard, colony)
		close(hungUp)
	}()
	for sample := time.Tick(sampleEvery); ; {
		select {
		case end := <-ended:
			return end, nil
		case <-hungUp:
			return Result{ExitCode: -1}, nil
		case <-sample:
			if passed, err := j.Limits.exceeded(); passed != nil || err != nil {
				return Result{Limit: passed}, err
			}
		}
	}
}

// watchDisk runs apart from the other sampling, which a walk would hold up.
func watchDisk(disk *diskMeter, exited <-chan Result) Result {
	for sample := time.Tick(sampleEvery); ; {
		select {
		case end := <-exited:
			return *cmp.Or(disk.sample(), &end) // space can be reserved in an instant
		case <-sample:
			if end := disk.sample(); end != nil {
				return *end
			}
		}
	}
}

func (j Job) execute(started *children) Result {
	if err := setEnvironment(j.Env); err != nil {
		return notStarted(err)
	}
	services, failure := startServices(started, j.Services, j.ReadyTimeout)
	if failure != nil {
		return Result{Service: failure}
	}
	command, err := started.start(pinned(j.Args, j.Path), 0, 1, 2)
	if err != nil {
		return notStarted(err)
	}
	if <-command.exited; command.code == 0 {
		return Result{} // it may have stopped a service on purpose
	}
	return Result{ExitCode: command.code, Service: services.failure()}
}

// setEnvironment replaces the supervisor's own, which lets a later NAME=value win.
func setEnvironment(env []string) error {
	os.Clearenv()
	for _, variable := range env {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return fmt.Errorf("setting %q: %w", name, err)
		}
	}
	return nil
}

func notStarted(err error) Result {
	fmt.Fprintf(os.Stderr, "colony: %v\n", err)
	if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
		return Result{ExitCode: 127}
	}
	return Result{ExitCode: 126}
}
