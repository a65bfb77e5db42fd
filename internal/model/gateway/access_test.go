package gateway

import (
	"net/http"
	"strings"
	"testing"

	"colony.example/colony/internal/model/provider"
)

func TestAccessLimitsTheProviderAndTheModel(t *testing.T) {
	const haiku, sonnet, opus = "claude-haiku-4-5", "claude-sonnet-4-5", "claude-opus-5"
	url := serve(t, answers(200, anthropicBody)).URL
	for name, c := range map[string]struct {
		access         Access
		model, refusal string
	}{
		"its provider":                 {Access{Protocol: provider.Messages}, opus, ""},
		"the other provider":           {Access{Protocol: provider.Responses}, opus, "but not Anthropic's"},
		"its model":                    {Access{Model: sonnet}, sonnet, ""},
		"its model, with a date":       {Access{Model: haiku}, haiku + "-20251001", ""},
		"its model, unpriced":          {Access{Model: "local"}, "local", "has no price"},
		"a cheaper model":              {Access{Model: sonnet}, haiku, ""},
		"a costlier model":             {Access{Model: sonnet}, opus, "costs more than " + sonnet},
		"an unpriced model":            {Access{Model: opus}, "local", "has no price"},
		"another unpriced model":       {Access{Model: "local"}, "other", "has no price"},
		"the model behind an alias":    {Access{Model: "opus"}, opus, ""},
		"an unpriced model by default": {Access{}, "local", "COLONY_PRICES_FILE"},
	} {
		t.Run(name, func(t *testing.T) {
			c.access.Account = &account
			r := newRig(t, Config{Upstreams: anthropicAt(url, realKey)}, c.access)
			got := r.post(messages, `{"model":"`+c.model+`"}`)
			if c.refusal == "" {
				equal(t, "status", got.status, http.StatusOK)
			} else if !got.stopsAgents() || len(r.ledger.all()) != 0 || !strings.Contains(r.Rejected().Error(), c.refusal) {
				t.Errorf("got %d %s", got.status, got.body)
			}
		})
	}
}
