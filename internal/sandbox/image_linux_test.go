package sandbox

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"colony.example/colony/internal/dev/testenv"
)

func TestImageNames(t *testing.T) {
	for _, name := range []string{
		"node", "node:22-slim", "docker:27", "registry.example:5000/a_b/c-d:v1.2", "a/b@sha256:" + strings.Repeat("0", 64),
	} {
		if !ValidImage(name) {
			t.Errorf("%q is refused", name)
		}
	}
	// Were a name let through, this sandbox would give another error.
	s := newSandbox(t, Config{Kind: None})
	for _, name := range []string{
		"--privileged", "-v", "/var/lib/root", "./root", "../root", "a/../b",
		"oci:app", "oci:5000/app", "dir:/tmp", "dir:tmp", "docker-archive:app.tar",
		"docker-daemon:app", "containers-storage:app", "docker://app", "app\n", "app --privileged", strings.Repeat("a", 600),
	} {
		_, err := s.Open(t.Context(), Spec{Checkout: ".", Home: ".", Image: name})
		if _, ok := errors.AsType[*ImageError](err); !ok {
			t.Errorf("%q: got %v", name, err)
		}
	}
}

func TestAnImageNeedsAnEngine(t *testing.T) {
	bwrap := tempDir(t)
	symlink(t, needBubblewrap(t), filepath.Join(bwrap, "bwrap"))
	for kind, want := range map[Kind]string{
		Bubblewrap: "apt install podman", None: "needs the sandbox bwrap or container",
	} {
		t.Run(string(kind), func(t *testing.T) {
			s := newSandbox(t, Config{Kind: kind, Path: bwrap})
			t.Setenv("PATH", "")
			_, err := s.Open(t.Context(), Spec{Checkout: tempDir(t), Home: tempDir(t), Image: "app"})
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want it to say %q", err, want)
			}
		})
	}
}

func TestAnImageUnderBubblewrap(t *testing.T) {
	t.Setenv("HTTPS_PROXY", "http://canary.invalid")
	agents := testenv.NodeModule(t, ".bin") + ":" + filepath.Dir(testenv.Program(t, "node"))
	s := newSandbox(t, Config{Path: withEngine(t, agents+":"+systemPath), Agents: []string{"claude", "codex"}})
	box := open(t, s, Spec{Image: testenv.Containers(t).Image, Env: []string{"CI=spec"}})
	expect(t, box, `echo $PATH $FROM_IMAGE $HOME $CI; env | grep -c canary || true; command -v tar || echo none of the host
		claude --version | grep -o 'Claude Code'; codex --version 2>&1 | grep -o ^codex`,
		"/workspace/.git/tools/bin:/image/bin:/usr/bin:"+launcherPath+
			" yes /home/agent spec\n0\nnone of the host\nClaude Code\ncodex")
	if s.Kind() != Bubblewrap {
		t.Errorf("the kind became %s", s.Kind())
	}
}

// Root's data folder is in /root, which images close to other users.
func TestAnImagesHomesDoNotHideExposedFolders(t *testing.T) {
	m := newMounts(tempDir(t))
	m.clearHomes([]string{"/root/.local/objects", "/home/ubuntu/objects", "/usr/local/objects"})
	m.readOnly(tempDir(t), "/root/.local/objects")
	_, err := m.finish()
	check(t, err)
	if len(m.byTarget) != 3 || !m.byTarget["/home/ubuntu"].scratch ||
		glob(m.byTarget["/root"].source, ".local/objects") == nil {
		t.Errorf("got %+v", m.byTarget)
	}
}

func TestAMissingImageIsPulledOnce(t *testing.T) {
	engine, bin := testenv.Containers(t), tempDir(t)
	t.Setenv("GITHUB_TOKEN", "canary")
	// This podman plays the registry too.
	write(t, filepath.Join(bin, "podman"), `#!/bin/sh
podman='`+engine.Bin+`/podman'
[ "$1" = pull ] || exec "$podman" "$@"
for name; do name=${name#docker://}; done
echo "$name$GITHUB_TOKEN" >>'`+bin+`/pulls'
case $name in
*/good) exec "$podman" tag `+engine.Image+` "$name" ;;
*/empty) tar -cC '`+bin+`' pulls | "$podman" import - "$name" ;;
*/slow) : >'`+bin+`/pulling'; exec sleep infinity ;;
*) echo manifest unknown >&2; exit 125 ;;
esac`)
	s, err := New(t.Context(), Config{Kind: Container, Path: bin + ":" + withEngine(t, systemPath), Dir: tempDir(t)})
	check(t, err)
	checkout, registry := tempDir(t), "registry.invalid/"+strings.ToLower(filepath.Base(filepath.Dir(bin)))
	use := func(ctx context.Context, name string) error {
		box, err := s.Open(ctx, Spec{Checkout: checkout, Home: checkout, Image: registry + name})
		if err != nil {
			return err
		}
		return box.Close()
	}

	var boxes errgroup.Group
	for range 2 {
		boxes.Go(func() error { return use(t.Context(), "/good") })
	}
	check(t, boxes.Wait())
	if pulls, err := os.ReadFile(filepath.Join(bin, "pulls")); string(pulls) != registry+"/good\n" {
		t.Errorf("pulled %q, %v", pulls, err)
	}

	refused := func(name, want string) {
		t.Helper()
		err := use(t.Context(), name)
		if refusal, ok := errors.AsType[*ImageError](err); !ok || !strings.Contains(refusal.Reason, want) {
			t.Errorf("%s: got %v, want it to say %q", name, err, want)
		}
	}
	refused("/absent", "manifest unknown")
	refused("/empty", "needs sh and git")

	pulling := filepath.Join(bin, "pulling")
	check(t, syscall.Mkfifo(pulling, 0o600))
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		defer cancel()
		_, _ = os.ReadFile(pulling) // until the pull has begun
	}()
	if err := use(ctx, "/slow"); !errors.Is(err, context.Canceled) {
		t.Errorf("when the caller gives up, the image is blamed: %v", err)
	}
	s.backend.(container).images.pullTimeout = time.Nanosecond
	refused("/slow", "took more than")
}
