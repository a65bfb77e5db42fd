package gateway

import (
	"context"
	"errors"
	"fmt"
	"time"

	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run/money"
)

// The most that a model is taken to write in a given time.
const (
	listedPerSecond = 500   // one in the catalog, at its standard speed
	anyPerSecond    = 4_000 // any other, which may be on faster hardware
	outputMargin    = 2_000 // for a provider to notice that the connection has closed
)

// unspent is the response to a request that never reached a model.
var unspent = provider.Response{Counted: true}

// maxOutput is the most that the model can have written in an exchange that has run so long.
// Thinking is billed but not sent, so what was seen is only a floor.
func (x *exchange) maxOutput(ran time.Duration) int64 {
	if x.hungUp() && !x.request.Streamed {
		// With nothing to send until the end, the provider may not notice, and finish.
		return x.request.Output
	}
	perSecond := float64(anyPerSecond)
	if _, listed := price.BuiltIn().Find(x.request.Model); listed && !x.options().Fast() {
		perSecond = listedPerSecond
	}
	return min(x.request.Output, max(int64(ran.Seconds()*perSecond)+outputMargin, x.response.Seen))
}

func (x *exchange) options() price.Options {
	options := x.response.Options.Or(x.request.Options)
	if _, regional := x.Served(x.request.Model); regional {
		options.Region = x.Region
	}
	return options
}

// charge prices a request by what its response has shown. Where that leaves a
// count open, it takes an upper bound: the request's own for input.
func (x *exchange) charge(maxOutput int64) money.Charge {
	used, exact := x.response.Tokens, x.response.Counted || x.response.Failure != nil && !x.response.Served
	if !exact {
		used.Output = max(used.Output, maxOutput)
		if used.Prompt() == 0 {
			used.CacheWrite = x.request.Prompt // the most expensive kind of input
			if x.request.Protocol.HourCache {
				used.HourWrites = x.request.Prompt
			}
		}
	}
	charge := money.Charge{Provider: x.Name, Model: x.request.Model, Usage: used.Usage}
	if used.Total() == 0 {
		return charge
	}
	// The provider may have handed the request to a more expensive model. One with no price is free.
	for _, model := range []string{x.request.Model, x.response.Model} {
		rate, _ := x.session.gateway.config.Prices.Find(model)
		if cost, estimated := rate.Cost(used, x.options()); cost > charge.Cost {
			charge.Model, charge.Cost, charge.Estimated = model, cost, estimated
		}
	}
	charge.Estimated = charge.Estimated || !exact
	return charge
}

// reserve returns an error that is fit for the agent to see.
func (x *exchange) reserve() (err error) {
	s := x.session
	ctx, cancel := x.ledgerContext()
	defer cancel()
	x.entry, err = s.gateway.ledger.Reserve(ctx, *s.access.Account, x.charge(x.request.Output))
	if err == nil {
		return nil
	}
	if capped, ok := errors.AsType[*money.CapError](err); ok {
		s.record(&s.capped, capped)
		return capped
	}
	s.record(&s.failure, fmt.Errorf("recording a model request: %w", err))
	return errors.New("the request could not be recorded")
}

// ledgerContext outlasts the request, so that no entry is left half made.
func (x *exchange) ledgerContext() (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(x.ctx), ledgerTimeout)
}

// settle is called before the agent is sent the end of a response, so that its
// next request meets a ledger that is up to date.
func (x *exchange) settle() {
	if x.settled {
		return
	}
	x.settled = true
	if counted := x.response.Prompt(); x.response.Counted && counted > 0 {
		x.session.counted.Store(x.request.Counted(counted))
	}
	ctx, cancel := x.ledgerContext()
	defer cancel()
	if err := x.session.gateway.ledger.Settle(ctx, x.entry, x.charge(x.maxOutput(time.Since(x.began)))); err != nil {
		x.session.gateway.config.Log.Error("a model request stays in the ledger at its estimate",
			"entry", x.entry, "error", err)
	}
}
