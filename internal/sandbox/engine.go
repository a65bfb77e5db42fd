package sandbox

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"colony.example/colony/internal/sandbox/supervisor"
)

// engineTimeout bounds a question to an engine, whose daemon may have hung.
const engineTimeout = 2 * time.Minute

// engineVariables begin the names of what an engine needs of Colony's
// environment. An image can ask Podman for any variable, so it gets no key.
var engineVariables = []string{
	"PATH=", "HOME=", "USER=", "TMPDIR=", "XDG_", "DBUS_SESSION_BUS_ADDRESS=", "CONTAINERS_",
	"DOCKER_", "REGISTRY_AUTH_FILE=",
}

// pullVariables are added for a pull, which leaves the machine.
var pullVariables = []string{
	"HTTP_PROXY=", "HTTPS_PROXY=", "NO_PROXY=", "http_proxy=", "https_proxy=", "no_proxy=", "SSL_CERT_",
}

// An engine is Podman's or Docker's command line.
type engine struct {
	program string
	podman  bool
}

func findEngine(ctx context.Context, program string) (engine, error) {
	// Distributions also install Podman under the name docker.
	e := engine{program: program}
	version, err := e.run(ctx, nil, "--version")
	e.podman = bytes.HasPrefix(version, []byte("podman"))
	return e, err
}

func (e engine) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, e.program, args...)
	cmd.Dir, cmd.Env = "/", inherited(engineVariables)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // Ctrl-C is for Colony, which drains
	cmd.WaitDelay = supervisor.ExitTimeout
	return cmd
}

func inherited(prefixes []string) []string {
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return !slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(variable, prefix) })
	})
}

// run runs a short command and returns its output.
func (e engine) run(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	late := fmt.Errorf("%s did not answer in %s", e.program, engineTimeout)
	ctx, cancel := context.WithTimeoutCause(ctx, engineTimeout, late)
	defer cancel()
	cmd := e.command(ctx, args...)
	cmd.Stdin = stdin
	return outputOf(ctx, cmd)
}

func (e engine) pull(ctx context.Context, name string, timeout time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, fmt.Errorf("it took more than %s", timeout))
	defer cancel()
	if e.podman {
		name = "docker://" + name // from a registry, and a short name means what it does to Docker
	}
	cmd := e.command(ctx, "pull", "--quiet", "--", name)
	cmd.Env = append(cmd.Env, inherited(pullVariables)...)
	_, err := outputOf(ctx, cmd)
	return err
}

func outputOf(ctx context.Context, cmd *exec.Cmd) ([]byte, error) {
	var stderr supervisor.Tail
	cmd.Stderr = &stderr
	output, err := cmd.Output()
	switch {
	case err == nil:
		return output, nil
	case ctx.Err() != nil:
		return nil, context.Cause(ctx)
	case stderr.String() != "":
		return nil, errors.New(stderr.String())
	}
	return nil, err
}

// isolation lists the options that make a container a sandbox. They spell out
// defaults too, since the operator's own settings may have changed those.
func (e engine) isolation(u user) []string {
	options := []string{
		"--network=none", "--ipc=private", "--cgroupns=private", "--hostname=" + hostName,
		"--read-only", "--cap-drop=ALL", "--security-opt=no-new-privileges", fmt.Sprintf("--user=%d:%d", u.UID, u.GID),
		"--security-opt=label=disable", // or SELinux would need the host's toolchains relabelled
		"--pids-limit=-1",              // the supervisor counts them, and says which limit was passed
		"--init=false", "--no-healthcheck", "--workdir=/", "--log-driver=none",
	}
	if !e.podman {
		return append(options, "--userns=host")
	}
	users := "--userns=keep-id"
	if u.Switch {
		users = "--userns=host"
	}
	return append(options, users, "--pid=private", "--uts=private", "--read-only-tmpfs=false", "--image-volume=ignore",
		"--http-proxy=false", "--env-host=false", "--unsetenv-all",
		"--no-hosts", "--passwd=false", "--systemd=false", "--sdnotify=ignore")
}
