package gateway

import (
	"math"
	"sync"

	"colony.example/colony/internal/run/money"
)

// The providers' surcharges for long prompts.
var (
	flat       = longPrompt{}
	claudeLong = longPrompt{after: 200_000, input: 2, output: 1.5} // reachable with a beta header
	haikuLong  = longPrompt{after: 100_000, input: 5, output: 5}
	gptLong    = longPrompt{after: 272_000, input: 2, output: 1.5}
)

// catalog is the providers' list prices in dollars per million tokens, as of December 2026. A name also stands for its
// dated snapshots. The tests hold it to the pinned agent programs.
var catalog = []struct {
	input, cacheWrite, cacheRead, output float64
	long                                 longPrompt
	models                               []string
}{
	{8, 10, 0.2, 40, flat, []string{"claude-fable-5-2", "claude-mythos-5-2"}},
	{10, 12.5, 0.25, 50, flat, []string{"claude-fable-5-1", "claude-mythos-5-1"}},
	{10, 12.5, 1, 50, flat, []string{"claude-fable-5", "claude-mythos-5"}},
	{4, 5, 0.2, 20, flat, []string{"claude-opus-5-6", "claude-opus-5-5"}},
	{5, 6.25, 0.5, 25, flat, []string{"claude-opus-5", "claude-opus-4-8", "claude-opus-4-7"}},
	{5, 6.25, 0.5, 25, claudeLong, []string{"claude-opus-4-6", "claude-opus-4-5"}},
	{15, 18.75, 1.5, 75, claudeLong, []string{"claude-opus-4-1", "claude-opus-4-0", "claude-opus-4"}},
	{2, 2.5, 0.1, 10, flat, []string{"claude-sonnet-5-6", "claude-sonnet-5-5"}},
	{2, 2.5, 0.2, 10, flat, []string{"claude-sonnet-5"}},
	{3, 3.75, 0.3, 15, claudeLong, []string{"claude-sonnet-4-6", "claude-sonnet-4-5"}},
	{3, 3.75, 0.3, 15, claudeLong, []string{"claude-sonnet-4-0", "claude-sonnet-4"}},
	{0.1, 0.125, 0.01, 0.5, haikuLong, []string{"claude-haiku-5-5"}},
	{1, 1.25, 0.1, 5, claudeLong, []string{"claude-haiku-4-5"}},

	{8, 10, 0.4, 40, gptLong, []string{"gpt-6.3-astra", "gpt-6.2-astra"}},
	{10, 12.5, 1, 50, gptLong, []string{"gpt-6-astra"}},
	{2, 2.5, 0.1, 10, gptLong, []string{"gpt-6.2-sol", "gpt-6.1-sol"}},
	{2, 2.5, 0.2, 10, gptLong, []string{"gpt-6-sol"}},
	{1, 1.25, 0.05, 5, gptLong, []string{"gpt-6.1-terra"}},
	{0.1, 0.125, 0.01, 0.5, gptLong, []string{"gpt-6-luna"}},
	{4, 5, 0.4, 20, gptLong, []string{"gpt-5.6-sol"}},
	{2, 2.5, 0.2, 12, gptLong, []string{"gpt-5.6-terra"}},
	{0.2, 0.25, 0.02, 1.2, gptLong, []string{"gpt-5.6-luna"}},
	{5, 5, 0.5, 30, gptLong, []string{"gpt-5.5"}},
	{30, 30, 30, 180, gptLong, []string{"gpt-5.5-pro", "gpt-5.4-pro"}},
	{2.5, 2.5, 0.25, 15, gptLong, []string{"gpt-5.4"}},
	{0.75, 0.75, 0.075, 4.5, flat, []string{"gpt-5.4-mini"}},
	{0.2, 0.2, 0.02, 1.25, flat, []string{"gpt-5.4-nano"}},
	{1.75, 1.75, 0.175, 14, flat, []string{"gpt-5.3-codex", "gpt-5.2", "gpt-5.2-codex"}},
	{1.25, 1.25, 0.125, 10, flat, []string{"gpt-5.1", "gpt-5.1-codex", "gpt-5.1-codex-max", "gpt-5", "gpt-5-codex"}},
	{0.25, 0.25, 0.025, 2, flat, []string{"gpt-5.1-codex-mini", "gpt-5-mini"}},
	{0.05, 0.05, 0.005, 0.4, flat, []string{"gpt-5-nano"}},
	{2, 2, 0.5, 8, flat, []string{"gpt-4.1", "o3"}},
	{0.4, 0.4, 0.1, 1.6, flat, []string{"gpt-4.1-mini"}},
	{0.1, 0.1, 0.025, 0.4, flat, []string{"gpt-4.1-nano"}},
	{2.5, 2.5, 1.25, 10, flat, []string{"gpt-4o"}},
	{5, 5, 5, 15, flat, []string{"gpt-4o-2024-05-13"}},
	{0.15, 0.15, 0.075, 0.6, flat, []string{"gpt-4o-mini"}},
	{1.1, 1.1, 0.275, 4.4, flat, []string{"o4-mini"}},
	{1.1, 1.1, 0.55, 4.4, flat, []string{"o3-mini"}},
}

var builtInPrices = sync.OnceValue(func() *Prices {
	models := map[string]price{}
	for _, row := range catalog {
		listed := price{dollars(row.input), dollars(row.cacheWrite), dollars(row.cacheRead), dollars(row.output), row.long}
		for _, name := range row.models {
			models[name] = listed
		}
	}
	return &Prices{models}
})

func dollars(amount float64) money.Amount {
	return money.Amount(math.Round(amount * float64(money.Dollar)))
}
