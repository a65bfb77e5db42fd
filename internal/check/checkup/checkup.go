// Package checkup is the report of whether a machine or a repository is ready.
package checkup

import (
	"fmt"
	"slices"
	"time"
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

// Pass notes a check that is well.
func (c *Report) Pass(check, format string, args ...any) {
	c.Notes = append(c.Notes, Note{Check: check, Health: OK, Detail: fmt.Sprintf(format, args...)})
}

// Warn notes a check that is wanting.
func (c *Report) Warn(check, detail, fix string) {
	c.Notes = append(c.Notes, Note{Check: check, Health: Warning, Detail: detail, Fix: fix})
}

// Fail notes a check that is broken.
func (c *Report) Fail(check, detail, fix string) {
	c.Notes = append(c.Notes, Note{Check: check, Health: Failed, Detail: detail, Fix: fix})
}

// Pending reports whether it has only been asked for.
func (c Report) Pending() bool { return len(c.Notes) == 0 }

// Health is that of the worst check.
func (c Report) Health() Health {
	for _, health := range []Health{Failed, Warning} {
		if slices.ContainsFunc(c.Notes, func(n Note) bool { return n.Health == health }) {
			return health
		}
	}
	return OK
}
