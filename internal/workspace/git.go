// Package workspace is Colony's use of git on the host.
//
// Each repository has a bare mirror, which only Colony writes. Sandboxed code
// gets a checkout that borrows the mirror's objects, and from then on the host
// runs no git there: work comes back as a bundle, through a quarantine.
package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	gitTimeout = 30 * time.Minute // long enough for the first fetch of a large repository
	maxOutput  = 256 << 20
)

// signalHelpers passes a signal on to git's helpers.
// Git does not, and they would carry on with a push, or wait minutes for a remote.
const signalHelpers = `trap 'trap "" TERM; kill 0; wait' TERM; git "$@" & wait $!`

var errTooMuchOutput = errors.New("too much output")

// GitError is a failure of git, in git's own words.
type GitError struct{ command, stderr string }

func (e *GitError) Error() string { return "git " + e.command + ": " + e.stderr }

// git runs git in one folder, ignoring the operator's own git settings and never prompting.
type git struct {
	dir    string
	env    []string
	stdin  []byte
	limit  int  // on the output; zero means maxOutput
	remote bool // it talks to one, through helpers
}

func (g git) with(env ...string) git {
	g.env = slices.Concat(g.env, env)
	return g
}

func (g git) in(dir string) git     { g.dir = dir; return g }
func (g git) feed(stdin []byte) git { g.stdin = stdin; return g }
func (g git) atMost(limit int) git  { g.limit = limit; return g }

func (g git) output(ctx context.Context, args ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, gitTimeout, fmt.Errorf("no end after %s", gitTimeout))
	defer cancel()
	cmd := exec.CommandContext(ctx, "git", args...)
	if g.remote {
		cmd = exec.CommandContext(ctx, "sh", append([]string{"-c", signalHelpers, "git"}, args...)...)
	}
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = g.dir, bytes.NewReader(g.stdin), 5*time.Second
	// Unlike a kill, this lets git remove its lock files.
	cmd.Cancel, cmd.SysProcAttr = func() error { return cmd.Process.Signal(syscall.SIGTERM) }, diesWithColony()
	cmd.SysProcAttr.Setpgid = g.remote
	cmd.Env = g.environment()
	stdout, stderr := &boundedBuffer{limit: cmp.Or(g.limit, maxOutput)}, &boundedBuffer{limit: 1 << 20}
	cmd.Stdout, cmd.Stderr = stdout, stderr

	switch err := cmd.Run(); {
	case ctx.Err() != nil:
		return nil, fmt.Errorf("git %s: %w", args[0], context.Cause(ctx))
	case stdout.overflowed:
		return nil, fmt.Errorf("git %s: %w", args[0], errTooMuchOutput)
	case err != nil:
		return nil, &GitError{args[0], cmp.Or(string(bytes.TrimSpace(stderr.content)), err.Error())}
	}
	return stdout.content, nil
}

func (g git) environment() []string {
	return append([]string{
		"PATH=" + os.Getenv("PATH"), "LC_ALL=C",
		"GIT_CONFIG_GLOBAL=" + os.DevNull, "GIT_CONFIG_NOSYSTEM=1", "GIT_ATTR_NOSYSTEM=1",
		"GIT_TERMINAL_PROMPT=0", "GIT_LITERAL_PATHSPECS=1", "GIT_HTTP_LOW_SPEED_LIMIT=1", "GIT_HTTP_LOW_SPEED_TIME=120",
	}, g.env...)
}

func (g git) run(ctx context.Context, args ...string) error {
	_, err := g.output(ctx, args...)
	return err
}

func (g git) line(ctx context.Context, args ...string) (string, error) {
	out, err := g.output(ctx, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// records splits the output of a command that was given -z.
func (g git) records(ctx context.Context, args ...string) ([]string, error) {
	out, err := g.output(ctx, args...)
	return strings.FieldsFunc(string(out), func(r rune) bool { return r == 0 }), err
}

// boundedBuffer fails a write past its limit, which closes the pipe and so ends git.
type boundedBuffer struct {
	content    []byte
	limit      int
	overflowed bool
}

func (b *boundedBuffer) Write(p []byte) (int, error) {
	if b.overflowed = len(b.content)+len(p) > b.limit; b.overflowed {
		return 0, io.ErrShortWrite
	}
	b.content = append(b.content, p...)
	return len(p), nil
}
