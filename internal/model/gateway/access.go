package gateway

import (
	"fmt"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// Access is what one session may reach.
type Access struct {
	Account  *run.Account   // nil for no model access
	Provider money.Provider // empty for any
	// Model is the configured model, if there is one. Any other must have a
	// price, and no higher a one: an agent's CLI gives small jobs to a cheaper model.
	Model         string
	Hosts         []string // see egress.Network.Open
	AnyPublicHost bool
	OnActivity    func() // called, perhaps concurrently, as a model's bytes flow; may be nil
	OnServed      func() // likewise, when a provider has begun to answer a request
}

// checkModel keeps an agent from choosing a model that costs more than anyone
// agreed to, or than the ledger would record.
func (a Access) checkModel(model string, e *endpoint) error {
	rate, priced := e.prices.Find(model)
	switch agreed, limited := e.prices.Find(a.Model); {
	case model == a.Model && e.Free():
	case !priced:
		return &UnpricedError{model}
	case limited && rate.Exceeds(agreed):
		return fmt.Errorf("the model %s costs more than %s, which `model` is set to", model, a.Model)
	}
	return nil
}

// UnpricedError refuses a model whose spending could not be counted. Its text is Markdown.
type UnpricedError struct{ Model string }

func (e *UnpricedError) Error() string {
	return fmt.Sprintf("The model `%s` has no price, so its spending could not be capped. Choose another `model`, or "+
		"add `%[1]s: {input: 3, output: 15}`, with its real dollars per million tokens, to the file that "+
		"`COLONY_PRICES_FILE` names, and restart Colony.", e.Model)
}
