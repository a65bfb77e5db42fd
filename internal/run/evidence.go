package run

import (
	"colony.example/colony/internal/run/evidence"
)

// CurrentVerification is the verification of the work as it stands, or nil.
func (w Work) CurrentVerification() *evidence.Verification {
	if w.Verification == nil || w.Verification.Subject != w.Subject() {
		return nil
	}
	return w.Verification
}

// Rejected reports whether verify turned the work back.
func (w Work) Rejected() bool {
	v := w.CurrentVerification()
	return v != nil && len(v.With(evidence.Failed))+len(v.Owed())+len(w.Forbidden()) > 0
}

// CurrentRound is the review of the work as it stands, or nil. A round that a
// fix has replied to is spent, even if the fix changed nothing.
func (w Work) CurrentRound() *evidence.Round {
	if len(w.Rounds) == 0 {
		return nil
	}
	last := &w.Rounds[len(w.Rounds)-1]
	if last.Subject != w.Subject() || last.Replied {
		return nil
	}
	return last
}

// EarlierBlockers lists the blockers that were sent to a fix.
func (w Work) EarlierBlockers() []evidence.Finding {
	var blockers []evidence.Finding
	for _, round := range w.Rounds {
		if round.Replied {
			blockers = append(blockers, round.Blockers()...)
		}
	}
	return blockers
}

// CurrentDecision is the decision on the work as it stands, or nil.
func (w Work) CurrentDecision() *evidence.Decision {
	if w.Decision == nil || w.Decision.Subject != w.Subject() {
		return nil
	}
	return w.Decision
}
