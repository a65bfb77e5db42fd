package gateway

import (
	"fmt"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// Access is what one session may reach.
type Access struct {
	Account  *run.Account   // nil for no model access
	Provider money.Provider // empty for either
	// Model is the configured model, if there is one. Any other must have a
	// price, and no higher a one: an agent's CLI gives small jobs to a cheaper model.
	Model string
	// Hosts are names, addresses or patterns such as *.example.com. Without a
	// :port they mean ports 80 and 443. A malformed one matches nothing.
	Hosts         []string
	AnyPublicHost bool
	OnActivity    func() // called, perhaps concurrently, as a model's bytes flow; may be nil
	OnServed      func() // likewise, when a provider has begun to answer a request
}

// checkModel keeps an agent from choosing a model that costs more than anyone
// agreed to, or than the ledger would record.
func (g Access) checkModel(model string, e *endpoint) error {
	switch {
	case model == g.Model && e.free:
		return nil
	case !e.prices.Known(model):
		return &UnpricedError{model}
	case e.prices.Known(g.Model) && e.prices.rate(model).exceeds(e.prices.rate(g.Model)):
		return fmt.Errorf("the model %s costs more than %s, which `model` is set to", model, g.Model)
	default:
		return nil
	}
}
