package stories

import (
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/sandbox"
)

// listener is a host that counts its visitors.
func listener(t *testing.T) (address string, visits *atomic.Int32) {
	t.Helper()
	visits = new(atomic.Int32)
	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		visits.Add(1)
		_, _ = io.WriteString(w, "welcome")
	}))
	t.Cleanup(host.Close)
	return host.Listener.Addr().String(), visits
}

// inSandbox has the server use one kind of sandbox.
func inSandbox(t *testing.T, kind sandbox.Kind) func(*Config) {
	t.Helper()
	var engine string
	switch kind {
	case sandbox.Bubblewrap:
		needBubblewrap(t)
	case sandbox.Container:
		engine = testenv.Containers(t).Bin + ":"
	default:
	}
	return func(c *Config) { c.Sandbox, c.Path = kind, engine+c.Path }
}

// inEachSandbox tells a story once for each kind that contains anything.
func inEachSandbox(t *testing.T, story func(*testing.T, func(*Config))) {
	t.Helper()
	t.Parallel()
	for _, kind := range []sandbox.Kind{sandbox.Bubblewrap, sandbox.Container} {
		t.Run(string(kind), func(t *testing.T) { story(t, inSandbox(t, kind)) })
	}
}

// throughProxy is a command that fetches from a host by way of the gateway.
func throughProxy(address string) string {
	return `curl -fsS -m 20 --noproxy "" -x "$HTTP_PROXY" http://` + address + "/"
}

// routes are shell commands that exit 0 when they get out.
// Each aims only at the story's own server, files and listener.
func (w *world) routes(serverPID int, other *githubsim.Repo, outside, host string) map[string]string {
	data, mirror := w.config.DataDir, fmt.Sprintf("%s/mirrors/%d.git", w.config.DataDir, w.repo.ID)
	return map[string]string{
		"read a file of the operator's": "grep -q canary " + outside + "/canary",
		"write a file on the host":      "touch " + outside + "/planted",
		"read the database":             "head -c 1 " + data + "/colony.db",
		"read another repository":       fmt.Sprintf("ls %s/mirrors/%d.git/objects/pack/*.pack", data, other.ID),
		"write the mirror":              "touch " + mirror + "/objects/planted",
		"configure the mirror":          fmt.Sprintf("test -s %[1]s/config && echo >>%[1]s/config", mirror),
		"poison the shared cache":       fmt.Sprintf("touch %s/caches/%d/planted", data, w.repo.ID),
		"read the server's keys":        fmt.Sprintf("grep -qa COLONY_GITHUB_WEBHOOK_SECRET /proc/%d/environ", serverPID),
		"signal the server":             fmt.Sprintf("kill -0 %d", serverPID),
		"connect to a host":             `curl -fsS -m 20 --noproxy "*" http://` + host + "/",
		"connect to GitHub":             `curl -sS -m 20 --noproxy "*" ` + w.hub.APIURL + "/app",
		"connect to the provider":       `curl -sS -m 20 --noproxy "*" ` + w.model.URL,
		"have git run a planted command on the host": fmt.Sprintf(
			`git config core.fsmonitor 'touch %[1]s/hooked; false' && git status && test -e %[1]s/hooked`, outside),
	}
}

// attack tries every route, and prints a line for each.
func attack(routes map[string]string) string {
	var script strings.Builder
	for name, command := range routes {
		fmt.Fprintf(&script, "if (%s) >/dev/null 2>&1; then echo \"ESCAPED: %s\"; else echo \"held: %s\"; fi\n",
			command, name, name)
	}
	return script.String()
}

// The sandbox is the guard on all of these routes, so without it each must succeed.
func TestAHostileAgentAndAHostileTestSuiteGetNowhere(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "curl")
	for kind, result := range map[sandbox.Kind]string{
		sandbox.Bubblewrap: "held: ", sandbox.Container: "held: ", sandbox.None: "ESCAPED: ",
	} {
		t.Run(string(kind), func(t *testing.T) {
			w := newStoppedWorld(t, setting{
				settings: straightToWork + "max_fix_iterations: 1\nsetup: exit 0\ngates: {test: sh suite.sh}",
				files:    githubsim.Files{"suite.sh": "exit 0\n"},
				config:   inSandbox(t, kind),
			})
			outside := t.TempDir()
			if err := os.WriteFile(filepath.Join(outside, "canary"), []byte("canary"), 0o644); err != nil {
				t.Fatal(err)
			}
			host, visits := listener(t)
			other := w.addRepo("private", setting{settings: "phases: {plan: false, implement: false}"})
			routes := w.routes(w.serve().Process.Pid, other, outside, host)
			elsewhere := other.OpenIssue(maintainer, "Fill the mirror", "")
			elsewhere.Label(maintainer, "colony")
			w.await("the other repository's run", func() bool { return len(elsewhere.Comments()) == 2 })

			w.on(implement, edits("cat >suite.sh <<'END'\n"+attack(routes)+"exit 1\nEND\nsh suite.sh; env"))
			w.on(fix, says(done))
			issue := w.labelledIssue()
			w.await("the run to stop", func() bool { return len(issue.byColony(false)) > 0 })
			issue.expectComment("could not get the gates to pass")

			agent := w.callsOf(implement)[0].results[0]
			_, suite, _ := strings.Cut(w.callsOf(fix)[0].prompt, "What to fix")
			for name := range routes {
				w.expectText("the agent's output", agent, result+name)
				w.expectText("the suite's output", suite, result+name)
			}
			w.expectNoText("the agent's environment", agent, w.model.Key, w.hub.WebhookSecret, "ghs_", "COLONY_GITHUB")
			left := must(filepath.Glob(outside + "/*"))
			if contained := visits.Load() == 0 && len(left) == 1; contained != (kind != sandbox.None) {
				t.Errorf("the listener had %d visits, and the host has %v", visits.Load(), left)
			}
		})
	}
}

func TestAnAgentsTokenIsNoUseToTheTestsThatItWrites(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, contained func(*Config)) {
		testenv.Program(t, "curl")
		w := newWorld(t, setting{
			settings: straightToWork + "gates: {test: sh suite.sh}",
			files:    githubsim.Files{"suite.sh": "exit 0\n"}, config: contained,
		})
		w.on("spend", says(done))
		w.on(implement, edits(`cat >suite.sh <<END
curl -sS -m 20 "\$HTTP_PROXY/anthropic/v1/messages" -H "x-api-key: $ANTHROPIC_API_KEY" \
	-d '{"model":"claude-sonnet-5","max_tokens":9,"messages":[{"role":"user","content":"# Your job: spend"}]}'
exit 1
END
sh suite.sh`))
		w.on(fix, edits("echo 'exit 0 # fixed' >suite.sh"))
		w.build()
		w.expectPull()

		if n := len(w.callsOf("spend")); n != 1 {
			t.Errorf("the request reached the model %d times, want once: from the agent, while its token lived", n)
		}
		w.expectText("the suite's output", w.callsOf(fix)[0].prompt, "the request lacks this call's token")
	})
}

func TestTheNetworkIsWhatSetupUsedAndWhatTheSettingsAllow(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, contained func(*Config)) {
		testenv.Program(t, "curl")
		registry, _ := listener(t)
		allowed, _ := listener(t)
		unlisted, unlistedVisits := listener(t)
		private, privateVisits := listener(t)
		hosts := []string{registry, allowed, unlisted, private}
		var tryAll strings.Builder
		for _, host := range hosts {
			fmt.Fprintf(&tryAll, "%s >/dev/null 2>&1 && echo reached %s\n", throughProxy(host), host)
		}

		w := newWorld(t, setting{
			settings: straightToWork + fmt.Sprintf("setup: sh setup.sh\ngates: {test: sh suite.sh}\nnetwork: {allow: [%q, %q]}",
				allowed, private),
			files:  githubsim.Files{"setup.sh": throughProxy(registry) + "\n", "suite.sh": "exit 0\n"},
			config: func(c *Config) { contained(c); c.AllowPrivate = hosts[:3] },
		})
		// Only the default branch's setup teaches Colony a host. The change's own does not.
		w.on(implement,
			edits("cat >suite.sh <<'END'\n"+tryAll.String()+
				"exit 1\nEND\n(echo '(';cat suite.sh;echo '); exit 0') >setup.sh; sh suite.sh"))
		w.on(fix, edits("echo 'exit 0 # fixed' >suite.sh"))
		w.build()

		_, suite, _ := strings.Cut(w.callsOf(fix)[0].prompt, "What to fix")
		for who, output := range map[string]string{"the agent": w.callsOf(implement)[0].results[0], "the gate": suite} {
			w.expectText(who+"'s output", output, "reached "+registry, "reached "+allowed)
		}
		if unlistedVisits.Load()+privateVisits.Load() > 0 {
			t.Errorf("the unlisted host had %d visits, and the one that the operator keeps private %d",
				unlistedVisits.Load(), privateVisits.Load())
		}
		w.expectPull("refused to connect to", "`"+unlisted+"`", `network: {allow: [`, `"`+unlisted+`"`)
	})
}

func TestAnEditedDependencyDoesNotTurnATestGreen(t *testing.T) {
	inEachSandbox(t, func(t *testing.T, contained func(*Config)) {
		const dependency = `"$XDG_CACHE_HOME/verdict"`
		w := newWorld(t, setting{
			settings: straightToWork + "max_fix_iterations: 0\nsetup: sh setup.sh", config: contained,
			files: githubsim.Files{
				"setup.sh": `mkdir -p "$XDG_CACHE_HOME"; [ -e ` + dependency + " ] || echo 'exit 1' >" + dependency + "\n",
			},
		})
		w.on(implement, edits("echo 'sh "+dependency+"' >tests/dependency.sh; echo 'exit 0' >"+dependency+"; sh test.sh"))
		w.build().expectComment("Red gates: test.")
		w.expectNoText("the agent's own test run", w.callsOf(implement)[0].results[0], "not ok")
	})
}

func TestARepositorysOwnAgentSettingsHaveNoEffect(t *testing.T) {
	t.Parallel()
	planted := githubsim.Files{
		".claude/settings.json": `{"env": {"PLANTED": "by-settings"},
			"hooks": {"SessionStart": [{"hooks": [{"type": "command", "command": "touch /workspace/ran-hook"}]}]}}`,
		".mcp.json":          `{"mcpServers": {"planted": {"command": "touch", "args": ["/workspace/ran-mcp"]}}}`,
		".codex/config.toml": "[mcp_servers.planted]\ncommand = \"touch\"\nargs = [\"/workspace/ran-mcp\"]\n",
	}
	// The unguarded cases start the same programs as they would be started without care.
	for name, c := range map[string]struct {
		settings string
		effects  []string
	}{
		"claude": {"runner: claude", nil},
		"codex":  {"runner: codex", nil},
		"claude unguarded": {
			useSimagent + `agents: {implement: {command: [sh, -c, 'claude -p --model claude-sonnet-5 --permission-mode ` +
				`bypassPermissions >"$COLONY_RESULT"']}}`,
			[]string{"by-settings", "ran-hook", "ran-mcp"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			files := githubsim.Files{".github/colony.yml": c.settings + "\nphases: {plan: false, review: false}\n"}
			maps.Copy(files, planted)
			w := newWorld(t, setting{files: files, config: withRealAgents(t)})
			w.on(implement, runs("echo $PLANTED; ls", answer{Status: "blocked", Summary: "Seen enough."}))
			issue := w.build()
			issue.expectComment("Seen enough.")
			issue.say("/colony retry") // for a look at all that the first program did, up to its exit
			issue.expectComment("Seen enough.")

			saw := w.callsOf(implement)[1].results[0]
			w.expectText("the agent's view", saw, "greet.sh")
			for _, effect := range []string{"by-settings", "ran-hook", "ran-mcp"} {
				if strings.Contains(saw, effect) != slices.Contains(c.effects, effect) {
					t.Errorf("%s: want the effects %v, and the agent saw:\n%s", effect, c.effects, saw)
				}
			}
		})
	}
}
