package testenv

import (
	"cmp"
	_ "embed"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"
)

// Engine is a Podman with its own settings and storage, which are removed
// when the test binary exits.
type Engine struct {
	// Bin goes first on the sandbox's PATH. It holds that podman, and a docker
	// that only fails, so that no test falls back on the developer's daemon.
	Bin string
	// Image has this machine's sh, git, curl and common tools, and no toolchain.
	Image string
}

var (
	//go:embed podman.txtar
	podmanFiles string
	//go:embed sweep.sh
	sweepScript string
)

// lifeline is the sweeper's input, held so that only the binary's exit closes it.
var lifeline io.Closer //nolint:unused // the garbage collector would close it

var engine = sync.OnceValues(func() (Engine, error) {
	// Not TMPDIR: Podman refuses a long path for its sockets.
	dir, err := os.MkdirTemp("/tmp", "colony-podman-")
	if err != nil {
		return Engine{}, err
	}
	sweeper := exec.Command("sh", "-c", sweepScript, "sweep", dir)
	if lifeline, err = sweeper.StdinPipe(); err != nil {
		return Engine{}, err
	}
	if err := sweeper.Start(); err != nil {
		return Engine{}, err
	}
	podman, err := exec.LookPath("podman")
	if err != nil {
		return Engine{}, err
	}
	filled := strings.NewReplacer("{dir}", dir, "{podman}", podman, "{path}", os.Getenv("PATH")).Replace(podmanFiles)
	for _, file := range txtar.Parse([]byte(filled)).Files {
		path := filepath.Join(dir, file.Name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, file.Data, 0o755)); err != nil {
			return Engine{}, err
		}
	}
	e := Engine{Bin: filepath.Join(dir, "bin"), Image: "localhost/colony-test:1"}
	if err := e.importImage(); err != nil {
		return e, err
	}
	return e, run(e.Podman("run", "--rm", "--pull=never", "--network=none", "--user=1", "--entrypoint=/bin/true", e.Image))
})

// Containers returns the test binary's engine, which is set up on first use.
func Containers(t testing.TB) Engine {
	t.Helper()
	if runtime.GOOS != "linux" {
		Missing(t, "Linux")
	}
	for _, program := range append([]string{"podman", "runc", "ldd"}, image().Programs...) {
		Program(t, program)
	}
	e, err := engine()
	if err != nil {
		Missing(t, "a Podman that can run containers: "+err.Error())
	}
	return e
}

// Podman returns a command for the engine.
func (e Engine) Podman(args ...string) *exec.Cmd {
	return exec.Command(filepath.Join(e.Bin, "podman"), args...)
}

func run(cmd *exec.Cmd) error {
	if output, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, strings.TrimSpace(string(output)))
	}
	return nil
}
