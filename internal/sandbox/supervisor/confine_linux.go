package supervisor

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// forkHeadroom is added to the kernel's process limit, which only has to hold
// a fork bomb until the next sample. It may count the user's other processes.
const forkHeadroom = 8192

// confine restricts the supervisor, and so all that it starts.
func confine(j Job) error {
	if os.Getpid() != 1 {
		// On the host, orphans have to be asked for.
		return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
	}
	// A machine short of memory should lose this command, not Colony.
	_ = os.WriteFile("/proc/self/oom_score_adj", []byte("1000"), 0)
	return errors.Join(
		sealDescriptors(),
		lowerLimit(unix.RLIMIT_NPROC, uint64(j.Limits.Processes)+forkHeadroom),
		lowerLimit(unix.RLIMIT_CORE, 0),
		switchUser(j.User),
		// The command shares this user, but may not trace it or take its descriptors.
		unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0),
		filterSystemCalls(),
	)
}

// sealDescriptors keeps from the command what Colony's own parent left open.
func sealDescriptors() error {
	entries, err := os.ReadDir("/proc/self/fd")
	for _, entry := range entries {
		if fd, _ := strconv.Atoi(entry.Name()); fd > syscall.Stderr {
			syscall.CloseOnExec(fd)
		}
	}
	return err
}

func lowerLimit(resource int, to uint64) error {
	var limit unix.Rlimit
	if err := unix.Getrlimit(resource, &limit); err != nil {
		return err
	}
	to = min(to, limit.Max)
	return unix.Setrlimit(resource, &unix.Rlimit{Cur: to, Max: to})
}

func switchUser(u User) error {
	if !u.Switch {
		return nil
	}
	// The standard streams are root's pipes, which /dev/stderr could not reopen.
	for _, pipe := range []*os.File{os.Stdin, os.Stdout, os.Stderr} {
		if err := pipe.Chmod(0o666); err != nil {
			return err
		}
	}
	if err := errors.Join(syscall.Setgroups(nil), syscall.Setgid(u.GID), syscall.Setuid(u.UID)); err != nil {
		return fmt.Errorf("%s %d: %w", SwitchingUser, u.UID, err)
	}
	return nil
}
