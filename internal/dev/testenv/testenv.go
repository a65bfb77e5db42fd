// Package testenv finds what some tests need beyond Go and git, and skips
// those tests, naming what is missing, where it is absent. .ci/run installs all
// of it and sets COLONY_TEST_NO_SKIP, which turns each skip into a failure.
package testenv

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Missing skips the test for want of something.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("COLONY_TEST_NO_SKIP") != "" {
		t.Fatalf("needs %s", what)
	}
	t.Skipf("needs %s", what)
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name+" on PATH")
	}
	return path
}

// NodeModule returns a path under node_modules in the folder that
// COLONY_TEST_TOOLS names. The agent CLIs come only from there, so that a test
// never starts the developer's own signed-in client.
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	tools := os.Getenv("COLONY_TEST_TOOLS")
	path := filepath.Join(tools, "node_modules", name)
	if _, err := os.Stat(path); tools == "" || err != nil {
		Missing(t, "node_modules/"+name+" under $COLONY_TEST_TOOLS (.ci/run installs it)")
	}
	return path
}

// Install puts the program of a main package in a folder. Unlike go build, go run keeps what it
// links in the build cache, so a program whose source has not changed costs only the copy.
func Install(pkg, dir string) error {
	if err := run(exec.Command("go", "run", "-exec", "cp", pkg, dir)); err != nil {
		return fmt.Errorf("building %s: %w", pkg, err)
	}
	return nil
}
