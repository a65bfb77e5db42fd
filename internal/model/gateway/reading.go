package gateway

import (
	"cmp"
	"time"

	"colony.example/colony/internal/run/money"
)

// The most that a model is taken to write in a given time.
const (
	listedPerSecond = 500   // one in the catalog, at its standard speed
	anyPerSecond    = 4_000 // any other, which may be on faster hardware
	outputMargin    = 2_000 // for a provider to notice that the connection has closed
)

// tokens is usage in the detail that prices need.
type tokens struct {
	money.Usage
	hourWrites int64 // those of the cache writes that last an hour
}

func (t tokens) prompt() int64 { return t.Input + t.CacheWrite + t.CacheRead }

func (t tokens) plus(u tokens) tokens {
	return t.combine(u, func(a, b int64) int64 { return a + b })
}

// atLeast also keeps a server's nonsense from overflowing a sum.
func (t tokens) atLeast(u tokens) tokens {
	const absurd = 100_000_000
	return t.combine(u, func(a, b int64) int64 { return min(max(a, b, 0), absurd) })
}

func (t tokens) combine(u tokens, f func(a, b int64) int64) tokens {
	return tokens{
		Usage: money.Usage{
			Input:      f(t.Input, u.Input),
			CacheWrite: f(t.CacheWrite, u.CacheWrite),
			CacheRead:  f(t.CacheRead, u.CacheRead),
			Output:     f(t.Output, u.Output),
		},
		hourWrites: f(t.hourWrites, u.hourWrites),
	}
}

// service holds the options that raise a price. Requests and responses use the
// same names.
type service struct {
	Tier   string `json:"service_tier"`
	Speed  string `json:"speed"`
	Region string `json:"inference_geo"`
}

func (s service) or(other service) service {
	return service{cmp.Or(s.Tier, other.Tier), cmp.Or(s.Speed, other.Speed), cmp.Or(s.Region, other.Region)}
}

// A reading is what a response has shown so far.
type reading struct {
	tokens
	service service
	model   string
	seen    int64 // bytes of output, each of which may be a token

	served  bool      // the model has produced something
	counted bool      // the tokens cover all that it produced
	ended   bool      // the provider has sent its last event
	failure *apiError // what the provider ended with
}

// unspent is the reading of a request that never reached a model.
var unspent = reading{counted: true}

// outputWithin bounds the output of a response by how long it ran. Thinking is
// billed but not sent, so what was seen is only a floor.
func (r reading) outputWithin(ran time.Duration, req *request) int64 {
	perSecond := float64(anyPerSecond)
	if builtInPrices().Known(req.model) && r.service.or(req.service).factor() < priorityFactor {
		perSecond = listedPerSecond
	}
	return max(int64(ran.Seconds()*perSecond)+outputMargin, r.seen)
}

// charge prices a request by what its response has shown. Where that leaves a
// count open, it takes an upper bound: the request's own for input.
func (r reading) charge(p *protocol, req *request, maxOutput int64, prices *Prices) money.Charge {
	exact := r.counted || r.failure != nil && !r.served
	used := r.tokens
	if !exact {
		used.Output = max(used.Output, maxOutput)
		if used.prompt() == 0 {
			used.CacheWrite = req.prompt // the dearest kind of input
			if p.hourCache {
				used.hourWrites = req.prompt
			}
		}
	}
	charge := money.Charge{Provider: p.provider, Model: req.model, Usage: used.Usage}
	if used.Total() == 0 {
		return charge
	}
	options := r.service.or(req.service)
	charge.Cost, charge.Estimated = prices.cost(req.model, used, options)
	// The provider may have handed the request to a dearer model.
	if cost, estimated := prices.cost(r.model, used, options); prices.Known(r.model) && cost > charge.Cost {
		charge.Model, charge.Cost, charge.Estimated = r.model, cost, estimated
	}
	charge.Estimated = charge.Estimated || !exact
	return charge
}
