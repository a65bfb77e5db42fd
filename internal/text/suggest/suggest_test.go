package suggest_test

import (
	"testing"

	"colony.example/colony/internal/text/suggest"
)

func TestNearest(t *testing.T) {
	valid := []string{"label", "model", "budget", "build", "branch_prefix", "max_fix_iterations", "protected"}
	for word, want := range map[string]string{
		"lable":      "label",
		"biuld":      "build",
		"BUDGET":     "budget",
		"models":     "model",
		"prefix":     "branch_prefix",
		"iterations": "max_fix_iterations",
		"max-fixes":  "max_fix_iterations",
	} {
		if got := suggest.Nearest(word, valid); got != want {
			t.Errorf("Nearest(%q) = %q, want %q", word, got, want)
		}
	}
	if got := suggest.Nearest("label", nil); got != "" {
		t.Errorf("Nearest among no words = %q", got)
	}
}
