package githubsim_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// A clone is a working copy that talks to the simulator over HTTP.
type clone struct {
	t   *testing.T
	dir string
}

func (w *world) clone() clone {
	c := clone{w.t, w.t.TempDir()}
	c.git("clone", w.remote(w.token(nil)), ".")
	return c
}

func (c clone) try(args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=App", "-c", "user.email=app@example.com"}, args...)...)
	cmd.Dir = c.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1", "GIT_TERMINAL_PROMPT=0"}
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (c clone) git(args ...string) string {
	c.t.Helper()
	out, err := c.try(args...)
	if err != nil {
		c.t.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return out
}

func (c clone) wantFailure(message string, args ...string) {
	c.t.Helper()
	if out, err := c.try(args...); err == nil || !strings.Contains(out, message) {
		c.t.Errorf("git %v: %v, want a failure with %q in:\n%s", args, err, message, out)
	}
}

func (c clone) commit(path, content string) string {
	c.t.Helper()
	path = filepath.Join(c.dir, path)
	check(c.t, os.MkdirAll(filepath.Dir(path), 0o755))
	check(c.t, os.WriteFile(path, []byte(content), 0o644))
	c.git("add", ".")
	c.git("commit", "--message", "Change a file")
	return c.git("rev-parse", "HEAD")
}
