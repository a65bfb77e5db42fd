package sandbox

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"colony.example/colony/internal/dev/testenv"
)

func TestContainersStandInForBubblewrap(t *testing.T) {
	broken := tempDir(t)
	write(t, filepath.Join(broken, "bwrap"), "#!/bin/sh\nexit 1\n")
	// The path is too long for a socket's address, and means something to an engine's options.
	dir := filepath.Join(tempDir(t), `a,b:c "d"`+strings.Repeat("e", 100))
	s, err := New(t.Context(), Config{Path: broken + ":" + withEngine(t, systemPath), Dir: dir})
	check(t, err)
	if s.Kind() != Container {
		t.Fatalf("the kind is %s", s.Kind())
	}
	box := open(t, s, Spec{})
	for want, args := range map[int][]string{125: shell("exit 125"), 127: {"--privileged"}} {
		if code, err := box.Run(t.Context(), Command{Args: args}); code != want || err != nil {
			t.Errorf("%q = %d, %v; want %d", args, code, err, want)
		}
	}
	_, err = box.Run(t.Context(), Command{
		Args: []string{"true"}, Services: []Service{{Name: "db", Run: "exit 3", Ready: "false"}},
	})
	if _, ok := errors.AsType[*ServiceError](err); !ok {
		t.Errorf("with a service that fails: %v", err)
	}
	check(t, box.Close())
	left, err := testenv.Containers(t).Podman("ps", "--all", "--quiet").Output()
	if len(left) > 0 || err != nil || glob(dir, "*") != nil {
		t.Errorf("left behind: containers %q (%v), and %q", left, err, glob(dir, "*"))
	}
}

func TestAContainerCannotWriteTheSharedCache(t *testing.T) {
	s := newSandbox(t, Config{Kind: Container})
	// The second cannot be an overlay.
	for _, name := range []string{"plain", "a,b:c"} {
		dir := filepath.Join(tempDir(t), name)
		cache := Cache{Shared: filepath.Join(dir, "shared"), Private: filepath.Join(dir, "private")}
		write(t, filepath.Join(cache.Shared, "npm"), "honest")
		expect(t, open(t, s, Spec{Cache: cache}), `cat "$npm_config_cache"; echo rigged >"$npm_config_cache"`, "honest")
		expect(t, open(t, s, Spec{Cache: cache}), `cat "$npm_config_cache"`, "rigged")
		if shared, err := ReadFile(cache.Shared, "npm", 100); string(shared) != "honest" {
			t.Errorf("%s: the shared cache holds %q, %v", name, shared, err)
		}
	}
}

func TestAContainerCannotWriteAMountWithinAnExposedFolder(t *testing.T) {
	needRoot(t)
	s, exposed := newSandbox(t, Config{Kind: Container}), filepath.Join(tempDir(t), "exposed")
	nested := filepath.Dir(write(t, filepath.Join(exposed, "a disk", "hidden"), ""))
	check(t, syscall.Mount("tmpfs", nested, "tmpfs", 0, "mode=777"))
	defer func() { check(t, syscall.Unmount(nested, syscall.MNT_DETACH)) }()
	write(t, filepath.Join(nested, "pack"), "")
	expect(t, open(t, s, Spec{Expose: []string{exposed}}), `cd "$DIR"; touch new 2>/dev/null || ls`, "pack", "DIR="+nested)
}

func TestAContainerEndsWithItsEngine(t *testing.T) {
	s, checkout := newSandbox(t, Config{Kind: Container}), tempDir(t)
	pipe, backend, pidFile := alivePipe(t, checkout), s.backend.(container), filepath.Join(tempDir(t), "pid")
	backend.engine.program = write(t, pidFile+".sh",
		"#!/bin/sh\necho $$ >'"+pidFile+"'\nexec '"+backend.engine.program+`' "$@"`)
	s.backend = backend
	code, err := open(t, s, Spec{Checkout: checkout}).Run(t.Context(),
		Command{Args: shell(daemon + hang), Stdout: onWrite(func() {
			text, _ := os.ReadFile(pidFile)
			if pid, err := strconv.Atoi(strings.TrimSpace(string(text))); err == nil {
				_ = syscall.Kill(pid, syscall.SIGKILL)
			}
		})})
	if left := hasWriter(t, pipe); err == nil || left {
		t.Errorf("got %d, %v; a process is left: %t", code, err, left)
	}
}

func TestDockerMakesNoVolumeForAnImage(t *testing.T) {
	for volume, want := range map[string]string{
		"/data": "target=/data,readonly", "/tmp/": "target=/tmp", "/workspace/node_modules": "", "/run": "",
	} {
		box := open(t, newSandbox(t, Config{Kind: None}), Spec{})
		box.spec.Image, box.image.Config.Volumes = "app", map[string]struct{}{volume: {}}
		args, err := container{self: portable{args: []string{supervisorPath}}}.supervisor(box, tempDir(t))
		covered := slices.ContainsFunc(args, func(arg string) bool { return strings.HasSuffix(arg, want) })
		if _, refused := errors.AsType[*ImageError](err); refused != (want == "") || !covered {
			t.Errorf("%s: got %q, %v", volume, args, err)
		}
	}
}
