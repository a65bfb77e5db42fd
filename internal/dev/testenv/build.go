package testenv

import (
	"fmt"
	"os/exec"
)

// Install puts the program of a main package in a folder. Unlike go build, go run keeps what it
// links in the build cache, so a program whose source has not changed costs only the copy.
func Install(pkg, dir string) error {
	if err := run(exec.Command("go", "run", "-exec", "cp", pkg, dir)); err != nil {
		return fmt.Errorf("building %s: %w", pkg, err)
	}
	return nil
}
