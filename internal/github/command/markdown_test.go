package command_test

import (
	"strings"
	"testing"

	"colony.example/colony/internal/github/command"
)

func TestTangledMarkdownHoldsNoCommand(t *testing.T) {
	for _, unit := range []string{">", "- ", "[a]("} {
		if got := command.Parse("/colony build\n\n" + strings.Repeat(unit, 65_000/len(unit)) + "a"); got != nil {
			t.Errorf("a run of %q gave %+v", unit, got)
		}
	}
}
