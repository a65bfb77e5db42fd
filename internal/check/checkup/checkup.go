// Package checkup is the report of whether a machine or a repository is ready.
package checkup

import (
	_ "embed"
	"fmt"
	"os"
	"slices"
	"time"

	"colony.example/colony/internal/text/datafile"
)

// Report says whether a machine or a repository is ready, before any money is spent.
type Report struct {
	Subject string    `json:"subject"`
	At      time.Time `json:"at"`
	Notes   []Note    `json:"checks"`
}

// Note is the result of one of a checkup's checks. Its texts are plain.
type Note struct {
	Check  string `json:"check"`
	Health Health `json:"health"`
	Detail string `json:"detail"`
	Fix    string `json:"fix,omitempty"`
}

// Health grades a check.
type Health string

// The grades.
const (
	OK      Health = "ok"
	Warning Health = "warning" // work can go on, but less well
	Failed  Health = "failed"
)

//go:embed notes.toml
var notesFile string

var notes = datafile.Lazy[map[string]Note](notesFile)

// Add makes the note that notes.toml has under a name.
func (c *Report) Add(name string, values ...any) {
	fill := func(text string) string {
		return os.Expand(text, func(digit string) string { return fmt.Sprint(values[digit[0]-'1']) })
	}
	n := notes()[name]
	c.Notes = append(c.Notes, Note{fill(n.Check), n.Health, fill(n.Detail), fill(n.Fix)})
}

// Untested reports whether nothing would test a change, though all that there is may run.
func (c Report) Untested() bool {
	gates := notes()["gates-none"].Check
	return slices.ContainsFunc(c.Notes, func(n Note) bool { return n.Check == gates && n.Health != OK })
}

// Ready reports whether Colony can work there, and would have tests to prove its work by.
func (c Report) Ready() bool { return c.Health() != Failed && !c.Untested() }

// Health is that of the worst check.
func (c Report) Health() Health {
	for _, health := range []Health{Failed, Warning} {
		if slices.ContainsFunc(c.Notes, func(n Note) bool { return n.Health == health }) {
			return health
		}
	}
	return OK
}
