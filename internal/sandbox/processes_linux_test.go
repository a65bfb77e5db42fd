package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"colony.example/colony/internal/sandbox/supervisor"
)

// daemon leaves the command's session and its parent. It keeps the command's
// output open, and a pipe whose end shows that it is gone.
const daemon = `exec 5>alive; (trap '' TERM HUP; setsid sleep infinity &); echo started; `

func alivePipe(t *testing.T, checkout string) *os.File {
	t.Helper()
	path := filepath.Join(checkout, "alive")
	check(t, syscall.Mkfifo(path, 0o600))
	pipe, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	check(t, err)
	t.Cleanup(func() { pipe.Close() })
	return pipe
}

func hasWriter(t *testing.T, pipe *os.File) (alive bool) {
	t.Helper()
	raw, err := pipe.SyscallConn()
	check(t, err)
	check(t, raw.Control(func(fd uintptr) {
		_, err := syscall.Read(int(fd), make([]byte, 1))
		alive = errors.Is(err, syscall.EAGAIN)
	}))
	return alive
}

type onWrite func()

func (f onWrite) Write(p []byte) (int, error) {
	f()
	return len(p), nil
}

func TestNoProcessOutlivesItsCommand(t *testing.T) {
	withContainers(t, func(t *testing.T, kind Kind) {
		checkout := tempDir(t)
		pipe := alivePipe(t, checkout)
		box := open(t, newSandbox(t, Config{Kind: kind}), Spec{Checkout: checkout})

		expect(t, box, daemon, "started")
		if hasWriter(t, pipe) {
			t.Error("a process outlived the command's exit")
		}

		ctx, cancel := context.WithCancelCause(t.Context())
		cause, seen := errors.New("too slow"), false
		_, err := box.Run(ctx, Command{Args: shell(daemon + hang), Stdout: onWrite(func() {
			seen = hasWriter(t, pipe)
			cancel(cause)
		})})
		if left := hasWriter(t, pipe); !errors.Is(err, cause) || !seen || left {
			t.Errorf("cancelled: %v; alive before: %t, after: %t", err, seen, left)
		}
	})
}

func TestNoProcessOutlivesColony(t *testing.T) {
	needBubblewrap(t)
	withContainers(t, func(t *testing.T, kind Kind) {
		checkout := tempDir(t)
		pipe := alivePipe(t, checkout)
		colony := exec.Command(self(t), "colony", string(kind), tempDir(t), checkout, daemon+hang)
		if kind == Container {
			colony.Env = append(os.Environ(), "PATH="+withEngine(t, systemPath))
		}
		output, err := colony.StdoutPipe()
		check(t, err)
		check(t, colony.Start())
		_, err = output.Read(make([]byte, 1))
		started := err == nil && hasWriter(t, pipe)
		check(t, colony.Process.Kill())
		_ = colony.Wait()
		if _, err := io.ReadAll(pipe); !started || err != nil {
			t.Errorf("started: %t; waiting for the end: %v", started, err)
		}
	})
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		resource supervisor.Resource
		tight    Limits
		script   string
	}{
		// Neither process is over the limit by itself.
		{
			supervisor.Memory, Limits{Memory: 12 << 20},
			`for i in 1 2 3 4; do dd if=/dev/zero bs=4M count=1 2>/dev/null | sleep $WAIT & done; wait`,
		},
		{supervisor.Processes, Limits{Processes: 5}, `for i in 1 2 3 4 5 6; do (setsid sleep $WAIT &); done; sleep $WAIT`},
		{supervisor.Output, Limits{Output: 1000}, `head -c 600 /dev/zero; head -c 600 /dev/zero >&2; sleep $WAIT`},
	} {
		t.Run(string(c.resource), func(t *testing.T) {
			withContainers(t, func(t *testing.T, kind Kind) {
				var output strings.Builder
				box := open(t, newSandbox(t, Config{Kind: kind, Limits: c.tight}), Spec{})
				_, err := box.Run(t.Context(), Command{
					Args: shell(c.script), Env: []string{"WAIT=infinity"}, Stdout: &output, Stderr: &output,
				})
				if limit, ok := errors.AsType[*LimitError](err); !ok || limit.Resource != c.resource || output.Len() > 1000 {
					t.Errorf("got %v after %d bytes", err, output.Len())
				}
			})
			if code, _ := try(t, open(t, newSandbox(t, Config{Kind: None}), Spec{}), c.script, "WAIT=0"); code != 0 {
				t.Errorf("within the default limits, it exited %d", code)
			}
		})
	}
}

func TestTheSupervisorIsOutOfReach(t *testing.T) {
	for _, kind := range []Kind{Bubblewrap, Container} {
		t.Run(string(kind), func(t *testing.T) {
			expect(t, open(t, newSandbox(t, Config{Kind: kind}), Spec{}),
				`for signal in STOP KILL TERM INT QUIT SEGV ABRT; do kill -s $signal 1; done
		if cat /proc/1/environ || readlink /proc/1/exe || ls /proc/1/fd; then exit 1; fi >/dev/null 2>&1
		ls /proc/$$/fd`, "0\n1\n2")
		})
	}
}
