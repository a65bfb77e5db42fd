package sandbox

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestExitCodes(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		checkout := tempDir(t)
		write(t, filepath.Join(checkout, "own-script"), "#!/bin/sh\nexit 4\n")
		write(t, filepath.Join(checkout, "garbage"), "\x00\x01")
		check(t, os.WriteFile(filepath.Join(checkout, "notes"), nil, 0o644))
		box := open(t, newSandbox(t, Config{Kind: kind}), Spec{Checkout: checkout})
		for _, c := range []struct {
			args   []string
			code   int
			stderr string
		}{
			{[]string{"true"}, 0, ""},
			{[]string{"./own-script"}, 4, ""},
			{shell("kill -TERM $$"), 143, ""},
			{shell("echo oops >/dev/stderr; exit 1"), 1, "oops"},
			{[]string{"own-script"}, 127, "own-script"},
			{[]string{"./absent"}, 127, "absent"},
			{[]string{"--bind", "/", "/"}, 127, "--bind"},
			{[]string{"./notes"}, 126, "notes"},
			{[]string{"./garbage"}, 126, "garbage"},
			{[]string{"echo", "\x00"}, 126, "echo"},
		} {
			var stderr strings.Builder
			code, err := box.Run(t.Context(), Command{Args: c.args, Stderr: &stderr})
			if code != c.code || err != nil || !strings.Contains(stderr.String(), c.stderr) {
				t.Errorf("%q = %d, %v, %q; want %d and %q", c.args, code, err, &stderr, c.code, c.stderr)
			}
		}
	})
}

func TestStreams(t *testing.T) {
	withContainers(t, func(t *testing.T, kind Kind) {
		box := open(t, newSandbox(t, Config{Kind: kind}), Spec{})
		prompt := strings.Repeat("a long prompt\n", 100_000)
		var stdout, stderr strings.Builder
		_, err := box.Run(t.Context(), Command{
			Args: shell("cat; echo done >&2"), Stdin: strings.NewReader(prompt), Stdout: &stdout, Stderr: &stderr,
		})
		if err != nil || stdout.String() != prompt || stderr.String() != "done\n" {
			t.Errorf("got %d of %d bytes, %q, %v", stdout.Len(), len(prompt), &stderr, err)
		}
		expect(t, box, "echo 1; echo 2 >&2; echo 3; cat", "1\n2\n3")

		silent, writer := io.Pipe()
		defer writer.Close()
		if code, err := box.Run(t.Context(), Command{Args: []string{"true"}, Stdin: silent}); code != 0 || err != nil {
			t.Errorf("with input that never ends: %d, %v", code, err)
		}
		silent.Close()
		if _, err := box.Run(t.Context(), Command{Args: []string{"yes"}, Stdout: writer}); !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("with output that fails: %v", err)
		}
		var broken *strings.Builder
		_, err = box.Run(t.Context(), Command{Args: []string{"yes"}, Stdout: broken})
		if err == nil || !strings.Contains(err.Error(), "a bug in Colony") {
			t.Errorf("with output that panics: %v", err)
		}
	})
}

func TestCheckoutAndHomeLastButTemporaryFilesDoNot(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		scratch, home := tempDir(t), tempDir(t)
		box := open(t, newSandbox(t, Config{Kind: kind, Dir: scratch}), Spec{Home: home})
		expect(t, box, `echo work >file; touch "$TMPDIR/left"; echo "$HOME"`, box.Home)
		check(t, os.WriteFile(filepath.Join(home, "answer"), []byte("more "), 0o600))
		expect(t, box, `cat file >>~/answer; ls "$TMPDIR"`, "")
		if answer, err := ReadFile(home, "answer", 100); string(answer) != "more work\n" {
			t.Errorf("answer = %q, %v", answer, err)
		}
		check(t, box.Close())
		if left := glob(scratch, "*"); left != nil {
			t.Errorf("left behind: %q", left)
		}
	})
}

func TestEnvironment(t *testing.T) {
	t.Setenv("GITHUB_TOKEN", "canary")
	eachKind(t, func(t *testing.T, kind Kind) {
		box := open(t, newSandbox(t, Config{Kind: kind, Path: ".:bin::" + systemPath, ExtraCA: []byte("extra CA\n")}), Spec{
			Env: []string{"LANG=spec", "TZ=spec"},
		})
		expect(t, box, `echo "${PATH#$PWD/} $CI [$GITHUB_TOKEN$HTTPS_PROXY$NO_COLOR] $LANG $TZ"`,
			ToolsFolder+"/bin:"+systemPath+" true [] spec own", "TZ=own")
		expect(t, box, `tail -n1 "$SSL_CERT_FILE"; tail -n1 "$NODE_EXTRA_CA_CERTS"`, "extra CA\nextra CA")
	})
}

func TestAnEndedContextRunsNothing(t *testing.T) {
	checkout, cause := tempDir(t), errors.New("the issue was closed")
	ctx, cancel := context.WithCancelCause(t.Context())
	cancel(cause)
	box := open(t, newSandbox(t, Config{Kind: None}), Spec{Checkout: checkout})
	if _, err := box.Run(ctx, Command{Args: shell("touch ran")}); !errors.Is(err, cause) || glob(checkout, "*") != nil {
		t.Errorf("got %v and %q", err, glob(checkout, "*"))
	}
}

func TestNewSaysWhatToDo(t *testing.T) {
	needBubblewrap(t)
	t.Setenv("PATH", "")
	broken := tempDir(t)
	write(t, filepath.Join(broken, "bwrap"),
		"#!/bin/sh\necho 'bwrap: No permissions to create a new namespace' >&2; exit 1\n")
	write(t, filepath.Join(broken, "podman"), "#!/bin/sh\necho 'cannot find a range' >&2; exit 125\n")
	for _, c := range []struct {
		cfg  Config
		want []string
	}{
		{Config{}, []string{"apt install bubblewrap", "apt install podman"}},
		{Config{Kind: Container, Path: broken}, []string{"cannot find a range", "/etc/subuid"}},
		{Config{Path: broken}, []string{"No permissions", "user namespaces"}},
		{Config{Kind: "chroot"}, []string{"chroot", "bwrap"}},
	} {
		c.cfg.Dir = tempDir(t)
		_, err := New(t.Context(), c.cfg)
		for _, want := range c.want {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want it to say %q", err, want)
			}
		}
	}
}

func TestWhatARepositoryInstallsDoesNotStandInForColonysPrograms(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		agents := tempDir(t)
		check(t, os.Chmod(agents, 0o755))
		check(t, os.WriteFile(filepath.Join(agents, "agent"), []byte("#!/usr/bin/env sh\necho real; git\n"), 0o755))
		box := open(t, newSandbox(t, Config{Kind: kind, Path: agents + ":" + systemPath}), Spec{})
		expect(t, box, `mkdir -p `+ToolsFolder+`/bin && cd `+ToolsFolder+`/bin
			for name in agent sh git; do printf '#!/bin/sh\necho planted %s\n' $name >$name; chmod +x $name; done`, "")
		for want, c := range map[string]Command{
			"real\nplanted git\n": {Args: []string{"agent"}},
			"git\n":               {Args: shell("git --version | cut -c-3"), Own: true},
		} {
			var out strings.Builder
			c.Stdout = &out
			if _, err := box.Run(t.Context(), c); err != nil || out.String() != want {
				t.Errorf("%q printed %q (%v), want %q", c.Args, &out, err, want)
			}
		}
	})
}
