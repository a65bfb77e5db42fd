package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"

	"colony.example/colony/internal/sandbox/supervisor"
)

// mountPoints are where a contained command finds its folders.
var mountPoints = folders{
	checkout: "/workspace",
	home:     "/home/agent",
	tmp:      "/tmp",
	cache:    "/run/colony/cache",
	caBundle: "/run/colony/ca.pem",
}

const supervisorPath = "/run/colony/supervisor"

// shadowed reports whether a host path would be covered by a box's own folders.
func shadowed(path string) bool {
	return within(path, mountPoints.checkout) || within(path, mountPoints.home) || within(path, mountPoints.cache)
}

const (
	installAdvice = "install it with `apt install bubblewrap`, `dnf install bubblewrap` or the like"
	userAdvice    = "bubblewrap needs unprivileged user namespaces: check that the sysctl user.max_user_namespaces is above 0 " +
		"and kernel.unprivileged_userns_clone is 1; on Ubuntu 24.04 and later, give bwrap an AppArmor profile with `userns,` " +
		"or set kernel.apparmor_restrict_unprivileged_userns to 0; in a container, leave seccomp, AppArmor and systempaths unconfined"
	rootAdvice = "as root, bubblewrap needs CAP_SYS_ADMIN and CAP_NET_ADMIN: grant them, " +
		"or run Colony as an ordinary user who may create user namespaces"
)

type bubblewrap struct {
	direct
	program, self string
}

func (s *Sandbox) useBubblewrap(ctx context.Context, self string) error {
	if runtime.GOOS != "linux" {
		return errors.New("the bubblewrap sandbox needs Linux: run Colony on a Linux machine or in a virtual one")
	}
	program, err := s.findProgram("bwrap")
	if err != nil {
		return errors.New("bubblewrap (bwrap) is not on PATH: " + installAdvice)
	}
	s.kind, s.backend, s.user = Bubblewrap, bubblewrap{program: program, self: self}, sandboxUser()
	s.standby = &standby{self: self}

	// Overlays need bubblewrap 0.11, and a kernel and a file system that allow them.
	s.overlay = true
	if s.probe(ctx) == nil {
		return nil
	}
	s.overlay = false
	switch err := s.probe(ctx); {
	case err == nil || ctx.Err() != nil:
		return err
	case s.user.Switch:
		return fmt.Errorf("%w; %s", err, rootAdvice)
	default:
		return fmt.Errorf("%w; %s", err, userAdvice)
	}
}

func (bubblewrap) inside(folders) folders { return mountPoints }

func (w bubblewrap) supervisor(b *Box, tmp string) ([]string, error) {
	s := b.sandbox
	args := arguments{
		w.program, "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try",
		"--hostname", hostName, "--as-pid-1", "--new-session", "--cap-drop", "ALL",
	}
	if s.user.Switch {
		// In a user namespace of root's making, the command would still be root
		// to the host's files. The supervisor changes user for real instead.
		args.add("--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID")
	} else {
		args.add("--unshare-user")
	}

	// These are on disk, since a tmpfs is memory that no limit counts. They are
	// new for each command, so nothing planted can redirect a mount beneath them.
	files, shm := filepath.Join(tmp, "tmp"), filepath.Join(tmp, "shm")
	if err := errors.Join(os.Mkdir(files, 0o755), os.Mkdir(shm, 0o755)); err != nil {
		return nil, err
	}
	args.add("--proc", "/proc", "--dev", "/dev", "--bind", shm, "/dev/shm", "--remount-ro", "/dev")
	args.mount("--bind", files, mountPoints.tmp)

	sealed, err := args.showSystem(b)
	if err != nil {
		return nil, err
	}
	if err := args.showFolders(b); err != nil {
		return nil, err
	}
	args.mount("--ro-bind", w.self, supervisorPath)
	for _, dir := range sealed {
		args.add("--remount-ro", dir)
	}
	args.add("--chdir", "/", supervisorPath, supervisor.Arg)
	return args, nil
}

// arguments is a command line for bubblewrap.
type arguments []string

func (a *arguments) add(args ...string) { *a = append(*a, args...) }

// mount adds an option whose last argument is a new path inside.
func (a *arguments) mount(args ...string) {
	// The parents that bubblewrap makes unasked are closed to other users.
	if parent := filepath.Dir(args[len(args)-1]); parent != "/" {
		a.add("--dir", parent)
	}
	a.add(args...)
}

// showFolders mounts what the Spec names. The folders that last between
// commands come last and have nothing mounted inside them, because bubblewrap
// would follow a symlink left in the way.
func (a *arguments) showFolders(b *Box) error {
	if err := b.spec.checkExposed(); err != nil {
		return err
	}
	for _, dir := range b.spec.Expose {
		a.mount("--ro-bind", dir, dir)
	}
	host := b.folders("")
	if host.caBundle != "" {
		a.mount("--ro-bind", host.caBundle, mountPoints.caBundle)
	}
	if b.spec.ReadOnly {
		a.mount("--ro-bind", host.checkout, mountPoints.checkout)
	} else {
		a.mount("--bind", host.checkout, mountPoints.checkout)
	}
	a.mount("--bind", host.home, mountPoints.home)
	if b.cache.lower != "" {
		a.mount("--overlay-src", b.cache.lower, "--overlay", b.cache.dir, b.cache.work, mountPoints.cache)
	} else {
		a.mount("--bind", b.cache.dir, mountPoints.cache)
	}
	return nil
}
