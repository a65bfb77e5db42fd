package evidence

import (
	"cmp"
	"strconv"
	"strings"
	"time"
)

// Check is the one shape in which every gate, criterion, guard and proof reports.
type Check struct {
	Name     string         `json:"name"`
	Status   CheckStatus    `json:"status"`
	Summary  string         `json:"summary"`
	Findings []CheckFinding `json:"findings"`
	Ruling   *Ruling        `json:"ruling,omitempty"` // on a doubt

	// For one that ran a command.
	Command string        `json:"command,omitempty"`
	Output  string        `json:"output,omitempty"` // if it was red
	Took    time.Duration `json:"duration,omitempty"`
}

// Ruling is a reviewer's on a doubt.
type Ruling struct {
	Check   string `json:"check"` // its name
	Persona string `json:"persona"`
	Fine    bool   `json:"fine"`
	Reason  string `json:"reason"`
}

func (r Ruling) String() string {
	if r.Fine {
		return r.Persona + " finds it fine: " + r.Reason
	}
	return r.Persona + " rules against it: " + r.Reason
}

// Redacted is the check with its texts cleaned.
func (c Check) Redacted(clean func(string) string) Check {
	c.Summary, c.Output = clean(c.Summary), clean(c.Output)
	for i, f := range c.Findings {
		c.Findings[i].Message = clean(f.Message)
	}
	return c
}

// CheckStatus is what a check came to.
type CheckStatus string

// The statuses.
const (
	CheckPassed  CheckStatus = "passed"
	CheckSkipped CheckStatus = "skipped" // the summary says why
	CheckDoubt   CheckStatus = "doubt"   // code saw something that may be right or wrong
	CheckFailed  CheckStatus = "failed"  // code knows, and no model overrules it
)

// Mark is the status as one character, for a terminal.
func (s CheckStatus) Mark() string {
	return map[CheckStatus]string{CheckPassed: "✓", CheckSkipped: "-", CheckDoubt: "?", CheckFailed: "✗"}[s]
}

// CheckFinding is one thing that a check saw.
type CheckFinding struct {
	Path    string `json:"path"` // empty when it is about the whole change
	Line    int    `json:"line"`
	Message string `json:"message"`
}

// Place is as much of path:line as the finding has.
func (f CheckFinding) Place() string {
	if f.Path == "" || f.Line <= 0 {
		return f.Path
	}
	return f.Path + ":" + strconv.Itoa(f.Line)
}

func (f CheckFinding) String() string { return strings.TrimSpace(f.Place() + " " + f.Message) }

// Result is what a check returns: a Check, or one of the types below. Those keep detail that the flows need,
// and become Checks when they are shown.
type Result interface{ AddTo(*Verification) }

// Gates is the results of several gates.
type Gates []GateResult

// Criteria is the results of several criteria.
type Criteria []CriterionResult

// Violations is what a guard or the tampering check found.
type Violations struct {
	Own       []Violation
	Others    []Violation    // in people's commits
	Suspected []CheckFinding // by reading alone
	OldTests  *OldTests
}

// AddTo implements Result.
func (c Check) AddTo(v *Verification) { v.Others = append(v.Others, c) }

// AddTo implements Result.
func (g Gates) AddTo(v *Verification) { v.Gates = g.Brief() }

// AddTo implements Result.
func (c Criteria) AddTo(v *Verification) { v.Criteria = c }

// AddTo implements Result.
func (r RedGreen) AddTo(v *Verification) { v.RedGreen = &r }

// AddTo implements Result.
func (f Violations) AddTo(v *Verification) {
	v.Violations, v.Tampering = append(v.Violations, f.Own...), append(v.Tampering, f.Others...)
	v.Suspected, v.OldTests = append(v.Suspected, f.Suspected...), cmp.Or(f.OldTests, v.OldTests)
}

// AddTo implements Result.
func (m Mutants) AddTo(v *Verification) {
	if v.Mutants = &m; v.RedGreen != nil {
		v.RedGreen.Bites = m.Noticed > 0
	}
}
