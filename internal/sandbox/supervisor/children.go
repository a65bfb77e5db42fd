package supervisor

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
)

// A child is a process that a supervisor started, in a group of its own.
type child struct {
	pid    int
	exited chan struct{}
	code   int // as a shell would give it, once exited is closed
}

func (c *child) running() bool {
	select {
	case <-c.exited:
		return false
	default:
		return true
	}
}

func (c *child) failed() bool { return !c.running() && c.code != 0 }

// children starts a supervisor's processes, and collects them and every orphan.
type children struct {
	mu      sync.Mutex
	all     []*child
	reaping bool
	ended   bool
}

func (c *children) start(args []string, stdin, stdout, stderr uintptr) (*child, error) {
	program, err := LookPath(args[0], filepath.SplitList(os.Getenv("PATH")))
	if err != nil {
		return nil, err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended {
		return nil, errors.New("the command has been ended")
	}
	pid, err := syscall.ForkExec(program, args, &syscall.ProcAttr{
		Env:   os.Environ(),
		Files: []uintptr{stdin, stdout, stderr},
		Sys:   &syscall.SysProcAttr{Setpgid: true},
	})
	if err != nil {
		return nil, fmt.Errorf("starting %s: %w", program, err)
	}
	started := &child{pid: pid, exited: make(chan struct{})}
	c.all = append(c.all, started)
	if !c.reaping {
		c.reaping = true
		go c.reap()
	}
	return started, nil
}

func (c *children) reap() {
	for more := true; more; {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, 0, nil)
		c.mu.Lock()
		if i := slices.IndexFunc(c.all, func(c *child) bool { return c.pid == pid && c.running() }); i >= 0 {
			c.collect(i, status)
		}
		// One may have been started since the wait found none.
		c.reaping = !errors.Is(err, syscall.ECHILD) || !c.ended && slices.ContainsFunc(c.all, (*child).running)
		more = c.reaping
		c.mu.Unlock()
	}
}

func (c *children) collect(i int, status syscall.WaitStatus) {
	gone := c.all[i]
	gone.code = status.ExitStatus()
	if status.Signaled() {
		gone.code = 128 + int(status.Signal())
	}
	close(gone.exited)
	// The number of an empty group may be given to a stranger.
	if syscall.Kill(-gone.pid, 0) != nil {
		c.all = slices.Delete(c.all, i, i+1)
	}
}

// end kills all that has been started, and lets nothing more start.
func (c *children) end() {
	c.mu.Lock()
	c.ended = true
	for _, started := range c.all {
		_ = syscall.Kill(-started.pid, syscall.SIGKILL)
	}
	c.mu.Unlock()
	killDescendants()
}

// pinned names a program in full if some folders have it. What a repository installs comes first on PATH, and must
// not stand in for an agent, or for the Node that runs one.
func pinned(args, path []string) []string {
	program, err := LookPath(args[0], path)
	if err != nil || strings.Contains(args[0], "/") {
		return args
	}
	args = append([]string{program}, args[1:]...)
	if interpreter, err := LookPath(interpreterOf(program), path); err == nil {
		return append([]string{interpreter}, args...)
	}
	return args
}

// interpreterOf is the program that a script has env look for, if it is such a script.
func interpreterOf(program string) string {
	file, err := os.Open(program)
	if err != nil {
		return ""
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, 100))
	first, _, _ := strings.Cut(string(head), "\n")
	if name, found := strings.CutPrefix(first, "#!/usr/bin/env "); found {
		return name
	}
	return ""
}

// LookPath finds a program in some folders, and not on this process's own PATH.
func LookPath(name string, path []string) (string, error) {
	if strings.Contains(name, "/") {
		return exec.LookPath(name)
	}
	for _, dir := range path {
		// Not filepath.Join, which would turn "./name" into a search of Colony's PATH.
		if program, err := exec.LookPath(cmp.Or(dir, ".") + "/" + name); err == nil {
			return program, nil
		}
	}
	return "", &exec.Error{Name: name, Err: exec.ErrNotFound}
}
