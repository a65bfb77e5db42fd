package run

import (
	"fmt"
	"slices"
	"time"
)

// Checkup says whether a machine or a repository is ready, before any money is spent.
type Checkup struct {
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
	Well    Health = "ok"
	Wanting Health = "warning" // work can go on, but less well
	Broken  Health = "failed"
)

// Pass notes a check that is well.
func (c *Checkup) Pass(check, format string, args ...any) {
	c.Notes = append(c.Notes, Note{Check: check, Health: Well, Detail: fmt.Sprintf(format, args...)})
}

// Warn notes a check that is wanting.
func (c *Checkup) Warn(check, detail, fix string) {
	c.Notes = append(c.Notes, Note{Check: check, Health: Wanting, Detail: detail, Fix: fix})
}

// Fail notes a check that is broken.
func (c *Checkup) Fail(check, detail, fix string) {
	c.Notes = append(c.Notes, Note{Check: check, Health: Broken, Detail: detail, Fix: fix})
}

// Pending reports whether it has only been asked for.
func (c Checkup) Pending() bool { return len(c.Notes) == 0 }

// Health is that of the worst check.
func (c Checkup) Health() Health {
	for _, health := range []Health{Broken, Wanting} {
		if slices.ContainsFunc(c.Notes, func(n Note) bool { return n.Health == health }) {
			return health
		}
	}
	return Well
}
