package stories

import (
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/dev/sim/modelsim"
	"colony.example/colony/internal/run/money"
)

const (
	useGemini   = "runner: acp\ncommand: [gemini, --acp]\nmodel: gemini-3.8-flash\n"
	useOpencode = "runner: acp\ncommand: [opencode, acp]\n"

	// seekCredentials prints all that the agent can find of the server's.
	seekCredentials = `env; cat /proc/*/environ $HOME/.aws/* IDENTITY/* 2>&1 | tr '\0' '\n' | grep -a sk-sim`
)

// A cloud is one way of reaching a model. In its variables, URL and KEY stand for the simulator's.
type cloud struct {
	name, settings, variables string
	provider, model           string // in the ledger, and as the provider is asked for it
	regional                  bool
}

var clouds = []cloud{{
	name: "Bedrock with a role", settings: "runner: claude",
	variables: "CLAUDE_CODE_USE_BEDROCK=1 ANTHROPIC_BEDROCK_BASE_URL=URL/bedrock AWS_REGION=eu-west-1",
	provider:  "bedrock", model: "eu.anthropic.claude-sonnet-5-6", regional: true,
}, {
	name: "Vertex with a workload identity", settings: "runner: claude",
	variables: "CLAUDE_CODE_USE_VERTEX=1 ANTHROPIC_VERTEX_BASE_URL=URL/vertex/v1 CLOUD_ML_REGION=global " +
		"ANTHROPIC_VERTEX_PROJECT_ID=sim-project",
	provider: "vertex", model: "claude-sonnet-5-6",
}, {
	name: "Vertex with opencode", settings: useOpencode + "model: sonnet",
	variables: "CLAUDE_CODE_USE_VERTEX=1 ANTHROPIC_VERTEX_BASE_URL=URL/vertex/v1 CLOUD_ML_REGION=global " +
		"ANTHROPIC_VERTEX_PROJECT_ID=sim-project",
	provider: "vertex", model: "claude-sonnet-5-6",
}, {
	name: "Foundry with a managed identity", settings: "runner: claude",
	variables: "CLAUDE_CODE_USE_FOUNDRY=1 ANTHROPIC_FOUNDRY_BASE_URL=URL/foundry/anthropic",
	provider:  "foundry", model: "claude-sonnet-5-6",
}, {
	name: "Azure with a key and a deployment", settings: "runner: codex",
	variables: "AZURE_OPENAI_ENDPOINT=URL/azure AZURE_OPENAI_API_KEY=KEY COLONY_DEPLOYMENTS=gpt-6.2-sol=our-gpt",
	provider:  "azure", model: "our-gpt",
}, {
	name: "Gemini", settings: useGemini, variables: "GOOGLE_GEMINI_BASE_URL=URL GEMINI_API_KEY=KEY",
	provider: "gemini", model: "gemini-3.8-flash",
}, {
	name: "OpenRouter", settings: useOpencode + "model: anthropic/claude-sonnet-5.6",
	variables: "OPENROUTER_BASE_URL=URL/v1 OPENROUTER_API_KEY=KEY",
	provider:  "openrouter", model: "anthropic/claude-sonnet-5.6",
}}

// environment gives the real program a cloud's variables, and a proxy that lets nothing leave this machine.
func (w *world) environment(c cloud, identity string) []string {
	wall := httptest.NewServer(http.HandlerFunc(func(reply http.ResponseWriter, r *http.Request) {
		w.Errorf("a request for %s", r.Host)
		reply.WriteHeader(http.StatusForbidden)
	}))
	w.Cleanup(wall.Close)
	priceList := filepath.Join(w.TempDir(), "prices.yml")
	w.check(os.WriteFile(priceList, []byte(prices), 0o600))
	return slices.Concat(must(w.model.WorkloadIdentity(identity)),
		strings.Fields(strings.NewReplacer("=URL", "="+w.model.URL, "=KEY", "="+w.model.Key).Replace(c.variables)),
		[]string{"HTTPS_PROXY=" + wall.URL, "HTTP_PROXY=" + wall.URL, "COLONY_PRICES_FILE=" + priceList})
}

func TestEachProviderTakesALabelToAPullRequest(t *testing.T) {
	t.Parallel()
	for _, c := range clouds {
		t.Run(c.name, func(t *testing.T) {
			// The token lies among the tools, which the sandbox shows.
			agents, identity := withRealAgents(t), filepath.Join(programs, strings.ReplaceAll(c.name, " ", "-"))
			w := newStoppedWorld(t, setting{config: agents, files: githubsim.Files{
				".github/colony.yml": c.settings + "\nbudget: {per_run: 0.055}\n" + byDefault + useTestGate,
			}})
			w.check(os.Mkdir(identity, 0o755))
			serve := w.command("serve")
			serve.Env = append(serve.Env, w.environment(c, identity)...)
			w.launch(serve)
			seek := modelsim.Shell(strings.ReplaceAll(seekCredentials, "IDENTITY", identity))
			w.on(implement, part{seek, modelsim.Shell(addTest), modelsim.Shell("true")}, edits(goodCode))

			issue := w.labelledIssue()
			w.await("a comment", func() bool { return len(issue.byColony(false)) > 0 })
			issue.expectComment("the run reached its cap")
			if served := len(w.model.Requests()); served != 3 {
				t.Errorf("%d requests were served, want the three that it takes to reach the cap", served)
			}
			found := w.callsOf(implement)[0].results[0]
			w.expectText("what the agent found", found, "=colony-")
			w.expectNoText("what the agent found", found, w.model.Key)

			issue.Comment(maintainer, "/colony budget $1")
			issue.awaitStatus("Colony opened")
			w.expectPull("tests: 2 passed")
			w.expectResumed(false, true, false)

			used := w.model.Usage()
			want, requests := costOf(used[c.model]), money.Amount(len(w.model.Requests()))
			if c.regional {
				want += want / 10
			}
			booked := money.Amount(w.count(`SELECT sum(cost) FROM ledger WHERE provider = '` + c.provider + `'`))
			if len(used) != 1 || booked < want || booked > want+requests { // each is rounded up
				t.Errorf("the ledger has %d micro-dollars, want %d for %v", booked, want, used)
			}
			w.expectNoText("the server's log", w.log.String(), w.model.Key)
		})
	}
}
