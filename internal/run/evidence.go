package run

// Verification is what Colony's own checks found.
type Verification struct {
	Subject    Subject           `json:"subject"`
	Partial    bool              `json:"partial"` // between tasks: only the spec's verification commands ran
	Gates      []GateResult      `json:"gates"`
	Criteria   []CriterionResult `json:"criteria"`
	Violations []Violation       `json:"violations"` // in the run's own commits
	Tampering  []Violation       `json:"tampering"`  // in other people's: shown, and not held
	Unchecked  []string          `json:"unchecked"`  // languages that the tamper gate cannot read
	RedGreen   *RedGreen         `json:"red_green"`
}

// With lists the names of the gates that have a status.
func (v Verification) With(status GateStatus) []string {
	var names []string
	for _, g := range v.Gates {
		if g.Status == status {
			names = append(names, g.Name)
		}
	}
	return names
}

// Naming is With for people to read: it tells a gate that ran out of time from one that found a fault.
func (v Verification) Naming(status GateStatus) (names []string) {
	for _, g := range only(v.Gates, func(g GateResult) bool { return g.Status == status }) {
		if g.TimedOut {
			g.Name += " (timed out)"
		}
		names = append(names, g.Name)
	}
	return names
}

// Unmet lists the commands among the criteria that do not hold.
func (v Verification) Unmet() []CriterionResult { return unmet(v.Criteria) }

// Owed lists the unmet commands that are this run's to meet. Meeting the others could undo what a person chose.
func (v Verification) Owed() []CriterionResult {
	return only(v.Unmet(), func(c CriterionResult) bool { return !c.Inherited })
}

func unmet(results []CriterionResult) []CriterionResult {
	return only(results, func(c CriterionResult) bool { return !c.Holds })
}

// Describe says the verdict in a sentence or two of plain text.
func (r RedGreen) Describe() string {
	names := func(tests []string) string {
		if len(tests) == 0 {
			return "."
		}
		return ": " + firstFew(tests) + "."
	}
	text := map[RedVerdict]string{
		RedByAssertion: "The change's tests fail on the base commit, by assertion, and pass on head" + names(r.Red),
		RedByBuild:     "The change's tests fail on the base commit only because they do not compile or load there, and pass on head" + names(r.Red),
		GreenOnBoth:    "The change's tests pass on the base commit too, so they do not show that it does anything" + names(r.Green),
		Untested:       "Code has changed and no test has. That is fine only if its behaviour is the same.",
		NotNeeded:      "No new test is needed: " + r.Detail + ".",
		NotChecked:     "Not checked: " + r.Detail + ".",
	}[r.Verdict]
	if r.Verdict != GreenOnBoth && len(r.Green) > 0 {
		text += " These pass on both" + names(r.Green)
	}
	return text
}

// Decision is the last word on whether the work is ready.
type Decision struct {
	Subject  Subject `json:"subject"`
	Go       bool    `json:"go"`
	Summary  string  `json:"summary"`
	Appealed bool    `json:"appealed"` // a person wants a NO-GO's reasons worked on
}

// Word is "GO" or "NO-GO".
func (d Decision) Word() string {
	if d.Go {
		return "GO"
	}
	return "NO-GO"
}

// CurrentVerification is the verification of the work as it stands, or nil.
func (w Work) CurrentVerification() *Verification {
	if w.Verification == nil || w.Verification.Subject != w.Subject() {
		return nil
	}
	return w.Verification
}

// Rejected reports whether verify turned the work back.
func (w Work) Rejected() bool {
	v := w.CurrentVerification()
	return v != nil && len(v.With(Failed))+len(v.Owed())+len(w.Forbidden()) > 0
}

// CurrentRound is the review of the work as it stands, or nil. A round that a
// fix has replied to is spent, even if the fix changed nothing.
func (w Work) CurrentRound() *Round {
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
func (w Work) EarlierBlockers() []Finding {
	var blockers []Finding
	for _, round := range w.Rounds {
		if round.Replied {
			blockers = append(blockers, round.Blockers()...)
		}
	}
	return blockers
}

// CurrentDecision is the decision on the work as it stands, or nil.
func (w Work) CurrentDecision() *Decision {
	if w.Decision == nil || w.Decision.Subject != w.Subject() {
		return nil
	}
	return w.Decision
}

// Ran lists the results of the gates that Colony ran itself.
func (v Verification) Ran() []GateResult {
	return only(v.Gates, func(g GateResult) bool { return g.Status != Skipped && g.Status != LeftToCI })
}
