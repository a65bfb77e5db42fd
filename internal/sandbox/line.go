package sandbox

import (
	"net"
	"os"
	"syscall"
	"time"
)

// lineFD is where a supervisor finds its line to Colony. Over it go one job,
// then the gateway's port if the job asks for one, then one ending.
const lineFD = 3

// A job is what Colony asks of a supervisor.
type job struct {
	Args   []string
	Env    []string
	Dir    string
	Listen string // the gateway's address, if the supervisor is to open it
	Limits Limits
	User   user

	Services     []Service
	ReadyTimeout time.Duration
}

// An ending is a supervisor's answer.
type ending struct {
	ExitCode int
	Limit    *LimitError
	Service  *ServiceError
}

func socketPair() (near *net.UnixConn, far *os.File, err error) {
	// macOS cannot set close-on-exec as it makes the pair, so no fork may come between.
	syscall.ForkLock.RLock()
	fds, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	if err == nil {
		syscall.CloseOnExec(fds[0])
		syscall.CloseOnExec(fds[1])
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return nil, nil, os.NewSyscallError("socketpair", err)
	}
	far = os.NewFile(uintptr(fds[1]), "line")
	if near, err = adoptSocket(fds[0]); err != nil {
		far.Close()
		return nil, nil, err
	}
	return near, far, nil
}

// adoptSocket replaces a descriptor with a connection that children do not inherit.
func adoptSocket(fd int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(fd), "line")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}
