package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"colony": func() { os.Exit(Main(context.Background())) }})
}

func TestTranscripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 "../../../testdata/cli",
		RequireExplicitExec: true,
		Setup:               newUser,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "shop": shop, "calls": calls, "await": awaitFile, "remember": remember, "untouched": untouched,
		},
	})
}

// A gc that git left running in the background would change files under a script's next line.
const gitconfig = `[user]
name = Tester
email = tester@example.com
[gc]
autoDetach = false
[maintenance]
autoDetach = false
`

// newUser has the scripted agent on their PATH, and stand-ins for the programs that keep a machine awake.
func newUser(env *testscript.Env) error {
	script, err := os.ReadFile("../../../testdata/cli/agent.sh")
	bin := filepath.Join(env.WorkDir, "bin")
	inhibitor := []byte("#!/bin/sh\necho held >>\"$HOME/awake\"; cat; echo released >>\"$HOME/awake\"\n")
	env.Setenv("HOME", env.WorkDir)
	env.Setenv("PATH", bin+":"+env.Getenv("PATH"))
	env.Setenv("COLONY_SANDBOX", "none")
	env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
	return errors.Join(err, os.MkdirAll(bin, 0o755), os.WriteFile(filepath.Join(bin, "agent"), script, 0o755),
		os.WriteFile(filepath.Join(bin, "systemd-inhibit"), inhibitor, 0o755),
		os.WriteFile(filepath.Join(bin, "caffeinate"), inhibitor, 0o755),
		os.WriteFile(filepath.Join(env.WorkDir, ".gitconfig"), []byte(gitconfig), 0o644))
}

// exits is exec with an exact exit code: exits 2 colony serve
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	if ts.Check(err); strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// shop makes the current folder a repository whose gate fails if there is a file "broken".
// Its arguments are more lines of settings.
func shop(ts *testscript.TestScript, _ bool, settings []string) {
	settings = append(settings, "runner: command", "command: [agent]", "gates: {test: sh test.sh}\n")
	ts.Check(errors.Join(
		os.MkdirAll(ts.MkAbs(".github"), 0o755),
		os.WriteFile(ts.MkAbs(".github/colony.yml"), []byte(strings.Join(settings, "\n")), 0o644),
		os.WriteFile(ts.MkAbs("test.sh"), []byte("! ls broken\n"), 0o644),
		ts.Exec("sh", "-c", "git init -q -b main && git add -A && git commit -q -m First"),
	))
}

// calls compares the agent's calls since it was last used.
func calls(ts *testscript.TestScript, _ bool, want []string) {
	file := filepath.Join(ts.Getenv("WORK"), "calls")
	log, _ := os.ReadFile(file) // there may have been none
	if got := strings.ReplaceAll(strings.TrimSpace(string(log)), "\n", " "); got != strings.Join(want, " ") {
		ts.Fatalf("the calls were %q, want %q", got, want)
	}
	ts.Check(os.WriteFile(file, nil, 0o644))
}

func awaitFile(ts *testscript.TestScript, _ bool, args []string) {
	for polls, watchdog := time.Tick(20*time.Millisecond), time.After(2*time.Minute); !exists(ts.MkAbs(args[0])); {
		select {
		case <-polls:
		case <-watchdog:
			ts.Fatalf("gave up waiting for %s", args[0])
		}
	}
}

// remember notes a checkout's files, index, settings and current branch, for untouched.
func remember(ts *testscript.TestScript, _ bool, _ []string) {
	ts.Setenv("REMEMBERED", fingerprint(ts))
}

func untouched(ts *testscript.TestScript, _ bool, _ []string) {
	if before, now := ts.Getenv("REMEMBERED"), fingerprint(ts); now != before {
		ts.Fatalf("the checkout was\n%s\nand is\n%s", before, now)
	}
}

func fingerprint(ts *testscript.TestScript) (all string) {
	root := os.DirFS(ts.MkAbs("."))
	ts.Check(fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case name == ".git/objects" || name == ".git/refs/heads/colony" || name == ".git/logs/refs/heads/colony":
			return fs.SkipDir
		case err != nil || entry.IsDir():
			return err
		}
		content, err := fs.ReadFile(root, name)
		info, failed := entry.Info()
		if failed == nil {
			all += fmt.Sprintf("%s %.4x %s\n", name, sha256.Sum256(content), info.ModTime())
		}
		return errors.Join(err, failed)
	}))
	return all
}
