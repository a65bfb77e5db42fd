package sandbox

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"colony.example/colony/internal/sandbox/supervisor"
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
		return errors.New("bubblewrap (bwrap) is not on PATH: " + advice().InstallBubblewrap)
	}
	s.kind, s.backend, s.user = Bubblewrap, bubblewrap{program: program, self: self}, sandboxUser()
	s.containers = &lazyContainers{self: self}

	switch err := s.probeWithOverlay(ctx, true); { // overlays need bubblewrap 0.11
	case err == nil || ctx.Err() != nil:
		return err
	case strings.Contains(err.Error(), supervisor.SwitchingUser):
		return fmt.Errorf("%w; %s", err, advice().StaysRoot)
	case s.user.Switch:
		return fmt.Errorf("%w; %s", err, advice().AsRoot)
	default:
		return fmt.Errorf("%w; %s", err, advice().AsUser)
	}
}

func (bubblewrap) inside(folders) folders { return mountPoints }

func (w bubblewrap) supervisor(b *Box, tmp string) ([]string, error) {
	args := []string{
		w.program, "--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-uts", "--unshare-cgroup-try",
		"--hostname", hostName, "--as-pid-1", "--new-session", "--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev",
	}
	if b.sandbox.user.Switch {
		// In a user namespace of root's making, the command would still be root
		// to the host's files. The supervisor changes user for real instead.
		args = append(args, "--cap-add", "CAP_SETUID", "--cap-add", "CAP_SETGID")
	} else {
		args = append(args, "--unshare-user")
	}
	add := func(target string, option ...string) {
		// The parents that bubblewrap makes unasked are closed to other users.
		if parent := filepath.Dir(target); parent != "/" {
			args = append(args, "--dir", parent)
		}
		args = append(append(args, option...), target)
	}

	m := newMounts(tmp)
	m.showBox(b)
	m.readOnly(w.self, supervisorPath)
	targets, err := m.finish()
	for _, link := range slices.Sorted(maps.Keys(m.links)) {
		add(link, "--symlink", m.links[link])
	}
	for _, target := range targets {
		if mounted := m.byTarget[target]; mounted.writable {
			add(target, "--bind", mounted.source)
		} else {
			add(target, "--ro-bind", mounted.source)
		}
	}
	if b.cache.lower != "" {
		add(mountPoints.cache, "--overlay-src", b.cache.lower, "--overlay", b.cache.dir, b.cache.work)
	}
	if base := b.spec.Base; base != "" && b.spec.ReadOnly {
		add(mountPoints.checkout, "--overlay-src", base, "--overlay-src", b.spec.Checkout, "--ro-overlay")
	} else if base != "" {
		add(mountPoints.checkout, "--overlay-src", base, "--overlay", b.spec.Checkout, b.work)
	}
	return append(args, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", supervisorPath, supervisor.Arg), err
}
