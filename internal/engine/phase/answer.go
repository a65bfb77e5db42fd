package phase

import (
	"errors"

	"colony.example/colony/internal/run"
)

// An answer is the Go form of one of the schemas.
type answer interface {
	// check finds what a schema cannot express.
	check() error
}

// wellFormed is for an answer that is right if it fits its schema.
type wellFormed struct{}

func (wellFormed) check() error { return nil }

// progress is how an agent says whether it could do its job.
type progress struct {
	Status  string `json:"status"`
	Summary string `json:"summary"`
}

func (p progress) done() bool { return p.Status == "done" }

func (p progress) check() error {
	if !p.done() && p.Summary == "" {
		return errors.New("summary must hold the question or the obstacle")
	}
	return nil
}

// stop turns anything but "done" into a wait for a person. Asking again would only cost more.
func (p progress) stop() error {
	switch {
	case p.done():
		return nil
	case p.Status == "question":
		return halt(run.Question, "%s", p.Summary)
	default:
		return halt(run.Obstacle, "%s", p.Summary)
	}
}
