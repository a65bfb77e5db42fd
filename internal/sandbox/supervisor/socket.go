package supervisor

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	// socketFD is where a supervisor finds its socket to Colony. Over it go one job,
	// then the gateway's port if the job asks for one, then one result.
	socketFD = 3
	// SocketVariable names a socket to dial instead, in a container. There the streams go first.
	SocketVariable = "COLONY_SANDBOX_LINE"
)

func connect() (*os.File, error) {
	path := os.Getenv(SocketVariable)
	if path == "" {
		syscall.CloseOnExec(socketFD)
		return os.NewFile(socketFD, "line"), nil
	}
	if os.Getpid() != 1 {
		return nil, errors.New("the engine did not make the supervisor the container's first process")
	}
	colony, err := socket(unix.AF_UNIX, func(fd int) error { return unix.Connect(fd, &unix.SockaddrUnix{Name: path}) })
	if err != nil {
		return nil, fmt.Errorf("dialling Colony: %w", err)
	}
	streams, err := ReceiveFiles(colony, 3)
	for fd, file := range streams {
		err = errors.Join(err, unix.Dup2(int(file.Fd()), fd), file.Close())
	}
	return colony, err
}

// sendListener opens a port on the supervisor's loopback and gives it to Colony.
// A socket stays in the namespace that it was made in, so Colony accepts the
// command's connections itself and nothing has to forward them.
func sendListener(colony *os.File, port int) error {
	listener, err := socket(unix.AF_INET, func(fd int) error {
		if err := unix.Bind(fd, &unix.SockaddrInet4{Addr: [4]byte{127, 0, 0, 1}, Port: port}); err != nil {
			return err
		}
		return unix.Listen(fd, unix.SOMAXCONN)
	})
	if err != nil {
		return fmt.Errorf("opening the gateway's port: %w", err)
	}
	defer listener.Close()
	return SendFiles(colony, listener)
}

// socket is for before anything is started, so no fork can come before close-on-exec.
func socket(family int, prepare func(fd int) error) (*os.File, error) {
	fd, err := unix.Socket(family, unix.SOCK_STREAM, 0)
	if err != nil {
		return nil, err
	}
	unix.CloseOnExec(fd)
	if err := prepare(fd); err != nil {
		return nil, errors.Join(err, unix.Close(fd))
	}
	return os.NewFile(uintptr(fd), "socket"), nil
}

// SendFiles passes open files over a socket, from either end.
func SendFiles(conn syscall.Conn, files ...*os.File) error {
	var fds []int
	for _, file := range files {
		fds = append(fds, int(file.Fd()))
	}
	return whenReady(conn, syscall.RawConn.Write, func(fd int) error {
		return unix.Sendmsg(fd, []byte{0}, unix.UnixRights(fds...), nil, 0)
	})
}

// ReceiveFiles takes exactly so many, which no child inherits.
func ReceiveFiles(conn syscall.Conn, count int) ([]*os.File, error) {
	var files []*os.File
	err := whenReady(conn, syscall.RawConn.Read, func(fd int) error {
		syscall.ForkLock.RLock()
		defer syscall.ForkLock.RUnlock()
		control := make([]byte, unix.CmsgSpace(4*count))
		_, n, _, _, err := unix.Recvmsg(fd, make([]byte, 1), control, 0)
		if err != nil {
			return err
		}
		if messages, _ := unix.ParseSocketControlMessage(control[:n]); len(messages) == 1 {
			fds, _ := unix.ParseUnixRights(&messages[0]) // a failure shows in the count
			for _, fd := range fds {
				unix.CloseOnExec(fd)
				files = append(files, os.NewFile(uintptr(fd), "received"))
			}
		}
		return nil
	})
	if err != nil || len(files) == count {
		return files, err
	}
	for _, file := range files {
		file.Close()
	}
	return nil, fmt.Errorf("got %d of %d descriptors", len(files), count)
}

// whenReady makes a system call on a socket, whether that blocks or is polled.
func whenReady(
	conn syscall.Conn, await func(syscall.RawConn, func(uintptr) bool) error, call func(fd int) error,
) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var failure error
	err = await(raw, func(fd uintptr) bool {
		for failure = unix.EINTR; errors.Is(failure, unix.EINTR); {
			failure = call(int(fd))
		}
		return !errors.Is(failure, unix.EAGAIN)
	})
	return errors.Join(err, failure)
}
