// Package sandboxtest runs a test's script in a real sandbox.
package sandboxtest

import (
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/sandbox"
)

// Run returns the output of a script that is given the files, and can reach only the handler, at $GATEWAY.
func Run(t *testing.T, cfg sandbox.Config, gateway http.Handler, files fs.FS, script string) string {
	t.Helper()
	if exec.Command(testenv.Program(t, "bwrap"), "--unshare-all", "--ro-bind", "/", "/", "true").Run() != nil {
		testenv.Missing(t, "permission to create namespaces")
	}
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	cfg.Dir = t.TempDir()
	s, err := sandbox.New(t.Context(), cfg)
	check(err)
	checkout := t.TempDir()
	check(os.CopyFS(checkout, files))
	box, err := s.Open(t.Context(), sandbox.Spec{Checkout: checkout, Home: t.TempDir(), Gateway: gateway})
	check(err)
	defer box.Close()
	var out strings.Builder
	_, err = box.Run(t.Context(), sandbox.Command{
		Args: []string{"sh", "-ec", script}, Env: []string{"GATEWAY=" + box.GatewayURL}, Stdout: &out, Stderr: &out,
	})
	check(err)
	return out.String()
}
