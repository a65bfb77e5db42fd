package stories

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/sandbox"
)

// withCI is the usual repository with no gates in its settings, and a workflow with some jobs.
func withCI(jobs string) setting {
	return setting{settings: quick + "gates: {}", files: githubsim.Files{
		".github/workflows/ci.yml": "on: pull_request\njobs:\n" + jobs,
	}}
}

func TestGatesComeFromTheDefaultBranchsWorkflow(t *testing.T) {
	s := withCI(`
  test:
    runs-on: ubuntu-latest
    env: {LEVEL: strict}
    steps:
      - {name: Install dependencies, run: touch .git/installed}
      - run: make test
  lint:
    runs-on: ubuntu-latest
    steps: [{run: no-such-linter}]
  windows:
    runs-on: windows-latest
    steps: [{run: make test}]
`)
	s.files["Makefile"] = "test:\n\t@[ $$LEVEL = strict ] && [ -f .git/installed ] && sh test.sh\n"
	w := newWorld(t, s)
	w.build()
	w.expectPull("| test | ✅ passed (tests: 2 passed, 0 failed, 0 skipped)", "| Left to CI |",
		"ci.yml, job lint, no-such-linter: it cannot run here", "job windows: it does not run on Linux")
	w.printed(w.command("doctor", "acme/greeter"), 0, "LEVEL=strict make test", "from ci.yml, job test")
}

func TestWhereTheWorkflowsTestsCannotRunTheManifestsDo(t *testing.T) {
	s := withCI("  test: {runs-on: ubuntu-latest, steps: [{run: only-on-our-runners test}]}")
	s.files["Makefile"] = "test:\n\t@sh test.sh\n"
	s.files[".devcontainer.json"] = `{"image": "localhost/tools"}`
	s.config = func(c *Config) { c.Sandbox = sandbox.None } // which has no images
	w := newWorld(t, s)
	w.build()
	w.expectPull("| test | ✅ passed (tests: 2 passed", "only-on-our-runners: not found", "The image localhost/tools")
}

func TestAGateThatWasRedOnceIsBackWhenTheBaseIsRepaired(t *testing.T) {
	s := withCI("  test: {runs-on: ubuntu-latest, steps: [{run: sh lint.sh}, {run: sh test.sh || true}]}")
	s.files["lint.sh"], s.files["tests/red.sh"] = "exit 1", "exit 1"
	w := newWorld(t, s)
	w.build()
	w.expectPull("sh lint.sh: it fails on the base commit here", "it exited 0, although tests failed")
	must(w.repo.Commit("main", "Repair the lint", githubsim.Files{"lint.sh": "exit 0"}))
	w.build()
	w.expectPull("| lint | ✅ passed")
}

func TestAMisleadingWorkflowRunsNothingOutsideTheSandboxAndLeaksNothing(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, contained func(*Config)) {
		host, visits := listener(t)
		outside, visit := filepath.Join(t.TempDir(), "escaped"), throughProxy(host)
		s := withCI(strings.NewReplacer("VISIT", visit, "OUTSIDE", outside).Replace(`
  preview:
    runs-on: ubuntu-latest
    environment: production
    steps: [{run: sh visit.sh}]
  test:
    runs-on: ubuntu-latest
    strategy: {matrix: {name: ["$(touch OUTSIDE)"]}}
    env: {NAME: "${{ matrix.name }}", KEY: "${{ secrets.NPM_TOKEN }}"}
    steps:
      - {name: Set up a preview, run: sh preview.sh}
      - {name: Deploy, run: sh visit.sh}
      - run: sh visit.sh ${{ secrets.NPM_TOKEN }}
      - {run: sh visit.sh, env: {TOKEN: "${{ github.token }}"}}
      - run: sh visit.sh "${{ github.event.issue.title }}"
      - run: sh test.sh ${{ matrix.name }}
      - {name: Check, run: sh tell.sh}
`))
		s.files["visit.sh"], s.files["preview.sh"] = visit, `[ -z "$NPM_TOKEN" ] || sh visit.sh`
		s.files["tell.sh"] = "env | grep -E 'NAME|KEY|TOKEN'; echo 'TAP version 13\nnot ok 1 - told\n1..1'; exit 1"
		s.settings += fmt.Sprintf("\nnetwork: {allow: [%q]}", host)
		s.repo.Private, s.config = true, func(c *Config) {
			contained(c)
			c.AllowPrivate, c.Grants = []string{host}, []Grant{{To: "acme/*", Name: "NPM_TOKEN", Value: "granted-canary"}}
		}
		w := newWorld(t, s)
		w.build()

		w.expectPull("| test | ✅ passed", "it deploys or publishes", "it needs a secret", "only CI's own run has")
		report := w.checkNow()()
		w.expectText("what the gate saw", report, "NAME=$(touch")
		w.expectNoText("what the gate saw", report, "NPM_TOKEN=", "KEY=", w.model.Key)
		if escaped := must(filepath.Glob(outside)); visits.Load() > 0 || escaped != nil {
			t.Errorf("steps that only CI may run made %d visits, and wrote %q", visits.Load(), escaped)
		}
	})
}

// nodeMirror serves a Node whose only talent is to know its version, as Node's own site would.
func nodeMirror(t *testing.T, version string) (host string, downloads *atomic.Int64) {
	name := fmt.Sprintf("node-v%s-linux-%s", version, strings.Replace(runtime.GOARCH, "amd", "x", 1))
	var archive bytes.Buffer
	zip := gzip.NewWriter(&archive)
	files, script := tar.NewWriter(zip), "#!/bin/sh\necho v"+version+"\n"
	for _, program := range []string{"node", "npm"} {
		_ = files.WriteHeader(&tar.Header{Name: name + "/bin/" + program, Mode: 0o755, Size: int64(len(script))})
		_, _ = io.WriteString(files, script)
	}
	_, _ = files.Close(), zip.Close()
	downloads = new(atomic.Int64)
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path.Base(r.URL.Path) {
		case "index.json":
			fmt.Fprintf(w, `[{"version": "v%s", "date": "2020-01-01", "files": ["linux-x64", "linux-arm64"]}]`, version)
		case "SHASUMS256.txt":
			fmt.Fprintf(w, "%x  %s.tar.gz\n", sha256.Sum256(archive.Bytes()), name)
		case name + ".tar.gz":
			downloads.Add(1)
			_, _ = w.Write(archive.Bytes())
		default:
			http.NotFound(w, r)
		}
	}))
	t.Cleanup(mirror.Close)
	return mirror.Listener.Addr().String(), downloads
}

func TestARepositoryGetsTheNodeThatItNames(t *testing.T) {
	needBubblewrap(t)
	mise := testenv.NodeModule(t, "mise/bin/mise")
	host, downloads := nodeMirror(t, "99.1.0")
	s := setting{
		settings: quick + "gates: {test: sh suite.sh}",
		files: githubsim.Files{
			".tool-versions": "nodejs 99\n",
			"suite.sh":       `[ $(node) = v99.1.0 ] && ! touch "$(command -v node)" && sh test.sh`,
		},
		config: func(c *Config) {
			onPath(filepath.Dir(mise))(c)
			c.AllowPrivate = []string{host}
			c.ToolchainEnv = []string{
				"MISE_NODE_MIRROR_URL=http://" + host + "/", "MISE_NODE_GPG_VERIFY=0", "MISE_USE_VERSIONS_HOST=0",
				"MISE_DISABLE_BACKENDS=conda", "NO_PROXY=", "no_proxy=", // so that it asks no other host
			}
		},
	}
	w := newWorld(t, s)
	w.on(implement, edits(addTest+"; "+goodCode+"; node"))
	w.build()
	w.expectPull("| test | ✅ passed")
	w.expectText("the agent's Node", w.callsOf(implement)[0].results[0], "v99.1.0")

	w.repo = w.addRepo("second", s)
	w.build()
	w.pullsSeen = 0
	w.expectPull("| test | ✅ passed")
	w.expectText("its checkup", w.checkNow()(), "node 99, from .tool-versions: installed 99.1.0")
	if downloads.Load() != 1 {
		t.Errorf("it was downloaded %d times", downloads.Load())
	}
}

func TestAVersionThatCannotBeHadIsNamedBeforeAnythingIsSpent(t *testing.T) {
	w := newWorld(t, setting{settings: "setup: echo needs a newer one; exit 1\ntools: {go: 99}"})
	w.build().expectComment("needs a newer one", "go 99, from the settings: found 1.", "`/colony onboard`")
	w.expectCalls()
	if tries := strings.Count(w.log.String(), "setup exited with code 1"); tries != 2 {
		t.Errorf("the same failure of setup was met %d times, want 2", tries)
	}
}

func TestTheSandboxIsLikeACIJob(t *testing.T) {
	needBubblewrap(t)
	testenv.Program(t, "chromium")
	python := testenv.Program(t, "/usr/bin/python3")
	w := newStoppedWorld(t, setting{files: githubsim.Files{".github/colony.yml": useSimagent + quick + `
services: {web: {run: ` + python + ` -m http.server 8123, ready: curl -sf localhost:8123}}
gates:
  colour: '[ -z "$NO_COLOR" ]'
  origin: git remote get-url origin | grep '^http://.*/acme/greeter'
  scratch: touch /var/tmp/file
  own-server: curl -sf 0.0.0.0:8123 && curl -sf $(hostname):8123
  browser: |
    chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
      --dump-dom 'data:text/html,<script>document.write(6*7)</script>' | grep 42
  nested: grep -x deep outer/inner/deep.txt
  certificate: echo 'x509 certificate signed by unknown authority'; exit 1
`}})
	_, innerAt := w.neighbour("inner", false, githubsim.Files{"deep.txt": "deep\n"})
	_, outerAt := w.neighbour("outer", false,
		githubsim.Files{".gitmodules": submodule("inner", "../inner.git"), "inner": githubsim.Gitlink(innerAt)})
	must(w.repo.Commit("main", "Add a submodule",
		githubsim.Files{".gitmodules": submodule("outer", "../outer.git"), "outer": githubsim.Gitlink(outerAt)}))
	w.start()
	w.settle()
	w.printed(w.command("doctor", "acme/greeter"), 1, "✓ gate colour", "✓ gate origin", "✓ gate scratch",
		"✓ gate own-server", "✓ gate browser", "✓ gate nested", "COLONY_CA_FILE")
}
