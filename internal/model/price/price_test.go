package price_test

import (
	"maps"
	"math"
	"strings"
	"testing"

	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/run/money"
)

func TestPrices(t *testing.T) {
	prices, err := price.Load([]byte("local: &free {input: 0, output: 0}\nalso-local: *free\n" +
		"claude-opus-5:\n  input: 4\n  output: $20\n"))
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
			cost, estimated := costOf(prices, model, used)
			if cost != dollars(want[i]/1000) || estimated || !known(prices, model) {
				t.Errorf("%s, %+v: got %d, estimated %t", model, used, cost, estimated)
			}
		}
	}
	if known(price.BuiltIn(), "local") {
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
		if got, _ := costOf(price.BuiltIn(), c.model, c.used); got != c.want {
			t.Errorf("%s, %+v: got %d, want %d", c.model, c.used, got, c.want)
		}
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
		if _, err := price.Load([]byte(override)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", override, err, want)
		}
	}
}

func known(l price.List, model string) bool {
	_, ok := l.Find(model)
	return ok
}

func costOf(l price.List, model string, used money.Usage) (money.Amount, bool) {
	rate, _ := l.Find(model)
	return rate.Cost(price.Tokens{Usage: used}, price.Options{})
}

func dollars(amount float64) money.Amount {
	return money.Amount(math.Round(amount * float64(money.Dollar)))
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheCloudsNamesHaveTheirModelsPrices(t *testing.T) {
	list := price.BuiltIn().With(price.Deployments{"gpt-5.5": "ours", "gpt-9": "unknown"})
	for name, model := range map[string]string{
		"eu.anthropic.claude-sonnet-5-6":                                               "claude-sonnet-5-6",
		"us-gov.anthropic.claude-haiku-4-5-20251001-v1:0":                              "claude-haiku-4-5",
		"anthropic.claude-opus-4-6-v1":                                                 "claude-opus-4-6",
		"arn:aws:bedrock:us-east-1:1:inference-profile/global.anthropic.claude-opus-5": "claude-opus-5",
		"claude-opus-4-1@20250805":                                                     "claude-opus-4-1",
		"claude-sonnet-5@default":                                                      "claude-sonnet-5",
		"anthropic/claude-opus-4.1":                                                    "claude-opus-4-1",
		"openai/gpt-5.5-pro":                                                           "gpt-5.5-pro",
		"google/gemini-3.8-flash":                                                      "gemini-3.8-flash",
		"ours":                                                                         "gpt-5.5",
		"unknown":                                                                      "",
		"someone/gpt-5-nano":                                                           "",
		"anthropic/claude-opus-5:fast":                                                 "",
	} {
		if got, ok := list.Find(name); got != price.BuiltIn()[model] || ok != (model != "") {
			t.Errorf("%s costs %+v, and not what %q does", name, got, model)
		}
	}
}

func TestADeploymentCostsWhatTheDearestOfItsModelsDoes(t *testing.T) {
	listed := price.BuiltIn()
	own := maps.Clone(listed)
	own["reserved"] = listed["gpt-5-nano"]
	with := own.With(price.Deployments{
		"gpt-5.5":         "gpt-4o-mini", // which kept its name when it was upgraded
		"claude-opus-5-6": "shared", "claude-sonnet-5-6": "shared", "claude-haiku-5-5": "shared",
		"gpt-5.4": "reserved",
	})
	for name, model := range map[string]string{
		"gpt-5.5": "gpt-5.5", "gpt-4o-mini": "gpt-5.5", "shared": "claude-opus-5-6", "claude-haiku-5-5": "claude-opus-5-6",
		"gpt-5.4": "gpt-5-nano", "reserved": "gpt-5-nano",
	} {
		if got, _ := with.Find(name); got != listed[model] {
			t.Errorf("%s costs %+v, and not what %s does", name, got, model)
		}
	}
}
