package sandbox

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"colony.example/colony/internal/dev/testenv"
)

// listen returns the address of a server that says "canary".
func listen(t *testing.T, network, address string) string {
	t.Helper()
	listener, err := net.Listen(network, address)
	check(t, err)
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			fmt.Fprint(conn, "canary")
			conn.Close()
		}
	}()
	return listener.Addr().String()
}

// Each attempt must fail in a sandbox, and succeed without one.
func TestContainment(t *testing.T) {
	testenv.Program(t, "unshare")
	host, objects, scratch := tempDir(t), tempDir(t), tempDir(t)
	t.Chdir(host) // a socket's path must be short
	listen(t, "unix", "socket")
	write(t, filepath.Join(objects, "pack"), "objects")
	check(t, os.Chmod(objects, 0o777))
	secret := write(t, filepath.Join(host, "secret"), "canary")
	leaked, err := syscall.Open(secret, syscall.O_RDONLY, 0)
	check(t, err)
	defer syscall.Close(leaked)
	neighbour := exec.Command("sleep", "600")
	neighbour.Env = []string{"KEY=canary"}
	check(t, neighbour.Start())
	defer func() { _, _ = neighbour.Process.Kill(), neighbour.Wait() }()
	env := []string{
		"SELF=" + self(t), "HOST=" + host, "OBJECTS=" + objects,
		"SCRATCH=" + scratch, "TOOLS=" + filepath.Join(host, "tools"),
		"PID=" + strconv.Itoa(neighbour.Process.Pid), "FD=" + strconv.Itoa(leaked),
		"PORT=" + listen(t, "tcp", "127.0.0.1:0"), "ABSTRACT=" + listen(t, "unix", "@"+host),
	}
	write(t, filepath.Join(host, "tools", "tool"), "#!/bin/sh\n")

	attempts := map[string]string{
		"read a host file":             `grep canary "$HOST/secret"`,
		"read one through a symlink":   `ln -s "$HOST/secret" ~/link; grep canary ~/link`,
		"read an inherited descriptor": `grep canary /proc/self/fd/$FD`,
		"write a host file":            `touch "$HOST/planted"; test -e "$HOST/secret"`,
		"list other boxes":             `ls "$SCRATCH" | grep box`,
		"write a read-only checkout":   `touch planted`,
		"write an exposed folder":      `touch "$OBJECTS/planted"`,
		"write a toolchain":            `echo >>"$TOOLS/tool"`,
		"read a process's environment": `grep canary /proc/$PID/environ`,
		"signal a process":             `kill -0 $PID`,
		"reach the host's loopback":    `"$SELF" send tcp $PORT | grep canary`,
		"reach a socket by its path":   `cd "$HOST"; "$SELF" send unix socket | grep canary`,
		"reach an abstract socket":     `"$SELF" send unix "$ABSTRACT" | grep canary`,
		"make a user namespace":        `unshare --user true`,
		"read the host's users":        `grep ^root: /etc/passwd`,
	}
	// One command makes them all, since a container is slow to start.
	var script strings.Builder
	for name, attempt := range attempts {
		fmt.Fprintf(&script, "(set -e; %s) >/dev/null 2>&1\necho \"%s: $?\"\n", attempt, name)
	}
	test := func(t *testing.T, s *Sandbox, spec Spec) {
		spec.ReadOnly, spec.Expose, spec.Gateway = true, []string{objects, self(t)}, http.NotFoundHandler()
		tools := `"$SELF" -test.list=^$; cat "$OBJECTS/pack"; echo`
		if spec.Image == "" {
			tools += "; tool"
		}
		code, output := try(t, open(t, s, spec), tools+"; set +e\n"+script.String(),
			append(env, "GORACE=atexit_sleep_ms=0")...)
		if code != 0 || !strings.HasPrefix(output, "objects\n") {
			t.Fatalf("exited %d: %s", code, output)
		}
		for name := range attempts {
			if strings.Contains(output+"\n", name+": 0\n") != (s.Kind() == None) || strings.Contains(output, name+": 127") {
				t.Errorf("%s went the wrong way:\n%s", name, output)
			}
		}
	}
	cfg := Config{Dir: scratch, Path: systemPath + ":" + filepath.Join(host, "tools")}
	eachContainment(t, cfg, test)
	cfg.Kind = None
	t.Run(string(None), func(t *testing.T) { test(t, newSandbox(t, cfg), Spec{}) })
}

func TestTheCommandHasNoPrivilege(t *testing.T) {
	eachContainment(t, Config{}, func(t *testing.T, s *Sandbox, spec Spec) {
		expect(t, open(t, s, spec), `id -un; id -Gn; pwd
			grep -E '^(CapPrm|CapEff|CapAmb|NoNewPrivs)' /proc/self/status | cut -f2 | uniq
			for dir in / /usr /etc /dev /run /run/colony /run/colony/line /data /var/tmp /dev/shm /tmp; do
				if touch $dir/new 2>/dev/null; then echo $dir; fi
			done
			find /run -type s; tail -n+3 /proc/net/dev | cut -d: -f1 | grep -Ev 'tunl0|sit0' | tr -d ' '`,
			"agent\nagent\n/workspace\n0000000000000000\n1\n/var/tmp\n/dev/shm\n/tmp\nlo")
	})
}

func TestAsRootTheCommandIsAnotherUserOfTheHost(t *testing.T) {
	needRoot(t)
	checkout, exposed := tempDir(t), tempDir(t)
	secret := filepath.Join(exposed, "secret")
	check(t, os.WriteFile(secret, []byte("canary"), 0o640))
	check(t, os.Chmod(exposed, 0o755))
	symlink(t, secret, filepath.Join(checkout, "link"))
	symlink(t, exposed, filepath.Join(checkout, "folder"))
	check(t, os.Link(secret, filepath.Join(checkout, "hard")))
	write(t, filepath.Join(checkout, "src\xff", "main.go"), "package main")

	box := open(t, newSandbox(t, Config{}), Spec{Checkout: checkout, Expose: []string{exposed}})
	expect(t, box, `(cd src*; echo >>main.go); touch made; ls folder/; cat link hard 2>&1 | grep -c denied`, "secret\n2")
	for path, want := range map[string]int{secret: 0, exposed: 0, filepath.Join(checkout, "made"): unprivilegedID} {
		if info, err := os.Stat(path); err != nil || !(user{UID: want}).owns(info) {
			t.Errorf("%s does not belong to user %d (%v)", path, want, err)
		}
	}
}

func TestTheGatewayIsReachable(t *testing.T) {
	withContainers(t, func(t *testing.T, kind Kind) {
		gateway := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) })
		box := open(t, newSandbox(t, Config{Kind: kind}), Spec{Gateway: gateway, Expose: []string{self(t)}})
		expect(t, box, `echo $HTTPS_PROXY $http_proxy ${NO_PROXY%%,::1*}`,
			box.GatewayURL+" "+box.GatewayURL+" localhost,127.0.0.1")
		for _, path := range []string{"/first", "/second"} {
			expect(t, box, `printf 'GET `+path+` HTTP/1.0\r\n\r\n' | "$SELF" send tcp ${HTTP_PROXY#http://} | tail -n1`, path,
				"SELF="+self(t))
		}
	})
}

func TestNothingIsMountedInsideTheCheckout(t *testing.T) {
	box := open(t, newSandbox(t, Config{}), Spec{Expose: []string{"/workspace/data/objects"}})
	_, err := box.Run(t.Context(), Command{Args: []string{"true"}})
	if err == nil || !strings.Contains(err.Error(), "data folder") {
		t.Errorf("got %v", err)
	}
}
