package run

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/run/ci"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/words"
)

// Assignment is the fix that a flow exists to make: of red CI, or of what a maintainer asked for.
type Assignment struct {
	Diagnosis *Diagnosis `json:"diagnosis"`
	Assigned  bool       `json:"assigned"` // it has been made
	Replies   []Reply    `json:"replies"`
}

// Diagnosis is why CI failed, when the code is to blame.
type Diagnosis struct {
	Failures ci.Checks `json:"failures"`
	Excerpts string    `json:"excerpts"`
	Summary  string    `json:"summary"`
}

func diagnosed(r Run) *step {
	if r.Work.Diagnosis != nil {
		return nil
	}
	return enter(DiagnosePhase, "Finding out what failed in CI, and whether this change is to blame.")
}

// Diagnosed is the outcome of diagnose when the code is to blame.
type Diagnosed struct{ Diagnosis Diagnosis }

func (o Diagnosed) record(r *Run) { r.Work.Diagnosis = &o.Diagnosis }

// assigned is the first fix of a flow that exists to make one.
func assigned(r Run) *step {
	switch {
	case !r.OnAssignment():
		return nil
	case r.Work.Diagnosis != nil:
		return enter(FixPhase, "Fixing what failed in CI.")
	}
	return enter(FixPhase, "Working on the requested changes, with %s.", words.Count(len(r.Work.Threads), "open thread"))
}

// OnAssignment reports whether the next fix is the one that the flow exists for.
func (r Run) OnAssignment() bool {
	return !r.Work.Assigned && r.Flow.has(assignment) && !r.Request.Remarked
}

// sendToFix sends what verify found to fix, for as long as the policy allows and the fixes get somewhere.
func sendToFix(r Run, cause Cause, problem string) *step {
	switch {
	case r.Work.AsIs || r.Work.GateFixes >= r.Policy.MaxFixes:
		return block(VerifyPhase, cause, problem)
	case r.Work.Spinning != "":
		return block(VerifyPhase, cause, problem+" Stopped early: "+r.Work.Spinning+".")
	}
	return enter(FixPhase, "%s Fix %d of %d.", problem, r.Work.GateFixes+1, r.Policy.MaxFixes)
}

// Fixed is the outcome of fix.
type Fixed struct {
	Edit
	Replies []Reply
}

func (o Fixed) record(r *Run) {
	w, round, changed := &r.Work, r.Work.CurrentRound(), o.Head.Tree != r.Work.Head.Tree
	forPeople := len(r.InHand()) > 0
	w.AskedForTests = w.AskedForTests || len(r.MissingTests()) > 0
	if changed && o.Description.Text == "" && r.Describes() && (forPeople || (r.OnAssignment() && r.Steered())) {
		o.Description.Text = strings.TrimSpace(r.Summary() + "\n\nSince then: " + o.Note)
	}
	if !r.Flow.OpensPull() && (r.OnAssignment() || (forPeople && changed)) {
		w.Notes = collect.Append(w.Notes, o.Note)
	}
	r.dealWith(Reply{Text: o.Note, Changed: changed, AtOnce: !changed}, o.Replies)
	switch {
	case r.OnAssignment():
		w.Assigned = true
	case forPeople: // whose word is worth new tries
		w.GateFixes, w.ReviewFixes = 0, 0
	case w.Rejected():
		w.GateFixes++
	case round == nil && w.CurrentDecision() == nil:
		w.TamperFixes += min(len(w.FreshTampering()), 1)
	default:
		w.ReviewFixes++
	}
	if round != nil && (!forPeople || len(round.Blockers()) > 0) {
		w.Rounds = slices.Clone(w.Rounds)
		last := &w.Rounds[len(w.Rounds)-1]
		last.Replied, last.Reply = true, o.Note
	}
	w.Fixes, w.Objected, w.SentBack = w.Fixes+1, false, collect.Append(w.SentBack, w.FreshTampering()...)
	o.apply(w)
}

// Tries is what the fixes so far have used up and come to.
type Tries struct {
	Fixes       int `json:"fixes"` // in all; a person's retry resets only the other counts
	GateFixes   int `json:"gate_fixes"`
	TamperFixes int `json:"tamper_fixes"`
	ReviewFixes int `json:"review_fixes"`

	AskedForTests bool `json:"asked_for_tests,omitempty"`

	Rejections []Rejection          `json:"rejections"`
	SentBack   []evidence.Violation `json:"sent_back"` // tampering that a fix has been shown
	Spinning   string               `json:"spinning"`  // why another fix would be wasted
	Flaky      []string             `json:"flaky"`     // gates that failed and then passed on one tree
}

// Rejection is a tree that verify turned back.
type Rejection struct {
	Tree    string   `json:"tree"`
	Gates   []string `json:"gates"`
	Failure string   `json:"failure"` // a digest that ignores what differs between two runs of the same failure
}

// Durations, clock times, addresses, temporary names, and the line numbers that any edit shifts.
var incidental = regexp.MustCompile(`\d+(\.\d+)?\s?(ms|µs|s)\b|duration_ms:? [\d.]+|` +
	`\d\d:\d\d:\d\d(\.\d+)?|0x[0-9a-f]+|/tmp/\S+|:\d+(:\d+)?\b|line \d+`)

// noteVerification compares the current verification with the rejections before it.
func (w *Work) noteVerification() {
	v := w.Verification
	for _, earlier := range w.Rejections {
		for _, name := range v.With(evidence.Passed) {
			if earlier.Tree == v.Subject.Tree && slices.Contains(earlier.Gates, name) && !slices.Contains(w.Flaky, name) {
				w.Flaky = collect.Append(w.Flaky, name)
			}
		}
	}
	if w.Spinning = ""; !w.Rejected() {
		return
	}

	failure := fmt.Append(nil, w.Forbidden(), v.Criteria.Unmet())
	for _, c := range v.Failures() {
		failure = fmt.Append(failure, c.Name, c.Summary, c.Output)
		for _, f := range c.Findings {
			failure = append(failure, f.String()...)
		}
	}
	now := Rejection{
		Tree: v.Subject.Tree, Gates: v.With(evidence.Failed),
		Failure: fmt.Sprintf("%x", sha256.Sum256(incidental.ReplaceAll(failure, nil))),
	}
	if n := len(w.Rejections); n > 0 && w.GateFixes > 0 {
		switch last := w.Rejections[n-1]; {
		case last.Tree == now.Tree:
			w.Spinning = "the last fix changed nothing"
		case slices.ContainsFunc(w.Rejections, func(r Rejection) bool { return r.Tree == now.Tree }):
			w.Spinning = "the last fix brought the files back to a state that had already failed"
		case last.Failure == now.Failure:
			w.Spinning = "it fails in exactly the same way as before the last fix"
		}
	}
	w.Rejections = collect.Append(w.Rejections, now)
}

// Circling reports whether the fixes have left a tree that review blocked, and then come back to it.
func (w Work) Circling() bool {
	n := len(w.Rounds)
	return w.ReviewFixes > 1 && n > 2 && w.Rounds[n-2].Subject != w.Subject() &&
		slices.ContainsFunc(w.Rounds[:n-2],
			func(r evidence.Round) bool { return r.Subject == w.Subject() && len(r.Blockers()) > 0 })
}
