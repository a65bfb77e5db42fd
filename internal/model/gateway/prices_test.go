package gateway

import (
	"context"
	"net"
	"strings"
	"testing"

	"colony.example/colony/internal/run/money"
)

func TestPrices(t *testing.T) {
	prices, err := LoadPrices([]byte("local: &free {input: 0, output: 0}\nalso-local: *free\nclaude-opus-5:\n  input: 4\n  output: $20\n"))
	check(t, err)
	// Dollars per million tokens of input, cache writes, cache reads and output.
	for model, want := range map[string][4]float64{
		"claude-sonnet-5":           {2, 2.5, 0.2, 10},
		"claude-haiku-4-5":          {1, 1.25, 0.1, 5},
		"claude-haiku-4-5-20251001": {1, 1.25, 0.1, 5},
		"gpt-5.6-sol":               {4, 5, 0.4, 20},
		"gpt-5.5":                   {5, 5, 0.5, 30},
		"gpt-5-2025-08-07":          {1.25, 1.25, 0.125, 10},
		"claude-opus-5":             {4, 5, 4, 20},
		"also-local":                {},
	} {
		for i, used := range []money.Usage{{Input: 1000}, {CacheWrite: 1000}, {CacheRead: 1000}, {Output: 1000}} {
			cost, estimated := prices.cost(model, tokens{Usage: used}, service{})
			if cost != dollars(want[i]/1000) || estimated || !prices.Known(model) {
				t.Errorf("%s, %+v: got %d, estimated %t", model, used, cost, estimated)
			}
		}
	}
	if builtInPrices().Known("local") {
		t.Error("an override changed the built-in prices")
	}
}

func TestLongPromptsAndRounding(t *testing.T) {
	for _, c := range []struct {
		model string
		used  money.Usage
		want  money.Amount
	}{
		{"claude-sonnet-5", money.Usage{CacheRead: 1}, 1},
		{"claude-sonnet-5", money.Usage{Input: 300_000, Output: 10}, 600_100},
		{"claude-sonnet-4-5", money.Usage{Input: 200_000, Output: 10}, 600_150},
		{"claude-sonnet-4-5", money.Usage{Input: 200_000, CacheRead: 10, Output: 10}, 1_200_231},
		{"claude-haiku-5-5", money.Usage{Input: 200_000, Output: 10}, 100_025},
		{"gpt-5.5", money.Usage{Input: 300_000, Output: 10}, 3_000_450},
	} {
		if got, _ := builtInPrices().cost(c.model, tokens{Usage: c.used}, service{}); got != c.want {
			t.Errorf("%s, %+v: got %d, want %d", c.model, c.used, got, c.want)
		}
	}
}

func TestALoginsTokensArePricedUnlessItNamesACost(t *testing.T) {
	for named, want := range map[money.Amount]money.Amount{0: cost, 7: 7} {
		r := newRig(t, Config{}, Access{})
		settle, err := r.gateway.Admit(t.Context(), account, money.Anthropic, "model")
		check(t, err)
		check(t, settle(money.Charge{Usage: usage, Cost: named}))
		equal(t, "cost", r.only().Actual.Cost, want)
	}
}

func TestABadOverrideIsNamedWithItsLine(t *testing.T) {
	for override, want := range map[string]string{
		"- m":                           "line 1: expected model names",
		"m: 3":                          "line 1: expected prices",
		"m:\n  input: 1\n  reply: 2":    `line 3: unknown key "reply"`,
		"m:\n  input: -1":               "line 2: input must be dollars",
		"m:\n  output: .nan":            "line 2: output must be dollars",
		"m:\n  output: 15000":           "line 2: output must be dollars",
		"\nm: {input: 1}":               "line 2: m needs both",
		"my model: {}":                  `line 1: "my model" is not`,
		"m:\n  input: 1\n  input: 2":    "line 3: input appears twice",
		"m: {input: 1, output: 1}\n\tx": "line 2",
		"m: {input: 3, output: 15, cache_write: 0.3, cache_read: 3.75}": "line 1: cache_write cannot be less",
	} {
		if _, err := LoadPrices([]byte(override)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", override, err, want)
		}
	}
}

func TestAModelOnThisMachineIsFree(t *testing.T) {
	provider := serve(t, answers(200, strings.Replace(anthropicBody, `"model":"model",`, "", 1)))
	// Whatever the name, every connection goes to that server.
	dial := func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, provider.Listener.Addr().String())
	}
	for name, c := range map[string]struct {
		upstream Upstream
		model    string
		free     bool
	}{
		"with no key":                   {Upstream{BaseURL: provider.URL}, "qwen3-coder:30b", true},
		"with Ollama's stand-in":        {Upstream{BaseURL: "http://localhost:11434", Key: "ollama"}, "qwen3-coder:30b", true},
		"unless it has a price":         {Upstream{BaseURL: provider.URL}, "model", false},
		"unless the server has a key":   {Upstream{BaseURL: provider.URL, Key: realKey}, "qwen3-coder:30b", false},
		"unless the server is not here": {Upstream{BaseURL: "http://models.example.com"}, "qwen3-coder:30b", false},
	} {
		t.Run(name, func(t *testing.T) {
			r := newRig(t, Config{Anthropic: c.upstream, Dial: dial}, Access{Account: &account, Model: c.model})
			if reply := r.post(messages, `{"model":"`+c.model+`"}`); !c.free && c.model != "model" {
				equal(t, "refused", reply.stopsAgents() && len(r.ledger.all()) == 0, true)
				return
			}
			got := r.only()
			equal(t, "tokens", got.Actual.Usage, usage)
			equal(t, "free", got.Estimate.Cost+got.Actual.Cost == 0 && !got.Actual.Estimated, c.free)
		})
	}
}
