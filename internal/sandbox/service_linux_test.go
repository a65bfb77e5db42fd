package sandbox

import (
	"errors"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"colony.example/colony/internal/sandbox/supervisor"
)

func TestServices(t *testing.T) {
	eachKind(t, func(t *testing.T, kind Kind) {
		checkout := tempDir(t)
		pipe := alivePipe(t, checkout)
		for _, signal := range []string{"asked", "started"} {
			check(t, syscall.Mkfifo(filepath.Join(checkout, signal), 0o600))
		}
		box := open(t, newSandbox(t, Config{Kind: kind}), Spec{Checkout: checkout, Env: []string{"A=spec"}})
		var output strings.Builder
		code, err := box.Run(t.Context(), Command{
			Args: shell("cat first second -"), Env: []string{"B=command"},
			Stdin: strings.NewReader("input"), Stdout: &output, Stderr: &output,
			Services: []Service{
				// The first is ready only once the second has started, and its check has failed.
				{
					Name: "first", Run: `cat; cat asked started; echo $A $B >new; mv new first; ` + hang,
					Ready: `echo noise; test -e first || { test -e once || { touch once; : >asked; }; exit 1; }`,
				},
				{Name: "daemon", Run: daemon + `echo noise >&2; echo daemon >second; : >started`, Ready: `test -s second`},
			},
		})
		if want := "spec command\ndaemon\ninput"; code != 0 || err != nil || output.String() != want {
			t.Errorf("got %d, %v, %q; want %q", code, err, &output, want)
		}
		if hasWriter(t, pipe) {
			t.Error("a service outlived the command")
		}
	})
}

func TestServicesThatFail(t *testing.T) {
	const (
		// The command waits until the service has been collected.
		collected = `while kill -0 $(cat pid) 2>/dev/null; do :; done; `
		crash     = `mkfifo crash; echo $$ >new; mv new pid; cat crash; echo crashed; exit 5`
		cause     = `: >crash; ` + collected
	)
	s := newSandbox(t, Config{})
	for name, c := range map[string]struct {
		services []Service
		timeout  time.Duration
		command  string
		want     *ServiceError // Output is its end
	}{
		"noisily": {
			services: []Service{
				{Name: "slow", Run: hang, Ready: hang},
				{Name: "db", Run: "seq 100000; echo no space >&2; exit 3", Ready: "false"},
			},
			want: &ServiceError{Name: "db", Reason: "exited 3", Output: "100000\nno space"},
		},
		"with no check": {
			services: []Service{{Name: "db", Run: "echo $$ >new; mv new pid; no-such-server"}},
			command:  "until test -e pid; do :; done; " + collected + "false",
			want:     &ServiceError{Name: "db", Reason: "exited 127", Output: "not found"},
		},
		"never ready": {
			services: []Service{{Name: "db", Run: "echo starting; sleep infinity", Ready: "echo refused; false"}},
			timeout:  time.Second,
			want:     &ServiceError{Name: "db", Reason: "was not ready after 1s", Output: "starting\nrefused"},
		},
		"a check that hangs": {
			services: []Service{{Name: "db", Run: hang, Ready: hang}}, timeout: time.Millisecond,
			want: &ServiceError{Name: "db", Reason: "was not ready after 1ms"},
		},
		"under a command that fails": {
			services: []Service{{Name: "db", Run: crash, Ready: "test -e pid"}}, command: cause + "false",
			want: &ServiceError{Name: "db", Reason: "exited 5", Output: "crashed"},
		},
		"under a command that passes": {services: []Service{{Name: "db", Run: crash, Ready: "test -e pid"}}, command: cause},
	} {
		t.Run(name, func(t *testing.T) {
			s.readyTimeout = readyTimeout
			if c.timeout != 0 {
				s.readyTimeout = c.timeout
			}
			var output strings.Builder
			if c.command == "" {
				c.command = "echo the command ran"
			}
			_, err := open(t, s, Spec{}).Run(t.Context(), Command{
				Args: shell(c.command), Services: c.services, Stdout: &output, Stderr: &output,
			})
			if c.want == nil {
				check(t, err)
				return
			}
			got, ok := errors.AsType[*ServiceError](err)
			if !ok || got.Name != c.want.Name || got.Reason != c.want.Reason ||
				!strings.HasSuffix(got.Output, c.want.Output) || len(got.Output) > 2*supervisor.TailSize || output.Len() > 0 {
				t.Errorf("got %#v after %q, want %#v", err, &output, c.want)
			}
		})
	}
}

func TestServicesCountTowardsTheLimits(t *testing.T) {
	box := open(t, newSandbox(t, Config{Limits: Limits{Processes: 5}}), Spec{})
	_, err := box.Run(t.Context(), Command{
		Args:     []string{"true"},
		Services: []Service{{Name: "many", Run: "for i in 1 2 3 4 5 6; do sleep infinity & done", Ready: "false"}},
	})
	if _, ok := errors.AsType[*LimitError](err); !ok {
		t.Errorf("got %v", err)
	}
}
