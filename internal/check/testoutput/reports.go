package testoutput

import (
	_ "embed"

	"colony.example/colony/internal/language"
)

//go:embed reports.sh
var reportsScript string

// ReportsCommand prints the JUnit reports that a gate left in the checkout, and
// removes them so that the next gate does not inherit them. Run it right after
// the gate, into the same Output, from any folder of the checkout.
func ReportsCommand() []string {
	command := []string{"sh", "-c", reportsScript, "colony"}
	for _, glob := range language.Gather(func(l *language.Language) []string { return l.Reports }) {
		command = append(command, ":(glob)**/"+glob)
	}
	return command
}
