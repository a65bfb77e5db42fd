package gateway

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"sync"

	"charm.land/catwalk/pkg/catwalk"
	"charm.land/catwalk/pkg/embedded"

	"colony.example/colony/internal/run"
)

// Prices says what models cost. An unknown model costs the most that any known
// one does, for each kind of token.
type Prices struct {
	models  map[string]price
	highest price
	free    bool // an unknown model costs nothing instead
}

// A price is per million tokens.
type price struct {
	input, cacheWrite, cacheRead, output run.Money
	longAfter                            int64 // a longer prompt costs more; 0 if none does
}

// The providers' surcharges, which catwalk does not carry. Each is the highest
// that any model has, so a charge that needs one is an estimate.
const (
	anthropicLongAfter = 200_000
	openAILongAfter    = 272_000
	longInputFactor    = 2
	longOutputFactor   = 1.5
	priorityFactor     = 2.5
	fastFactor         = 6
	regionFactor       = 1.1
)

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
		p.longAfter = models[name].longAfter
		models[name] = p
	}
	return newPrices(models), nil
}

func (p *Prices) freeIfUnknown() *Prices { return &Prices{models: p.models, free: true} }

// Known reports whether a model has a price of its own.
func (p *Prices) Known(model string) bool {
	_, ok := p.models[model]
	return ok
}

// rate is what a model is charged at.
func (p *Prices) rate(model string) price {
	if rate, ok := p.models[model]; ok {
		return rate
	}
	return p.highest
}

// exceeds leaves out the cache prices, which the catalog lacks for some cheap models.
func (p price) exceeds(other price) bool { return p.input > other.input || p.output > other.output }

var releaseDate = regexp.MustCompile(`-\d{8}$`)

var builtInPrices = sync.OnceValue(func() *Prices {
	models := map[string]price{}
	for _, provider := range embedded.GetAll() {
		if provider.ID != catwalk.InferenceProviderAnthropic && provider.ID != catwalk.InferenceProviderOpenAI {
			continue
		}
		for _, model := range provider.Models {
			p := catalogPrice(provider.ID, model)
			models[model.ID], models[releaseDate.ReplaceAllString(model.ID, "")] = p, p
		}
	}
	return newPrices(models)
})

// catalogPrice tells catwalk's two cache prices apart by their size, since
// either field may hold the price of a read: a write costs more than plain
// input, and a read less. Where one is missing, input's price applies.
func catalogPrice(provider catwalk.InferenceProvider, m catwalk.Model) price {
	p := price{input: dollars(m.CostPer1MIn), output: dollars(m.CostPer1MOut)}
	p.cacheWrite = p.input
	for _, cached := range []run.Money{dollars(m.CostPer1MInCached), dollars(m.CostPer1MOutCached)} {
		if cached > p.input {
			p.cacheWrite = max(p.cacheWrite, cached)
		} else {
			p.cacheRead = max(p.cacheRead, cached)
		}
	}
	p.cacheRead = cmp.Or(p.cacheRead, p.input)
	switch {
	case provider == catwalk.InferenceProviderAnthropic && m.ContextWindow <= anthropicLongAfter:
		p.longAfter = anthropicLongAfter // reachable with a beta header
	case provider == catwalk.InferenceProviderOpenAI && m.ContextWindow > 1_000_000:
		p.longAfter = openAILongAfter
	}
	return p
}

func dollars(amount float64) run.Money { return run.Money(math.Round(amount * float64(run.Dollar))) }

func newPrices(models map[string]price) *Prices {
	h := price{longAfter: anthropicLongAfter}
	for _, p := range models {
		h.input, h.output = max(h.input, p.input), max(h.output, p.output)
		h.cacheWrite, h.cacheRead = max(h.cacheWrite, p.cacheWrite), max(h.cacheRead, p.cacheRead)
	}
	return &Prices{models: models, highest: h}
}

// cost is rounded up to a micro-dollar.
func (p *Prices) cost(model string, t tokens, s service) (cost run.Money, estimated bool) {
	rate := p.rate(model)
	of := func(n int64, perMillion run.Money) float64 { return float64(n) * float64(perMillion) }
	hourExtra := max(2*rate.input-rate.cacheWrite, 0) // an hour's write costs twice the input
	input := of(t.Input, rate.input) + of(t.CacheRead, rate.cacheRead) + of(t.CacheWrite, rate.cacheWrite) + of(t.hourWrites, hourExtra)
	output := of(t.Output, rate.output)
	listed := input + output
	if rate.longAfter > 0 && t.prompt() > rate.longAfter {
		input, output = input*longInputFactor, output*longOutputFactor
	}
	total := (input + output) * s.factor()
	return run.Money(math.Ceil(total / 1e6)), (!p.Known(model) && !p.free) || total != listed
}

func (s service) factor() float64 {
	factor := 1.0
	switch s.Tier {
	case "", "auto", "default", "standard", "standard_only", "flex", "batch", "scale":
	case "priority":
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
