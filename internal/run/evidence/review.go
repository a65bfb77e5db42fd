package evidence

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"colony.example/colony/internal/text/collect"
)

// Round is one review of the work by all its reviewers.
type Round struct {
	Subject  Subject   `json:"subject"`
	Commit   string    `json:"commit"`
	Verdicts []Verdict `json:"verdicts"`
	PanelWhy string    `json:"panel_reason,omitempty"` // there were so many reviewers
	Findings []Finding `json:"findings"`
	Criteria Criteria  `json:"criteria"` // the prose ones
	Rulings  []Ruling  `json:"rulings,omitempty"`
	Replied  bool      `json:"replied"`
	Reply    string    `json:"reply"` // from the fix that followed
}

// Blockers lists the findings that send the work back.
func (r Round) Blockers() []Finding {
	return collect.Filter(r.Findings, func(f Finding) bool { return f.Blocker })
}

// Following is the round as it stands beside the pull request's earlier reviews. A finding keeps the ID of an
// earlier one that it cites, and is dropped if a person has resolved that.
// Each verdict is held to the blockers that are left.
func (r Round) Following(earlier PreviousReview) Round {
	var kept []Finding
	for _, f := range r.Findings {
		if f = earlier.identify(f); !slices.Contains(earlier.Resolved, f.ID) {
			kept = append(kept, f)
		}
	}
	r.Findings, r.Verdicts = kept, slices.Clone(r.Verdicts)
	for i := range r.Verdicts {
		v := &r.Verdicts[i]
		v.Cleared = !slices.ContainsFunc(r.Blockers(), func(f Finding) bool { return slices.Contains(f.Personas, v.Persona) })
		v.Approve = v.Cleared && (v.Approve || v.Approved)
	}
	return r
}

// Verdict is one reviewer's conclusion.
type Verdict struct {
	Persona string `json:"persona"`
	Approve bool   `json:"approve"` // it did, and has no open blocker
	Summary string `json:"summary"`

	Approved bool `json:"approved,omitempty"` // in its own words
	Cleared  bool `json:"cleared,omitempty"`  // it has no open blocker
}

// Word says the verdict as a verb.
func (v Verdict) Word() string {
	switch {
	case v.Approve:
		return "approves"
	case v.Cleared:
		return "has no open blocker"
	}
	return "requests changes"
}

// Finding is one thing that reviewers want changed.
type Finding struct {
	Path     string   `json:"path"` // empty when it is about the whole change
	Line     int      `json:"line"`
	Blocker  bool     `json:"blocker"`
	Message  string   `json:"message"`
	Personas []string `json:"personas"`
	ID       string   `json:"id"`       // kept from one review of a pull request to the next
	Repeated bool     `json:"repeated"` // an earlier review has posted it

	Repro *Repro `json:"repro,omitempty"`
}

// Repro is a reviewer's way to show a blocker, and what came of it when Colony tried.
type Repro struct {
	Command    string `json:"command"`
	Path       string `json:"path,omitempty"` // of a test that the command needs
	Test       string `json:"test,omitempty"`
	Reproduced bool   `json:"reproduced"`
	Result     string `json:"result"` // a clause
	Output     string `json:"output,omitempty"`
}

// Describe says it in a sentence.
func (r Repro) Describe() string {
	if r.Reproduced {
		return "Reproduced: Colony ran the reviewer's command, and " + r.Result + "."
	}
	return "Not reproduced: " + r.Result + "."
}

// Severity is "blocker" or "suggestion".
func (f Finding) Severity() string {
	if f.Blocker {
		return "blocker"
	}
	return "suggestion"
}

// Place is as much of path:line as the finding has.
func (f Finding) Place() string {
	return cmp.Or(CheckFinding{Path: f.Path, Line: f.Line}.Place(), "the whole change")
}

// joinedBy keeps a second blocker's own words, unless the first has them all:
// it may be about another fault on that line.
func (f Finding) joinedBy(other Finding) Finding {
	ours := wordsOf(f.Message)
	isNew := func(word string) bool { return !slices.Contains(ours, word) }
	if other.Blocker && slices.ContainsFunc(wordsOf(other.Message), isNew) {
		f.Message += "\n\n" + strings.Join(other.Personas, ", ") + ": " + other.Message
	}
	f.Personas, f.Repro = collect.Append(f.Personas, other.Personas...), cmp.Or(f.Repro, other.Repro)
	return f
}

func (f Finding) rank() int {
	if f.Blocker {
		return 0
	}
	return 1
}

// repeats reports whether another reviewer has said much the same of the same place.
func (f Finding) repeats(other Finding) bool {
	sameReviewer := slices.ContainsFunc(f.Personas, func(p string) bool { return slices.Contains(other.Personas, p) })
	return f.Path == other.Path && f.Line == other.Line && f.ID == other.ID && !sameReviewer &&
		Alike(f.Message, other.Message)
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

// PreviousReview is the latest review that Colony has posted on a pull request.
type PreviousReview struct {
	Round    Round     `json:"round"`
	Findings []Finding `json:"findings"` // of that review and all before it
	Resolved []string  `json:"resolved"` // the IDs of those whose threads a person has resolved
}

// Open lists the latest review's findings that nobody has resolved.
func (h PreviousReview) Open() []Finding {
	return collect.Filter(h.Round.Findings, func(f Finding) bool { return !slices.Contains(h.Resolved, f.ID) })
}

// Settled lists the findings that a person has resolved.
func (h PreviousReview) Settled() []Finding {
	return collect.Filter(h.Findings, func(f Finding) bool { return slices.Contains(h.Resolved, f.ID) })
}

// identify never goes by a likeness of words: two faults can be put in nearly the same ones.
func (h PreviousReview) identify(f Finding) Finding {
	own := fmt.Sprintf("%.6x", sha256.Sum256([]byte(f.Place()+f.Message)))
	for _, same := range []func(Finding) bool{
		func(old Finding) bool { return old.ID == f.ID },
		func(old Finding) bool { return old.ID == own },
		func(old Finding) bool {
			return old.Path == f.Path && old.Message == f.Message && !slices.Contains(h.Resolved, old.ID)
		},
	} {
		if i := slices.IndexFunc(h.Findings, same); i >= 0 {
			f.ID, f.Repeated = h.Findings[i].ID, true
			return f
		}
	}
	f.ID, f.Repeated = own, false
	return f
}

// MergeFindings folds together what several reviewers said about one line in
// much the same words, and orders the result: blockers first, then by place.
func MergeFindings(findings []Finding) []Finding {
	ordered := slices.Clone(findings)
	slices.SortStableFunc(ordered, func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.Path, b.Path), cmp.Compare(a.Line, b.Line))
	})
	var merged []Finding
	for _, f := range ordered {
		if i := slices.IndexFunc(merged, f.repeats); i >= 0 {
			merged[i] = merged[i].joinedBy(f)
		} else {
			merged = append(merged, f)
		}
	}
	return merged
}

// Alike reports whether a text has few words that another lacks.
func Alike(text, other string) bool {
	ours, theirs := wordsOf(text), wordsOf(other)
	shared := collect.Filter(ours, func(word string) bool { return slices.Contains(theirs, word) })
	return 3*len(shared) >= 2*len(ours)
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text),
		func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
