package cilog_test

import (
	"os"
	"os/exec"
	"strings"
	"testing"
	"testing/fstest"

	"colony.example/colony/internal/dev/testenv"
)

func TestTheCauseSurvivesMegabytesOfNoise(t *testing.T) {
	const goTest = `package cart
import "testing"
func TestTotal(t *testing.T) { t.Error("total is 7, want 9: connection reset by peer") }`
	before, after := noise(1<<20), noise(1<<20)
	for _, c := range []struct{ command, file, source, cause string }{
		{"go test ./...", "cart_test.go", goTest, "total is 7, want 9"},
		{"go test -v ./...", "cart_test.go", goTest, "total is 7, want 9"},
		{"go test -json ./...", "cart_test.go", goTest, "total is 7, want 9"},
		{"go build ./...", "cart.go", "package cart\nvar total = discount", "undefined: discount"},
		{
			"gcc -Wall -fdiagnostics-color=always -c cart.c", "cart.c", "int total(void) { int spare; return discount; }",
			"undeclared",
		},
		{
			"node --test", "cart.test.js",
			`require("node:test")("total", () => require("node:assert").equal(7, 9, "total is " + 7));`, "total is 7",
		},
		{
			"python3 -m unittest", "test_cart.py",
			"import unittest\nclass Cart(unittest.TestCase):\n  def test_total(self): self.assertEqual(7, 9)",
			"AssertionError: 7 != 9",
		},
	} {
		t.Run(c.command, func(t *testing.T) {
			t.Parallel()
			output := runFailing(t, c.command,
				fstest.MapFS{"go.mod": {Data: []byte("module cart\n")}, c.file: {Data: []byte(c.source)}})
			for _, limit := range []int{2000, 50_000} {
				got := digest(t, limit,
					script("make selftest", "--- FAIL: TestOnPurpose (0.00s)\nwrite: no space left on device\n"),
					script(c.command, before+output+after+"giving up\n"+exit1),
					cleanup)
				expectIn(t, got.Excerpt, "$ "+c.command+"\n", c.cause, "giving up\nProcess completed with exit code 1.")
				if strings.Contains(got.Excerpt, "TestOnPurpose") || got.Infrastructure != "" {
					t.Errorf("misled by the noise: %+v", got)
				}
			}
		})
	}
}

func runFailing(t *testing.T, command string, project fstest.MapFS) string {
	t.Helper()
	args := strings.Fields(command)
	cmd := exec.CommandContext(t.Context(), testenv.Program(t, args[0]), args[1:]...)
	cmd.Dir = t.TempDir()
	cmd.Env = append(cmd.Environ(), "GOFLAGS=", "GOPROXY=off", "LC_ALL=C")
	if err := os.CopyFS(cmd.Dir, project); err != nil {
		t.Fatal(err)
	}
	output, err := cmd.CombinedOutput()
	if err == nil {
		t.Fatalf("%s passed:\n%s", command, output)
	}
	return string(output)
}
