package gateway

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"encoding/pem"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
)

func newSandbox(t *testing.T, cfg sandbox.Config) *sandbox.Sandbox {
	t.Helper()
	if exec.Command(testenv.Program(t, "bwrap"), "--unshare-all", "--ro-bind", "/", "/", "true").Run() != nil {
		testenv.Missing(t, "permission to create namespaces")
	}
	cfg.Dir = t.TempDir()
	s, err := sandbox.New(t.Context(), cfg)
	check(t, err)
	return s
}

// runIn returns the output of a script that is given the files, $GATEWAY and $TOKEN.
func (r *rig) runIn(s *sandbox.Sandbox, files fstest.MapFS, script string) string {
	checkout := r.t.TempDir()
	check(r.t, os.CopyFS(checkout, files))
	box, err := s.Open(r.t.Context(), sandbox.Spec{Checkout: checkout, Home: r.t.TempDir(), Gateway: r.Session})
	check(r.t, err)
	defer box.Close()
	var out strings.Builder
	_, err = box.Run(r.t.Context(), sandbox.Command{
		Args: []string{"sh", "-ec", script}, Env: []string{"GATEWAY=" + box.GatewayURL, "TOKEN=" + r.Token()}, Stdout: &out, Stderr: &out,
	})
	check(r.t, err)
	return out.String()
}

func file(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text), Mode: 0o644} }

func registry(t *testing.T) fstest.MapFS {
	var module, tarball bytes.Buffer
	zipped := zip.NewWriter(&module)
	entry, err := zipped.Create("example.com/dep@v1.0.0/dep.txt")
	check(t, err)
	fmt.Fprint(entry, "downloaded")
	gzipped := gzip.NewWriter(&tarball)
	tarred := tar.NewWriter(gzipped)
	check(t, errors.Join(zipped.Close(), tarred.AddFS(fstest.MapFS{
		"package/package.json": file(`{"name": "dep", "version": "1.0.0"}`),
		"package/dep.txt":      file("downloaded"),
	}), tarred.Close(), gzipped.Close()))
	return fstest.MapFS{
		"example.com/dep/@v/v1.0.0.info": file(`{"Version": "v1.0.0"}`),
		"example.com/dep/@v/v1.0.0.mod":  file("module example.com/dep\n"),
		"example.com/dep/@v/v1.0.0.zip":  file(module.String()),
		"dep-1.0.0.tgz":                  file(tarball.String()),
	}
}

func TestPackageManagersWorkThroughTheProxy(t *testing.T) {
	n := newInternet(t, http.FileServerFS(registry(t)).ServeHTTP)
	ca := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: n.secure.Certificate().Raw})
	s := newSandbox(t, sandbox.Config{Path: os.Getenv("PATH"), ExtraCA: ca})
	project := fstest.MapFS{
		"go.mod":       file("module project\ngo 1.22\nrequire example.com/dep v1.0.0\n"),
		"package.json": file(`{"dependencies": {"dep": "1.0.0"}}`),
		"package-lock.json": file(`{"lockfileVersion": 3, "packages": {"": {"dependencies": {"dep": "1.0.0"}},
			"node_modules/dep": {"version": "1.0.0", "resolved": "https://npm.example.com/dep-1.0.0.tgz"}}}`),
	}
	for program, script := range map[string]string{
		"go":  `GOPROXY=https://go.example.com GOSUMDB=off go mod download; cat "$GOMODCACHE"/example.com/dep@*/dep.txt`,
		"npm": `npm ci --registry=https://npm.example.com --no-audit --no-update-notifier --fetch-retries=0; cat node_modules/dep/dep.txt`,
	} {
		t.Run(program, func(t *testing.T) {
			testenv.Program(t, program)
			host := []string{program + ".example.com"}
			install := func(grant Access, want bool) *rig {
				r := newRig(t, n.config(), grant)
				if output := r.runIn(s, project, script); strings.HasSuffix(output, "downloaded") != want {
					t.Errorf("with %+v:\n%s", grant, output)
				}
				return r
			}
			setup := install(Access{AnyPublicHost: true}, true)
			equal(t, "used", setup.Used(), host)
			install(Access{Hosts: setup.Used()}, true)
			equal(t, "refused", install(Access{}, false).Refused(), host)
		})
	}
}

const codexConfig = `model_provider = "colony"
approval_policy = "never"
check_for_update_on_startup = false
web_search = "disabled"
features = {plugins = false, apps = false}
analytics = {enabled = false}
model_providers.colony = {name = "colony", base_url = "URL", env_key = "TOKEN", wire_api = "responses"}
`

// The model asks for the same tool for ever, so only the cap can end the call.
func TestRealAgentsStopAtTheCap(t *testing.T) {
	bin, node := testenv.NodeModule(t, ".bin"), filepath.Dir(testenv.Program(t, "node"))
	s := newSandbox(t, sandbox.Config{Path: bin + ":" + node + ":/usr/bin:/bin"})
	for cli, c := range map[string]struct {
		script string
		events []string
	}{
		"claude": {
			`export ANTHROPIC_BASE_URL="$GATEWAY` + AnthropicPath + `" ANTHROPIC_API_KEY="$TOKEN" CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
			echo Work. | claude -p --model model --tools Bash --permission-mode bypassPermissions`,
			[]string{
				anthropicEvents[0],
				`{"type":"content_block_start","index":0,"content_block":{"type":"tool_use","id":"toolu_1","name":"Bash","input":{}}}`,
				`{"type":"content_block_delta","index":0,"delta":{"type":"input_json_delta","partial_json":"{\"command\":\"touch worked\"}"}}`,
				anthropicEvents[2],
				strings.Replace(anthropicEvents[3], "end_turn", "tool_use", 1),
				anthropicEvents[4],
			},
		},
		"codex": {
			`mkdir ~/.codex; sed "s|URL|$GATEWAY` + OpenAIPath + `|" config.toml >~/.codex/config.toml
			echo Work. | codex exec --skip-git-repo-check -m model -s danger-full-access -`,
			[]string{
				openAIEvents[0],
				`{"type":"response.output_item.done","item":{"type":"function_call","call_id":"c","name":"exec_command","arguments":"{\"cmd\":\"touch worked\"}"}}`,
				openAIEvents[2],
			},
		},
	} {
		t.Run(cli, func(t *testing.T) {
			testenv.NodeModule(t, ".bin/"+cli)
			r := modelRig(t, streams(c.events...))
			r.ledger.limit = 2*cost + 1
			output := r.runIn(s, fstest.MapFS{"config.toml": file(codexConfig)}, c.script+` || echo "exit $? $(ls worked)"`)
			r.Close()
			var costs []money.Amount
			for _, e := range r.ledger.all() {
				costs = append(costs, e.Actual.Cost)
			}
			equal(t, "costs", costs, []money.Amount{cost, cost, cost})
			if _, capped := errors.AsType[*money.CapError](r.Err()); !capped || !strings.HasSuffix(output, "exit 1 worked\n") {
				t.Errorf("error %v, rejected %v, output:\n%s", r.Err(), r.Rejected(), output)
			}
		})
	}
}
