package price_test

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"colony.example/colony/internal/config"
	"colony.example/colony/internal/dev/sim/modelsim"
	"colony.example/colony/internal/dev/testenv"
	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// pinned runs one of the pinned agent programs with a fresh home, and returns its standard output.
func pinned(t *testing.T, env []string, program string, args ...string) []byte {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), testenv.NodeModule(t, ".bin/"+program), args...)
	cmd.Dir = t.TempDir()
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + cmd.Dir}, env...)
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
	return out
}

func TestEveryModelThatCodexOffersIsPriced(t *testing.T) {
	var catalog struct {
		Models []struct{ Slug, Visibility string }
	}
	check(t, json.Unmarshal(pinned(t, nil, "codex", "debug", "models", "--bundled"), &catalog))
	offered := 0
	for _, model := range catalog.Models {
		if model.Visibility != "list" { // the hidden ones are for its own use, or need an invitation
			continue
		}
		if offered++; !known(price.BuiltIn(), model.Slug) {
			t.Errorf("%s has no price", model.Slug)
		}
	}
	if offered == 0 {
		t.Error("it offers no model")
	}
}

// claudeModels finds the names in the program, which has no command that lists them.
func claudeModels(t *testing.T) []string {
	t.Helper()
	program, err := os.ReadFile(testenv.NodeModule(t, ".bin/claude"))
	check(t, err)
	name, names := regexp.MustCompile(`^(?:opus|sonnet|haiku|fable|mythos)-[4-9](?:-\d)?`), map[string]bool{}
	for after := range bytes.SplitSeq(program, []byte("claude-")) {
		found := name.Find(after[:min(len(after), 16)])
		if found != nil && !bytes.HasPrefix(after[len(found):], []byte("0")) { // which would be the start of a date
			names["claude-"+string(found)] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func TestEveryModelThatClaudeCodeNamesCostsWhatItSays(t *testing.T) {
	names := claudeModels(t)
	if len(names) == 0 {
		t.Fatal("it names no model")
	}
	aliases := []string{"sonnet", "opus", "haiku", "fable"}
	for _, name := range slices.Concat(names, aliases) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			provider := modelsim.Start(modelsim.Steps(modelsim.Text("Hello.")))
			defer provider.Close()
			out := pinned(t, []string{
				"ANTHROPIC_BASE_URL=" + provider.URL, "ANTHROPIC_API_KEY=" + provider.Key,
				"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1",
			}, "claude", "-p", "Hello.", "--model", name, "--output-format", "json", "--setting-sources", "", "--tools", "")
			var result struct {
				Dollars float64 `json:"total_cost_usd"`
			}
			check(t, json.Unmarshal(out, &result))

			var booked money.Amount
			for model, used := range provider.Usage() {
				cost, _ := costOf(price.BuiltIn(), model, money.Usage(used))
				booked += cost
				if slices.Contains(aliases, name) {
					policy, err := config.Parse(config.File{Name: "colony.yml", Content: []byte("model: " + name)})
					check(t, err)
					if got := policy.Agents[run.ImplementPhase].Model; got != model {
						t.Errorf("it means %s, and the settings take it for %s", model, got)
					}
				}
			}
			if said := dollars(result.Dollars); said == 0 || booked < said || booked > said+1 {
				t.Errorf("it says %d micro-dollars, and Colony books %d", said, booked)
			}
		})
	}
}

func TestGeminisModelsCostWhatOpencodeSays(t *testing.T) {
	listing := pinned(t, []string{"GEMINI_API_KEY=none", "OPENCODE_DISABLE_MODELS_FETCH=1", "npm_config_offline=true"},
		"opencode", "models", "google", "--verbose")
	compared := 0
	for _, entry := range regexp.MustCompile(`(?ms)^\{.*?^\}`).FindAll(listing, -1) {
		var model struct {
			ID   string
			Cost struct {
				Input, Output float64
				Cache         struct{ Read float64 }
			}
		}
		check(t, json.Unmarshal(entry, &model))
		if !known(price.BuiltIn(), model.ID) {
			continue
		}
		compared++
		booked, _ := costOf(price.BuiltIn(), model.ID, money.Usage{Input: 1000, CacheRead: 10_000, Output: 100_000})
		said := dollars((model.Cost.Input + 10*model.Cost.Cache.Read + 100*model.Cost.Output) / 1000)
		if booked < said-1 || booked > said+1 {
			t.Errorf("%s: it says %d micro-dollars, and Colony books %d", model.ID, said, booked)
		}
	}
	if compared < 10 {
		t.Errorf("only %d models were compared", compared)
	}
}
