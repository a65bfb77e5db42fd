// Package sandbox runs untrusted commands: agents, a repository's setup, and
// its gates.
//
// A [Sandbox] is the machine's means of doing so. A [Box] is one checkout, home
// and package cache, in which commands run one after another. Each command is
// the child of a [supervisor], which is this same binary started again.
package sandbox

import (
	"cmp"
	"context"
	_ "embed"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"colony.example/colony/internal/sandbox/supervisor"
	"colony.example/colony/internal/text/datafile"
)

//go:embed advice.toml
var adviceFile string

var advice = datafile.Lazy[struct {
	InstallBubblewrap, AsUser, AsRoot, StaysRoot, InstallEngine, EngineAccess string
}](adviceFile)

// Kind names a way of running commands.
type Kind string

// The kinds.
const (
	// Bubblewrap gives each command its own files, processes and network.
	Bubblewrap Kind = "bwrap"
	// Container does the same with Podman or Docker, and can run an image.
	Container Kind = "container"
	// None runs commands on the host, as Colony's user. It contains nothing.
	None Kind = "none"
)

// Config is the operator's part of every box.
type Config struct {
	Kind    Kind     // when empty, Bubblewrap if it works, or else Container
	Path    string   // the operator's PATH, whose toolchains commands may use
	Dir     string   // scratch space on the data folder's file system
	Hide    []string // kept out of view, even within /usr or a toolchain: the data folder, key files
	ExtraCA []byte   // PEM certificates to trust beside the system's
	Agents  []string // the host's programs that are mounted in an image
	Limits  Limits
	Log     *slog.Logger // nil for none

	// Supervisor is a program that links this package, by default this one. A
	// test binary names another, since it is slow to start under the race detector.
	Supervisor string
}

// A backend is what differs between the kinds.
type backend interface {
	// inside says where a command finds the host's folders.
	inside(host folders) folders
	// prepare is the last step in opening a box.
	prepare(ctx context.Context, b *Box) error
	// supervisor returns the command that starts a supervisor for the box.
	// The folder tmp is empty, and is the command's to write.
	supervisor(b *Box, tmp string) ([]string, error)
	// start runs that command.
	start(ctx context.Context, args []string, tmp string, s streams) (*runningSupervisor, error)
}

// Sandbox opens boxes. It is safe for concurrent use.
type Sandbox struct {
	kind       Kind
	backend    backend
	dir        string
	limits     Limits
	tools      *toolchains
	agents     []string
	caBundle   []byte // nil when the system's own will do
	user       user
	log        *slog.Logger
	overlay    bool            // private caches are overlays, not copies
	containers *lazyContainers // for bubblewrap

	readyTimeout time.Duration
}

// New returns a sandbox in which it has seen a command run.
func New(ctx context.Context, cfg Config) (*Sandbox, error) {
	if cfg.Dir == "" {
		return nil, errors.New("the sandbox needs a scratch folder")
	}
	dir, err := filepath.Abs(cfg.Dir)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, fmt.Errorf("making the sandbox's scratch folder: %w", err)
	}
	self, err := os.Executable()
	if err != nil {
		return nil, fmt.Errorf("finding Colony's own binary: %w", err)
	}
	self = cmp.Or(cfg.Supervisor, self)
	s := &Sandbox{
		kind:     cfg.Kind,
		dir:      dir,
		limits:   cfg.Limits.WithDefaults(),
		tools:    findToolchains(cfg.Path, append([]string{dir}, cfg.Hide...)),
		agents:   cfg.Agents,
		caBundle: CABundle(cfg.ExtraCA),
		log:      cmp.Or(cfg.Log, slog.New(slog.DiscardHandler)),

		readyTimeout: readyTimeout,
	}
	if s.kind != None {
		s.tools.dropUnseen()
	}
	switch s.kind {
	case "":
		err = s.useEither(ctx, self)
	case Container:
		err = s.useContainer(ctx, self)
	case Bubblewrap:
		err = s.useBubblewrap(ctx, self)
	case None:
		s.backend = host{self: self}
		err = s.probe(ctx)
	default:
		err = fmt.Errorf("unknown sandbox %q: the kinds are %s, %s and %s", s.kind, Bubblewrap, Container, None)
	}
	if err != nil {
		return nil, err
	}
	return s, nil
}

func (s *Sandbox) useEither(ctx context.Context, self string) error {
	first := s.useBubblewrap(ctx, self)
	if first == nil || ctx.Err() != nil || runtime.GOOS != "linux" {
		return first
	}
	if second := s.useContainer(ctx, self); second != nil {
		return fmt.Errorf("%w\nContainers would do instead, but %w", first, second)
	}
	s.log.Info("bubblewrap does not work, so commands run in containers", "error", first)
	return nil
}

// Kind says how boxes without an image are run.
func (s *Sandbox) Kind() Kind { return s.kind }

// Layers reports whether a box with this image, or none, can have a Spec.Base.
func (s *Sandbox) Layers(image string) bool { return s.kind == Bubblewrap && s.overlay && image == "" }

// findProgram finds bubblewrap or an engine, which commands need not see.
func (s *Sandbox) findProgram(name string) (string, error) {
	if program, err := supervisor.LookPath(name, s.tools.given); err == nil {
		return program, nil
	}
	return exec.LookPath(name)
}

// LookPath finds a program where commands will find it.
func (s *Sandbox) LookPath(name string) (string, error) {
	return supervisor.LookPath(name, s.tools.path)
}

// Installed changes whenever a program is added to the PATH that commands get, replaced there or removed.
func (s *Sandbox) Installed() string {
	var stamp strings.Builder
	for _, dir := range s.tools.path {
		if info, err := os.Stat(dir); err == nil {
			fmt.Fprintln(&stamp, dir, info.ModTime().UnixNano())
		}
	}
	return stamp.String()
}

// probeWithOverlay falls back on copying private caches, where the kernel or the file system allows no overlay.
func (s *Sandbox) probeWithOverlay(ctx context.Context, overlay bool) error {
	if s.overlay = overlay; overlay && s.probe(ctx) == nil {
		return nil
	}
	s.overlay = false
	return s.probe(ctx)
}

// probe runs a command that writes to a private cache.
func (s *Sandbox) probe(ctx context.Context) error {
	dir, err := os.MkdirTemp(s.dir, "probe-")
	if err != nil {
		return err
	}
	defer s.discard(dir)
	work := filepath.Join(dir, "work")
	if err := os.Mkdir(work, 0o700); err != nil {
		return err
	}
	cache := Cache{Shared: filepath.Join(dir, "shared"), Private: filepath.Join(dir, "private")}
	box, err := s.Open(ctx, Spec{Checkout: work, Home: work, Cache: cache})
	if err != nil {
		return err
	}
	defer box.Close()
	var output strings.Builder
	code, err := box.Run(ctx, Command{Args: []string{"/bin/sh", "-c", `: >"$XDG_CACHE_HOME"`}, Stderr: &output})
	if err == nil && code != 0 {
		err = fmt.Errorf("a trial command exited %d: %s", code, strings.TrimSpace(output.String()))
	}
	return err
}
