package run

import (
	"colony.example/colony/internal/run/evidence"
)

// Unfixed is the run as it stood before its first fix, without the gates' results.
func (r Run) Unfixed() Run {
	w, rounds := &r.Work, r.Work.Rounds
	w.Head, w.Rounds, w.Verification, w.Decision = w.Start, nil, nil, nil
	if len(rounds) > 0 && rounds[0].Commit == w.Start.SHA {
		w.Rounds = []evidence.Round{rounds[0]}
		w.Rounds[0].Replied = false
	}
	return r
}
