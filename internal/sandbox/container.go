package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"colony.example/colony/internal/sandbox/supervisor"
)

const (
	engineAdvice = "install Podman with `apt install podman`, `dnf install podman` or the like, or install Docker"
	accessAdvice = "Podman needs root, or a user with ranges in /etc/subuid and /etc/subgid; " +
		"Docker needs a daemon on this machine that runs as root, and a user who may use it"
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
		return errors.New("neither podman nor docker is on PATH: " + engineAdvice)
	}
	return fmt.Errorf("%w; %s", errors.Join(failures...), accessAdvice)
}

func (s *Sandbox) useEngine(ctx context.Context, program string, self portable) error {
	e, err := findEngine(ctx, program)
	if err != nil {
		return err
	}
	s.backend = container{e, newImages(e), self}
	// Only Podman mounts overlays, and only where the kernel and the file system allow them.
	if s.overlay = e.podman; s.overlay && s.probe(ctx) == nil {
		return nil
	}
	s.overlay = false
	return s.probe(ctx)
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
	args := slices.Concat([]string{"run", "--rm", "--pull=never", "--name=" + containerName(tmp)}, c.engine.isolation(b.sandbox.user))
	// The image's variables are for the command, which gets them in the job. LD_PRELOAD is not for the supervisor.
	for _, variable := range b.image.Config.Env {
		if name, _, _ := strings.Cut(variable, "="); plainName.MatchString(name) && name != supervisor.LineVariable {
			args = append(args, "--env="+name+"=")
		}
	}
	args = append(args, "--env="+supervisor.LineVariable+"="+filepath.Join(lineFolder, lineName), "--entrypoint="+c.self.args[0])

	m := newMounts(tmp)
	m.folder(mountPoints.tmp, true)
	m.folder("/dev/shm", true)
	m.folder("/run/secrets", false) // where Podman would put the host's subscription keys
	if b.spec.Image == "" {
		m.showToolchains(b.sandbox.tools)
	} else {
		m.lendAgents(b.sandbox)
		m.clearHomes(b.spec.Expose)
	}
	m.showFolders(b)
	for name, text := range identityFiles(b.sandbox.user) {
		m.file("/etc/"+name, text)
	}
	m.file("/etc/resolv.conf", "") // Docker would copy the host's
	for inside, path := range c.self.files {
		m.readOnly(path, inside)
	}
	m.note(os.Mkdir(filepath.Join(tmp, "line"), 0o755))
	m.readOnly(filepath.Join(tmp, "line"), lineFolder)
	if !c.engine.podman {
		m.coverVolumes(b)
	}
	if b.cache.lower != "" {
		args = append(args, fmt.Sprintf("--volume=%s:%s:O,upperdir=%s,workdir=%s", b.cache.lower, mountPoints.cache, b.cache.dir, b.cache.work))
	}
	options, err := m.options()
	return slices.Concat(args, options, []string{b.image.ID}, c.self.args[1:]), err
}

var plainName = regexp.MustCompile(`^\w+$`)
