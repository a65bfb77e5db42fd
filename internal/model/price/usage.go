package price

import (
	"cmp"

	"colony.example/colony/internal/run/money"
)

// Tokens is usage in the detail that prices need.
type Tokens struct {
	money.Usage
	HourWrites int64 // those of the cache writes that last an hour
}

// Prompt counts the tokens that were sent to the model.
func (t Tokens) Prompt() int64 { return t.Input + t.CacheWrite + t.CacheRead }

// Plus adds up each count.
func (t Tokens) Plus(u Tokens) Tokens { return t.combine(u, func(a, b int64) int64 { return a + b }) }

// AtLeast takes the larger of each count. It also keeps a server's nonsense from overflowing a sum.
func (t Tokens) AtLeast(u Tokens) Tokens {
	const absurd = 100_000_000
	return t.combine(u, func(a, b int64) int64 { return min(max(a, b, 0), absurd) })
}

func (t Tokens) combine(u Tokens, f func(a, b int64) int64) Tokens {
	t.Input, t.Output = f(t.Input, u.Input), f(t.Output, u.Output)
	t.CacheWrite, t.CacheRead = f(t.CacheWrite, u.CacheWrite), f(t.CacheRead, u.CacheRead)
	t.HourWrites = f(t.HourWrites, u.HourWrites)
	return t
}

// Options are those that raise a price. Requests and responses use the same names.
type Options struct {
	Tier   string `json:"service_tier"`
	Speed  string `json:"speed"`
	Region string `json:"inference_geo"`
}

// Each surcharge is the highest that any model has.
const (
	priorityFactor = 2.5
	fastFactor     = 6
	regionFactor   = 1.1
)

// Or fills what is unset from other.
func (o Options) Or(other Options) Options {
	return Options{cmp.Or(o.Tier, other.Tier), cmp.Or(o.Speed, other.Speed), cmp.Or(o.Region, other.Region)}
}

// Fast reports whether the model may run above its standard speed.
func (o Options) Fast() bool { return o.factor() >= priorityFactor }

func (o Options) factor() float64 {
	factor := 1.0
	switch o.Tier {
	case "", "auto", "default", "standard", "standard_only", "flex", "batch", "scale":
	case "priority", "fast":
		factor = priorityFactor
	default:
		factor = fastFactor
	}
	if o.Speed != "" && o.Speed != "standard" {
		factor = fastFactor
	}
	if o.Region != "" && o.Region != "global" && o.Region != "not_available" {
		factor *= regionFactor
	}
	return factor
}
