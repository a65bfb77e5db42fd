package sandbox

import (
	"cmp"
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"

	"colony.example/colony/internal/sandbox/supervisor"
)

// container is the backend of kind Container.
type container struct {
	engine engine
	images *images
	self   portable
}

func (s *Sandbox) useContainer(ctx context.Context, self string) error {
	if runtime.GOOS != "linux" {
		return errors.New("the container sandbox needs Linux: run Colony on a Linux machine or in a virtual one")
	}
	supervisor, err := makePortable(ctx, self)
	if err != nil {
		return err
	}
	s.kind, s.user = Container, sandboxUser()
	var failures []error
	for _, name := range []string{"podman", "docker"} {
		program, err := s.findProgram(name)
		if err != nil {
			continue
		}
		if err = s.useEngine(ctx, program, supervisor); err == nil || ctx.Err() != nil {
			return err
		}
		failures = append(failures, fmt.Errorf("%s: %w", name, err))
	}
	if failures == nil {
		return errors.New("neither podman nor docker is on PATH: " + advice().InstallEngine)
	}
	return fmt.Errorf("%w; %s", errors.Join(failures...), advice().EngineAccess)
}

func (s *Sandbox) useEngine(ctx context.Context, program string, self portable) error {
	e, err := findEngine(ctx, program)
	if err != nil {
		return err
	}
	s.backend = container{e, &images{engine: e, pullTimeout: pullTimeout}, self}
	return s.probeWithOverlay(ctx, e.podman) // only Podman mounts them
}

func (container) inside(folders) folders { return mountPoints }

func (c container) prepare(ctx context.Context, b *Box) (err error) {
	if b.spec.Image == "" {
		b.image, err = c.images.blank(ctx, b.sandbox.tools)
		return err
	}
	if b.image, err = c.images.named(ctx, b.spec.Image); err != nil {
		return err
	}
	return c.images.check(ctx, b)
}

func (c container) supervisor(b *Box, tmp string) ([]string, error) {
	args := append(c.engine.isolation(b.sandbox.user),
		"--rm", "--pull=never", "--name="+containerName(tmp), "--entrypoint="+c.self.args[0])
	// The image's variables are for the command, which gets them in the job. LD_PRELOAD is not for the supervisor.
	for _, variable := range b.image.Config.Env {
		if name, _, _ := strings.Cut(variable, "="); plainName.MatchString(name) && name != supervisor.SocketVariable {
			args = append(args, "--env="+name+"=")
		}
	}
	args = append(args, "--env="+supervisor.SocketVariable+"="+filepath.Join(socketFolder, socketName))

	m := newMounts(tmp)
	m.findNested()
	m.folder("/run/secrets", false) // where Podman would put the host's subscription keys
	m.showBox(b)
	m.file("/etc/resolv.conf", "") // Docker would copy the host's
	for inside, path := range c.self.files {
		m.readOnly(path, inside)
	}
	m.fail(os.Mkdir(filepath.Join(tmp, "socket"), 0o755))
	m.readOnly(filepath.Join(tmp, "socket"), socketFolder)
	if !c.engine.podman {
		m.coverVolumes(b)
	}
	if cache := b.cache; cache.lower != "" {
		overlay := fmt.Sprintf("O,upperdir=%s,workdir=%s", cache.dir, cache.work)
		args = append(args, "--volume="+cache.lower+":"+mountPoints.cache+":"+overlay)
	}
	targets, err := m.finish()
	for _, target := range targets {
		fields := []string{"type=bind", "source=" + m.byTarget[target].source, "target=" + target}
		if !m.byTarget[target].writable {
			fields = append(fields, "readonly")
		}
		var option strings.Builder
		_ = csv.NewWriter(&option).WriteAll([][]string{fields}) // a Builder never fails
		args = append(args, "--mount="+strings.TrimSuffix(option.String(), "\n"))
	}
	return slices.Concat([]string{"run"}, args, []string{b.image.ID}, c.self.args[1:]), err
}

var plainName = regexp.MustCompile(`^\w+$`)

// lazyContainers runs the boxes that have an image, when the others run under bubblewrap.
// It is made on first need, so that an engine can be installed without a restart.
type lazyContainers struct {
	self    string
	mu      sync.Mutex
	sandbox *Sandbox
}

// forImage returns the sandbox that runs an image, or the host's toolchains if the name is empty.
func (s *Sandbox) forImage(ctx context.Context, name string) (*Sandbox, error) {
	switch {
	case name != "" && !ValidImage(name):
		return nil, &ImageError{name, "is not a name in a registry, such as node:22 or registry.example/team/ci:1"}
	case name == "" || s.kind == Container:
		return s, nil
	case s.kind == None:
		return nil, &ImageError{name,
			fmt.Sprintf("needs the sandbox %s or %s, and this server's is %s", Bubblewrap, Container, None)}
	}
	s.containers.mu.Lock()
	defer s.containers.mu.Unlock()
	if s.containers.sandbox == nil {
		other := *s
		if err := other.useContainer(ctx, s.containers.self); err != nil {
			return nil, cmp.Or(ctx.Err(), error(&ImageError{name, "needs a container engine: " + err.Error()}))
		}
		s.containers.sandbox = &other
	}
	return s.containers.sandbox, nil
}
