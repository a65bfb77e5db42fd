package sandbox

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/testenv"
)

const systemPath = "/usr/bin:/bin"

// hang is a command that runs until it is ended.
const hang = "sleep infinity"

// newSandbox fills in what cfg leaves out. Its zero Kind is Bubblewrap.
func newSandbox(t *testing.T, cfg Config) *Sandbox {
	t.Helper()
	if cfg.Kind == Container && cfg.Path == "" && cfg.Dir == "" && cfg.Hide == nil && cfg.ExtraCA == nil {
		return plainContainers(t, cfg.Limits)
	}
	if cfg.Path == "" {
		cfg.Path = systemPath
	}
	switch cfg.Kind {
	case None:
	case Container:
		cfg.Path = withEngine(t, cfg.Path)
	default:
		cfg.Kind = Bubblewrap
		needBubblewrap(t)
	}
	if cfg.Dir == "" {
		cfg.Dir = tempDir(t)
	}
	s, err := New(t.Context(), cfg)
	check(t, err)
	return s
}

// probed spares most tests the trial container that New starts.
var probed *Sandbox

func plainContainers(t *testing.T, limits Limits) *Sandbox {
	t.Helper()
	if probed == nil {
		probed = newSandbox(t, Config{Kind: Container, Path: systemPath})
	}
	s := *probed
	s.dir, s.limits = tempDir(t), limits.WithDefaults()
	return &s
}

func needBubblewrap(t *testing.T) string {
	t.Helper()
	if runtime.GOOS != "linux" {
		testenv.Missing(t, "Linux")
	}
	bwrap := testenv.Program(t, "bwrap")
	if exec.Command(bwrap, "--unshare-all", "--ro-bind", "/", "/", "true").Run() != nil {
		testenv.Missing(t, "permission to create namespaces")
	}
	return bwrap
}

func eachKind(t *testing.T, test func(*testing.T, Kind)) {
	for _, kind := range []Kind{Bubblewrap, None} {
		t.Run(string(kind), func(t *testing.T) { test(t, kind) })
	}
}

// withContainers is eachKind for the tests that are worth a container's slow start.
func withContainers(t *testing.T, test func(*testing.T, Kind)) {
	eachKind(t, test)
	t.Run(string(Container), func(t *testing.T) { test(t, Container) })
}

func withEngine(t *testing.T, path string) string {
	t.Helper()
	return testenv.Containers(t).Bin + ":" + path
}

// eachContainment runs a test under bubblewrap, in a container with the host's tools, and in an image.
func eachContainment(t *testing.T, cfg Config, test func(*testing.T, *Sandbox, Spec)) {
	t.Run(string(Bubblewrap), func(t *testing.T) { test(t, newSandbox(t, cfg), Spec{}) })
	t.Run(string(Container), func(t *testing.T) {
		cfg.Kind = Container
		s := newSandbox(t, cfg)
		t.Run("host", func(t *testing.T) { test(t, s, Spec{}) })
		t.Run("image", func(t *testing.T) { test(t, s, Spec{Image: testenv.Containers(t).Image}) })
	})
}

// open gives the spec an empty checkout and home unless it has them.
func open(t *testing.T, s *Sandbox, spec Spec) *Box {
	t.Helper()
	if spec.Checkout == "" {
		spec.Checkout = tempDir(t)
	}
	if spec.Home == "" {
		spec.Home = tempDir(t)
	}
	box, err := s.Open(t.Context(), spec)
	check(t, err)
	t.Cleanup(func() { check(t, box.Close()) })
	return box
}

// try runs a script and returns its exit code and output.
func try(t *testing.T, box *Box, script string, env ...string) (int, string) {
	t.Helper()
	var output strings.Builder
	code, err := box.Run(t.Context(), Command{Args: shell(script), Env: env, Stdout: &output, Stderr: &output})
	check(t, err)
	return code, strings.TrimSpace(output.String())
}

// expect runs a script that must succeed and print want.
func expect(t *testing.T, box *Box, script, want string, env ...string) {
	t.Helper()
	if code, got := try(t, box, script, env...); code != 0 || got != want {
		t.Errorf("%s\nexited %d with %q, want %q", script, code, got, want)
	}
}

func shell(script string) []string { return []string{"sh", "-ec", script} }

func tempDir(t *testing.T) string {
	t.Helper()
	dir := realPath(t.TempDir())
	t.Cleanup(func() { check(t, RemoveAll(dir)) })
	return dir
}

// write makes an executable file that all may read, with its folders.
func write(t *testing.T, path, text string) string {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.WriteFile(path, []byte(text), 0o755))
	return path
}

func symlink(t *testing.T, target, path string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(t, os.Symlink(target, path))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
