package sandbox

import (
	"context"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"colony.example/colony/internal/dev/testenv"
)

// roles are the other programs that this binary plays, named by its first argument.
var roles = map[string]func(args []string) error{
	// send NETWORK ADDRESS sends standard input and prints the answer.
	"send": func(args []string) error {
		conn, err := net.Dial(args[0], args[1])
		if err != nil {
			return err
		}
		defer conn.Close()
		_, _ = io.Copy(conn, os.Stdin)
		_, err = io.Copy(os.Stdout, conn)
		return err
	},
	// colony KIND DIR CHECKOUT SCRIPT runs a script in a sandbox.
	"colony": func(args []string) error {
		s, err := New(context.Background(), Config{Kind: Kind(args[0]), Path: os.Getenv("PATH"), Dir: args[1]})
		if err != nil {
			return err
		}
		box, err := s.Open(context.Background(), Spec{Checkout: args[2], Home: args[2]})
		if err != nil {
			return err
		}
		_, err = box.Run(context.Background(), Command{Args: shell(args[3]), Stdout: os.Stdout})
		return err
	},
}

func TestMain(m *testing.M) {
	if len(os.Args) < 2 || roles[os.Args[1]] == nil {
		os.Exit(m.Run())
	}
	if err := roles[os.Args[1]](os.Args[2:]); err != nil {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(1)
	}
	syscall.Exit(0)
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	check(t, err)
	return path
}

// Root and an ordinary user take different paths, so root's run covers both.
func TestAsAnOrdinaryUser(t *testing.T) {
	needRoot(t)
	needBubblewrap(t)
	const id = 54321
	home := tempDir(t)
	check(t, os.Chmod(filepath.Dir(home), 0o755))
	binary, err := os.ReadFile(self(t))
	check(t, err)
	program := write(t, filepath.Join(home, "sandbox.test"), string(binary))
	check(t, os.Chown(home, id, id))

	// This machine's own tools may be in root's home, and Podman would need a range of IDs for the user.
	cmd := exec.CommandContext(t.Context(), program, "-test.skip=OrdinaryUser|AsRoot|ThisMachines|AgentCLIs|Maven|Java|"+
		"ServicesThatFail|Container|Image|/container|//container")
	cmd.Dir = home
	cmd.Env = []string{
		"HOME=" + home, "PATH=" + os.Getenv("PATH"), "COLONY_TEST_NO_SKIP=" + os.Getenv("COLONY_TEST_NO_SKIP"),
	}
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}}
	if output, err := cmd.CombinedOutput(); err != nil {
		t.Errorf("%v\n%s", err, output)
	}
}

func needRoot(t *testing.T) {
	t.Helper()
	if os.Geteuid() != 0 {
		testenv.Missing(t, "root")
	}
}
