package gateway

import (
	"fmt"
	"maps"
	"math"
	"regexp"

	"colony.example/colony/internal/run/money"
)

// Prices says what models cost.
type Prices struct{ models map[string]price }

// A price is per million tokens.
type price struct {
	input, cacheWrite, cacheRead, output money.Amount
	long                                 longPrompt
}

// longPrompt multiplies the prices of a request whose prompt has more than so many tokens.
type longPrompt struct {
	after         int64 // 0 if no prompt costs more
	input, output float64
}

// The surcharges for options. Each is the highest that any model has, so a charge that needs one is an estimate.
const (
	priorityFactor = 2.5
	fastFactor     = 6
	regionFactor   = 1.1
)

// UnpricedError refuses a model whose spending could not be counted. Its text is Markdown.
type UnpricedError struct{ Model string }

func (e *UnpricedError) Error() string {
	return fmt.Sprintf("The model `%s` has no price, so its spending could not be capped. Choose another `model`, or add "+
		"`%[1]s: {input: 3, output: 15}`, with its real dollars per million tokens, to the file that `COLONY_PRICES_FILE` "+
		"names, and restart Colony.", e.Model)
}

// LoadPrices returns the built-in prices with the operator's laid over them.
// The override is YAML, in dollars per million tokens:
//
//	my-model: {input: 3, output: 15, cache_write: 3.75, cache_read: 0.30}
//
// Left out, cache_write is 1.25 times input and cache_read equals input.
func LoadPrices(override []byte) (*Prices, error) {
	own, err := parseOverride(override)
	if err != nil {
		return nil, err
	}
	models := maps.Clone(builtInPrices().models)
	for name, p := range own {
		p.long = builtInPrices().rate(name).long
		models[name] = p
	}
	return &Prices{models}, nil
}

var releaseDate = regexp.MustCompile(`-(\d{8}|\d{4}-\d\d-\d\d)$`)

func (p *Prices) find(model string) (price, bool) {
	rate, ok := p.models[model]
	if !ok {
		rate, ok = p.models[releaseDate.ReplaceAllString(model, "")]
	}
	return rate, ok
}

// Known reports whether a model has a price.
func (p *Prices) Known(model string) bool {
	_, ok := p.find(model)
	return ok
}

// rate is zero for a model with no price, which is let through only where it is free.
func (p *Prices) rate(model string) price {
	rate, _ := p.find(model)
	return rate
}

// exceeds leaves out the cache prices, which some cheap models do not lower.
func (p price) exceeds(other price) bool { return p.input > other.input || p.output > other.output }

// cost is rounded up to a micro-dollar.
func (p *Prices) cost(model string, t tokens, s service) (cost money.Amount, estimated bool) {
	rate := p.rate(model)
	of := func(n int64, perMillion money.Amount) float64 { return float64(n) * float64(perMillion) }
	hourExtra := max(2*rate.input-rate.cacheWrite, 0) // an hour's write costs twice the input
	input := of(t.Input, rate.input) + of(t.CacheRead, rate.cacheRead) + of(t.CacheWrite, rate.cacheWrite) + of(t.hourWrites, hourExtra)
	output := of(t.Output, rate.output)
	listed := input + output
	if rate.long.after > 0 && t.prompt() > rate.long.after {
		input, output = input*rate.long.input, output*rate.long.output
	}
	total := (input + output) * s.factor()
	return money.Amount(math.Ceil(total / 1e6)), total != listed
}

func (s service) factor() float64 {
	factor := 1.0
	switch s.Tier {
	case "", "auto", "default", "standard", "standard_only", "flex", "batch", "scale":
	case "priority", "fast":
		factor = priorityFactor
	default:
		factor = fastFactor
	}
	if s.Speed != "" && s.Speed != "standard" {
		factor = fastFactor
	}
	if s.Region != "" && s.Region != "global" && s.Region != "not_available" {
		factor *= regionFactor
	}
	return factor
}
