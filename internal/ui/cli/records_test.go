package cli

import (
	"testing"
	"testing/synctest"

	"github.com/spf13/cobra"

	"colony.example/colony/internal/ui/report"
)

func TestTheMonthIsThisOneUnlessGiven(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var month report.Month
		if monthFlag(new(cobra.Command), &month); month.String() != "2000-01" {
			t.Errorf("it is %s", month)
		}
	})
}
