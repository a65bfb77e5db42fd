package supervisor

import (
	"io"
	"os"
	"strings"
	"syscall"
	"time"
)

// TailSize is how many bytes a Tail keeps.
const TailSize = 4 << 10

// Tail keeps the end of what is written to it.
type Tail struct{ kept []byte }

func (t *Tail) Write(p []byte) (int, error) {
	t.kept = append(t.kept, p[max(0, len(p)-TailSize):]...)
	t.kept = t.kept[max(0, len(t.kept)-TailSize):]
	return len(p), nil
}

func (t *Tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), "")) }

// A recording is the tail of a pipe.
type recording struct {
	pipe    *os.File
	tail    Tail
	stopped chan struct{}
}

func record(pipe *os.File) *recording {
	r := &recording{pipe: pipe, stopped: make(chan struct{})}
	go func() {
		defer close(r.stopped)
		_, _ = io.Copy(&r.tail, pipe)
	}()
	return r
}

// stop returns what has been written so far. It cannot wait for the pipe's
// end, which a daemon may hold open.
func (r *recording) stop() string {
	defer r.pipe.Close()
	_ = r.pipe.SetReadDeadline(time.Now())
	<-r.stopped
	if raw, err := r.pipe.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) {
			unread := make([]byte, 64<<10)
			n, _ := syscall.Read(int(fd), unread)
			_, _ = r.tail.Write(unread[:max(n, 0)])
		})
	}
	return r.tail.String()
}
