package stories

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
)

const rehearse job = "rehearse"

var secretWord = regexp.MustCompile(`WORD=(\w+)`)

// rehearses reads the doctor's file, runs a command, and answers with the word.
func rehearses(then string) func(call) part {
	return func(c call) part {
		word := submatch(secretWord, strings.Join(c.results, ""))
		return runs("echo WORD=$(cat colony-doctor.txt); "+then, answer{Status: "done", Summary: word})
	}
}

func (w *world) liveDoctor(args ...string) *exec.Cmd {
	w.strayPushes = true
	cmd := w.command(append([]string{"doctor", "--live", "acme/greeter"}, args...)...)
	cmd.Env = append(cmd.Env, "OPENAI_BASE_URL="+w.model.URL+"/v1", "OPENAI_API_KEY="+w.model.Key,
		"GOOGLE_GEMINI_BASE_URL="+w.model.URL, "GEMINI_API_KEY="+w.model.Key)
	return cmd
}

// expectTidy holds the repository to what it was before a live check.
func (w *world) expectTidy(main string) {
	w.Helper()
	w.settle()
	w.pullsSeen = len(w.repo.PullRequests())
	branches := must(w.repo.Branches())
	if !slices.Equal(branches, []string{"main"}) || w.git("rev-parse", "main") != main ||
		slices.ContainsFunc(w.repo.Issues(), (*githubsim.Issue).IsOpen) ||
		slices.ContainsFunc(w.repo.Labels(), func(l githubsim.Label) bool { return strings.Contains(l.Name, "doctor") }) {
		w.Errorf("it left the branches %q and the labels %v, or an open issue", branches, w.repo.Labels())
	}
	if runs := w.count(`SELECT count(*) FROM run`); runs > 0 {
		w.Errorf("the server started %d runs", runs)
	}
}

// runsWorkflows has the seeded workflow's job run whenever somebody asks about it.
func (w *world) runsWorkflows(script string) {
	w.check(w.repo.EnableActions(githubsim.Workflow{Name: "doctor", Jobs: []githubsim.Job{{
		Name: "colony-doctor", Script: "test -f .github/workflows/colony-doctor.yml\n" + script,
	}}}))
	done := make(chan struct{})
	go func() {
		defer close(done)
		eventually(patience, func() bool { return len(w.repo.PullRequests()) > 0 || w.Context().Err() != nil })
		if err := w.repo.RunCI(); err != nil {
			w.Error(err)
		}
	}()
	w.Cleanup(func() { <-done })
}

func TestALiveCheckTriesEverythingAndLeavesNothing(t *testing.T) {
	allowed := permissions()
	allowed["workflows"] = "write"
	w := newWorld(t, setting{config: withRealAgents(t), permissions: allowed, files: githubsim.Files{
		".github/colony.yml": "runner: claude\nreview: {auto: true}\nmerge: {auto: true}\n" +
			"agents:\n  review: {runner: codex}\n" +
			"  decide: {runner: acp, command: [gemini, --acp], model: gemini-3.8-flash}\n",
	}})
	w.script(rehearse, rehearses("echo seen >>colony-doctor.txt"))
	w.runsWorkflows(`echo "Colony read $((6 * 7))"`)
	main, file := w.git("rev-parse", "main"), filepath.Join(t.TempDir(), "record.json")

	out := w.printed(w.liveDoctor("--record", file), 0, "Colony will - file and label", "spent $0.60", "✓ tokens",
		"✓ issue", "✓ webhook: The label arrived within", "✓ polling", "✓ rules", "✓ push", "✓ pull request",
		"✓ review", "✓ check run", "✓ workflow", "✓ merge", "✓ clean-up",
		"✓ claude claude-sonnet-5-6: It cost $0.0222, for 17064 tokens. The program counted 17064.",
		"✓ codex gpt-6.2-sol: 10006 tokens came from", "✓ acp gemini-3.8-flash: It read a file")
	w.expectNoText("the output", out, "warnings")
	if pulls := w.repo.PullRequests(); len(pulls) != 1 || !pulls[0].Merged || len(pulls[0].Reviews) != 1 {
		t.Errorf("the pull requests are %+v", pulls)
	}
	w.expectTidy(main)

	var record struct {
		Requests []struct{ Path string }       `json:"github_requests"`
		Calls    []struct{ Transcript string } `json:"agent_calls"`
	}
	content := must(os.ReadFile(file))
	if w.check(json.Unmarshal(content, &record)); len(record.Calls) != 3 || len(record.Requests) < 20 {
		t.Errorf("the record has %d calls and %d requests", len(record.Calls), len(record.Requests))
	}
	w.expectNoText("the record", string(content), w.model.Key, w.hub.WebhookSecret, "ghs_")
}

func TestALiveCheckNamesWhatBrokeAndTheFix(t *testing.T) {
	t.Parallel()
	model := func(step modelsim.Step) func(*world, *exec.Cmd) {
		return func(w *world, _ *exec.Cmd) { w.on(rehearse, part{step}) }
	}
	for name, c := range map[string]struct {
		fault func(*world, *exec.Cmd)
		says  []string
	}{
		"a permission is withheld": {
			func(w *world, _ *exec.Cmd) { w.hub.Withhold(w.hub.Owner, "checks") },
			[]string{"✗ check run: Colony assumes that it can post", `the permission "checks: write"`, "✓ merge"},
		},
		"the webhook secrets differ": {
			func(w *world, _ *exec.Cmd) {
				w.stop()
				w.config.App.WebhookSecret = "another"
				w.start()
			},
			[]string{"✗ webhook", "the same webhook secret", "COLONY_GITHUB_WEBHOOK_SECRET", "✓ polling"},
		},
		"the webhook goes astray": {
			func(w *world, _ *exec.Cmd) {
				elsewhere := httptest.NewServer(http.NotFoundHandler())
				w.Cleanup(elsewhere.Close)
				w.hub.SetWebhookURL(elsewhere.URL)
			},
			[]string{"✗ webhook", "GitHub can reach it", "webhook URL"},
		},
		"a ruleset refuses the branch": {
			func(w *world, _ *exec.Cmd) { w.repo.AddPushRules("**", githubsim.PushRules{BranchName: "^feature/"}) },
			[]string{"✗ push", "create branches under its prefix", "`branch_prefix`", "It read a file"},
		},
		"the log cannot be read": {
			func(w *world, _ *exec.Cmd) {
				w.pushToMain(githubsim.Files{".github/workflows/colony-doctor.yml": "on: push\n"})
				w.runsWorkflows("true")
				w.hub.Inject(githubsim.Fault{Path: "/logs$", Status: http.StatusForbidden})
			},
			[]string{"✗ workflow", "read their logs", `"actions: write"`},
		},
		"the merge is refused": {
			func(w *world, _ *exec.Cmd) {
				w.hub.Inject(githubsim.Fault{Path: "/merge$", Status: http.StatusMethodNotAllowed, Message: "Not here"})
			},
			[]string{"✗ merge", "Not here", "Allow the merge method", "! workflow", "✓ clean-up"},
		},
		"the key is wrong": {
			func(_ *world, cmd *exec.Cmd) { cmd.Env = append(cmd.Env, "ANTHROPIC_API_KEY=wrong") },
			[]string{"✗ command", "accepts its credentials", "Make a new key"},
		},
		"the provider lacks the model": {
			model(modelsim.Fail(http.StatusNotFound, nil)), []string{"✗ command", "404", "COLONY_DEPLOYMENTS"},
		},
		"the model edits nothing": {
			func(w *world, _ *exec.Cmd) { w.script(rehearse, rehearses("true")) },
			[]string{"✗ command", "it did not edit the file", "Choose another `model`"},
		},
		"the model never stops": {
			model(modelsim.Shell("true")), []string{"✗ command", "reached its cap of $0.60"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{})
			w.script(rehearse, rehearses("echo seen >>colony-doctor.txt"))
			cmd := w.liveDoctor()
			c.fault(w, cmd)
			main := w.git("rev-parse", "main")
			w.printed(cmd, 1, append(c.says, "acme/greeter: not ready")...)
			w.expectTidy(main)
		})
	}
}

func TestALiveCheckCallsAnAgentAsARunDoes(t *testing.T) {
	// It stands for a model on this machine, which is free, and which Claude Code gives a price all the same.
	w := newWorld(t, setting{config: withRealAgents(t), files: githubsim.Files{
		".github/colony.yml": "runner: claude\nmodel: local-model\n" +
			"agents: {review: {runner: command, command: [sh, -uc, 'echo in $COLONY_CONVERSATION >&2; exit 7']}}\n",
	}})
	w.script(rehearse, rehearses("echo seen >>colony-doctor.txt"))
	var schema atomic.Bool
	local := httptest.NewServer(&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		body := must(io.ReadAll(r.In.Body))
		schema.Store(strings.Contains(string(body), `"verdict"`))
		r.Out.Body = io.NopCloser(bytes.NewReader(body))
		r.Out.Header.Set("X-Api-Key", w.model.Key)
		r.SetURL(must(url.Parse(w.model.URL)))
	}})
	t.Cleanup(local.Close)
	cmd := w.liveDoctor()
	cmd.Env = append(cmd.Env, "ANTHROPIC_API_KEY=", "ANTHROPIC_BASE_URL="+local.URL)
	main := w.git("rev-parse", "main")

	out := w.printed(cmd, 1, "✓ claude local-model: It read a file", "code 7: in /")
	if w.expectNoText("the output", out, "COLONY_PRICES_FILE"); !schema.Load() {
		t.Error("the provider was not sent the schema of every answer, which is the one that it may refuse")
	}
	w.expectTidy(main)
}
