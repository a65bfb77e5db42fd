package testenv

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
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

// containersConf suits old kernels and nested machines too: crun refuses hybrid
// cgroups, there may be no systemd, and Podman's default limits may be out of reach.
const containersConf = `[containers]
default_ulimits = ["nofile=4096:4096", "nproc=16384:16384"]
[engine]
runtime = "runc"
cgroup_manager = "cgroupfs"
events_logger = "none"
lock_type = "file"
tmp_dir = "%[1]s/run/libpod"
[network]
network_config_dir = "%[1]s/networks"
`

const storageConf = `[storage]
driver = "overlay"
runroot = "%[1]s/run/storage"
graphroot = "%[1]s/storage"
rootless_storage_path = "%[1]s/storage"
`

const podmanScript = `#!/bin/sh
export HOME='%[1]s' XDG_RUNTIME_DIR='%[1]s/run' PATH='%[3]s'
export CONTAINERS_CONF='%[1]s/containers.conf' CONTAINERS_STORAGE_CONF='%[1]s/storage.conf'
exec '%[2]s' "$@"
`

// sweepScript waits for the end of its input. For an ordinary user, "migrate" ends Podman's pause process.
const sweepScript = `read -r _
"$1/bin/podman" rm --all --force --time 0
"$1/bin/podman" rmi --all --force
"$1/bin/podman" system migrate
umount "$1/storage/overlay"
rm -rf "$1"`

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
	for name, text := range map[string]string{
		"containers.conf": fmt.Sprintf(containersConf, dir),
		"storage.conf":    fmt.Sprintf(storageConf, dir),
		"bin/podman":      fmt.Sprintf(podmanScript, dir, podman, os.Getenv("PATH")),
		"bin/docker":      "#!/bin/sh\necho 'tests do not use Docker' >&2\nexit 1\n",
		"run/.keep":       "",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return Engine{}, err
		}
		if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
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
	for _, program := range append([]string{"podman", "runc", "ldd"}, imagePrograms...) {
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
