package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// lineFD is where a supervisor finds its line to Colony. Over it go one job,
// then the gateway's port if the job asks for one, then one ending. In a
// container, the line is dialled instead, and the streams go first.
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

// findLine is the supervisor's end.
func findLine() (*net.UnixConn, error) {
	path := os.Getenv(lineVariable)
	if path == "" {
		return adoptSocket(lineFD)
	}
	if os.Getpid() != 1 {
		return nil, errors.New("the engine did not make the supervisor the container's first process")
	}
	colony, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: path})
	if err != nil {
		return nil, err
	}
	return colony, receiveStreams(colony)
}

func sendFiles(line *net.UnixConn, files ...*os.File) error {
	var fds []int
	for _, file := range files {
		fds = append(fds, int(file.Fd()))
	}
	_, _, err := line.WriteMsgUnix([]byte{0}, unix.UnixRights(fds...), nil)
	return err
}

func receiveFiles(line *net.UnixConn, count int) ([]*os.File, error) {
	control := make([]byte, unix.CmsgSpace(4*count))
	_, n, _, _, err := line.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return nil, err
	}
	var fds []int
	if messages, _ := unix.ParseSocketControlMessage(control[:n]); len(messages) == 1 {
		fds, _ = unix.ParseUnixRights(&messages[0]) // a failure shows in the count
	}
	var files []*os.File
	for _, fd := range fds {
		if len(fds) == count {
			files = append(files, os.NewFile(uintptr(fd), "received"))
		} else {
			unix.Close(fd)
		}
	}
	if files == nil {
		return nil, fmt.Errorf("got %d of %d descriptors", len(fds), count)
	}
	return files, nil
}
