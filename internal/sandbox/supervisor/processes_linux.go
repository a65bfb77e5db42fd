package supervisor

import (
	"errors"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

type process struct {
	pid, parent int
	threads     int64
	memory      int64 // bytes that the kernel could not drop and read again
}

// exceeded returns the limit that the supervisor's descendants are over, if any.
func (l Limits) exceeded() (*LimitError, error) {
	tree, err := descendants()
	var threads, memory int64
	for _, p := range tree {
		threads += p.threads
		memory += p.memory
	}
	switch {
	case threads > l.Processes:
		return &LimitError{Processes, l.Processes}, nil
	case memory > l.Memory:
		return &LimitError{Memory, l.Memory}, nil
	}
	return nil, err
}

func killDescendants() {
	if os.Getpid() == 1 {
		return // the kernel empties the namespace before anyone sees this process exit
	}
	for deadline := time.Now().Add(ExitTimeout); hasChildren() && time.Now().Before(deadline); {
		tree, _ := descendants()
		for _, p := range tree {
			_ = syscall.Kill(p.pid, syscall.SIGKILL)
		}
		time.Sleep(time.Millisecond)
	}
}

func hasChildren() bool {
	_, err := syscall.Wait4(-1, nil, syscall.WNOHANG, nil)
	return !errors.Is(err, syscall.ECHILD)
}

func descendants() ([]process, error) {
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	children := map[int][]process{}
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		status, err := os.ReadFile("/proc/" + entry.Name() + "/status")
		switch {
		case err == nil:
			p := parseStatus(pid, string(status))
			children[p.parent] = append(children[p.parent], p)
		case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ESRCH): // it has just exited
		case errors.Is(err, fs.ErrPermission): // another user's, on a host that hides those
		default:
			return nil, err
		}
	}
	tree := children[os.Getpid()]
	for i := 0; i < len(tree); i++ {
		tree = append(tree, children[tree[i].pid]...)
	}
	return tree, nil
}

func parseStatus(pid int, status string) process {
	p := process{pid: pid}
	for line := range strings.Lines(status) {
		name, value, _ := strings.Cut(line, ":")
		number := func() int64 {
			n, _ := strconv.ParseInt(strings.Trim(value, " \t\nkB"), 10, 64)
			return n
		}
		switch name {
		case "PPid":
			p.parent = int(number())
		case "Threads":
			p.threads = number()
		case "RssAnon", "RssShmem", "VmSwap":
			p.memory += number() << 10
		}
	}
	return p
}
