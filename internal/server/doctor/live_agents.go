package doctor

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"colony.example/colony/internal/engine/phase"
	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/call"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/words"
)

// LiveCap is the spending at which a live check's agents are stopped. It leaves room under a dollar for the response
// that passes it.
const LiveCap = 60 * money.Cent

// ledger is a live check's own.
type ledger struct {
	mu        sync.Mutex
	charges   []money.Charge
	spent     money.Amount
	unmetered int // responses that gave no count, and so stand at their estimate
}

func (l *ledger) Reserve(_ context.Context, _ run.Account, estimate money.Charge) (int64, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.spent >= LiveCap {
		return 0, &money.CapError{Cap: money.RunCap, Limit: int64(LiveCap)}
	}
	l.charges = append(l.charges, estimate)
	return int64(len(l.charges) - 1), nil
}

func (l *ledger) Settle(_ context.Context, id int64, actual money.Charge) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if actual.Estimated && actual.Usage.CacheWrite == l.charges[id].Usage.CacheWrite {
		l.unmetered++
	}
	l.charges[id], l.spent = actual, l.spent+actual.Cost
	return nil
}

func sum(charges []money.Charge) (total money.Charge) {
	for _, c := range charges {
		u := &total.Usage
		u.Input, u.Output = u.Input+c.Usage.Input, u.Output+c.Usage.Output
		u.CacheWrite, u.CacheRead = u.CacheWrite+c.Usage.CacheWrite, u.CacheRead+c.Usage.CacheRead
		total.Cost += c.Cost
	}
	return total
}

func (e *Live) tryAgents(ctx context.Context) {
	books := new(ledger)
	e.job.Gateway = e.job.Gateway.WithLedger(books)
	for _, chosen := range e.Agents() {
		name, before := chosen.Describe(), len(books.charges)
		if ctx.Err() != nil || e.failed("agents", call.CheckAgent(e.job, chosen)) {
			continue
		}
		books.unmetered = 0
		said, err := call.Trial(ctx, e.job, chosen, phase.EveryAnswer)
		charges := slices.Clone(books.charges[before:])
		e.Calls = append(e.Calls, RecordedCall{chosen, charges, said.Reported, said.Transcript})
		if err != nil && ctx.Err() == nil {
			e.explain(name, err)
		} else if err == nil {
			e.Add("live-ok", name, "It read a file, edited it and answered.")
		}
		if books.unmetered > 0 && ctx.Err() == nil {
			e.Add("live-unmetered", name, words.Count(books.unmetered, "response"))
		} else if err == nil {
			e.audit(chosen, charges, said.Reported)
		}
	}
}

func (e *Live) explain(name string, err error) {
	switch why := markup.Unfence(err.Error()); {
	case errors.Is(err, provider.ErrKey), errors.Is(err, provider.ErrIdentity):
		e.Add("live-credentials", name, why)
	case errors.Is(err, provider.ErrQuota):
		e.Add("live-quota", name, why)
	case fault.IsOutage(err):
		e.Add("live-provider", name, why)
	case errors.As(err, new(*money.CapError)):
		e.Add("live-capped", name, LiveCap)
	case errors.Is(err, call.ErrFlunked):
		e.Add("live-flunked", name, why)
	case errors.As(err, new(*gateway.UnpricedError)), job.IsExit(err):
		e.Add("agents", why)
	default:
		e.Add("live-agent", name, why)
	}
}

// audit compares the gateway's count with the program's own.
func (e *Live) audit(chosen run.Agent, charges []money.Charge, reported money.Charge) {
	name, booked := chosen.Describe(), sum(charges)
	tokens, own := booked.Usage.Total(), reported.Usage.Total()
	exact := agent.Lookup(chosen.Runner).IsBuiltIn() // any other may count only a part
	switch {
	case len(charges) == 0:
		e.Add("live-bypassed", name)
		return
	case tokens < own, exact && tokens > own+own/20:
		e.Add("live-miscounted", name, tokens, own)
	case min(reported.Cost, booked.Cost) > 0 && // a program guesses at the price of a free model
		(booked.Cost < reported.Cost*98/100 || booked.Cost > reported.Cost*112/100):
		e.Add("live-mispriced", name, precisely(booked.Cost), precisely(reported.Cost))
	case own == 0:
		e.Add("live-ok", name, fmt.Sprintf("It cost %s, for %d tokens. The program gives no count to compare.",
			precisely(booked.Cost), tokens))
	default:
		e.Add("live-ok", name, fmt.Sprintf("It cost %s, for %d tokens. The program counted %d.",
			precisely(booked.Cost), tokens, own))
	}
	if booked.Usage.CacheRead == 0 {
		e.Add("live-uncached", name, words.Count(len(charges), "request"))
	} else {
		e.Add("live-ok", name, fmt.Sprintf("%d tokens came from the provider's cache.", booked.Usage.CacheRead))
	}
}

func precisely(cost money.Amount) string {
	return fmt.Sprintf("$%.4f", float64(cost)/float64(money.Dollar))
}
