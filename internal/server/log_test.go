package server

import (
	"errors"
	"log/slog"
	"os"
	"strings"
	"testing"

	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/text/secret"
)

func TestTheLogHoldsNoCredential(t *testing.T) {
	t.Parallel()
	_, config := simulated(t)
	output, err := os.Create(file(t, ""))
	check(t, err)
	defer output.Close()
	one, another := `one "provider's" key`, "another-provider's-key"
	config.Log, config.Providers = output, provider.Upstreams{"anthropic": {Key: one}, "openai": {Key: another}}
	keyLine, token := strings.Split(config.PrivateKey, "\n")[3], "ghs_"+strings.Repeat("Q7x", 12)

	start(t, config).log.With("kept", config.WebhookSecret).Info("found "+another, "run", 7,
		"error", errors.New(token), "value", struct{ Key string }{one}, slog.Group("nested", "line", keyLine))

	logged, err := os.ReadFile(output.Name())
	check(t, err)
	want := `"level":"INFO","msg":"found #","kept":"#","run":7,"error":"#","value":"{#}","nested":{"line":"#"}}`
	if !strings.Contains(string(logged), strings.ReplaceAll(want, "#", secret.Mask)) {
		t.Errorf("got %s", logged)
	}
}
