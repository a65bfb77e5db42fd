// Package backtest is the record of replaying a repository's history, and what can be concluded from it.
package backtest

import (
	"cmp"
	"regexp"
	"slices"
	"time"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/money"
)

// Result is one backtest, as it is stored. Only add to its JSON.
type Result struct {
	ID       string    `json:"id"`
	Began    time.Time `json:"began"`
	Version  string    `json:"version"` // of Colony
	Wanted   int       `json:"wanted"`  // how many tasks were asked for
	Tasks    []Task    `json:"tasks"`   // the newest first
	Dropped  []Dropped `json:"dropped"`
	Variants []Variant `json:"variants"`
	Attempts []Attempt `json:"attempts"`
	// Unboxed says that there was no sandbox, so nothing kept an agent from finding the real changes.
	Unboxed bool `json:"no_sandbox,omitempty"`
}

// A Task is a merged change whose tests fail without it.
type Task struct {
	Commit string `json:"commit"`
	Parent string `json:"parent"`
	Title  string `json:"title"`
	Text   string `json:"text"`
	Source string `json:"source"` // of the text, such as "issue #7"
	Diff   string `json:"diff,omitempty"`

	Expected []Expectation `json:"expected,omitempty"`
}

// An Expectation is what a gate gave on the real change, both times that it ran.
type Expectation struct {
	Gate   evidence.Gate `json:"gate"`
	Green  bool          `json:"green"`
	Passed []string      `json:"passed"` // nil if it does not name its tests
	Count  int           `json:"count"`  // of those that passed, where it says so
}

// Expect compares two runs of the same gates. A test that passed only once shows nothing.
func Expect(first, second evidence.Gates) (all []Expectation) {
	for i, a := range first {
		b := second[i]
		e := Expectation{Gate: a.Gate, Green: a.Status == evidence.Passed && b.Status == evidence.Passed}
		// An endless loop should not have the hour that a gate may.
		e.Gate.Timeout = 10*max(a.Duration, b.Duration) + 2*time.Minute
		if a.Tests != nil && b.Tests != nil {
			e.Count = min(a.Tests.Passed, b.Tests.Passed)
		}
		if names(a) && names(b) {
			e.Passed = slices.Compact(slices.DeleteFunc(slices.Clone(a.Tests.PassedNames), func(name string) bool {
				return !passed(b, name)
			}))
		}
		all = append(all, e)
	}
	return all
}

func names(r evidence.GateResult) bool {
	return r.Tests != nil && r.Tests.AllNamed && len(r.Tests.PassedNames) > 0
}

func passed(r evidence.GateResult, name string) bool {
	if r.Tests == nil || slices.Contains(r.Tests.Failed, name) {
		return false
	}
	_, found := slices.BinarySearch(r.Tests.PassedNames, name)
	return found
}

// Unmet lists the tests, or else the gates, that passed on the real change and not in some results of the same gates.
func Unmet(expected []Expectation, results evidence.Gates) (unmet []string) {
	for i, e := range expected {
		fewer := cmp.Or(results[i].Tests, new(evidence.Tests)).Passed < e.Count
		if e.Passed == nil && e.Green && (fewer || results[i].Status != evidence.Passed) {
			unmet = append(unmet, e.Gate.Name)
		}
		for _, name := range e.Passed {
			if !passed(results[i], name) {
				unmet = append(unmet, name)
			}
		}
	}
	return unmet
}

// Dropped is a change that is no task.
type Dropped struct {
	Commit string `json:"commit"`
	Title  string `json:"title"`
	Why    string `json:"why"`
	Detail string `json:"detail,omitempty"`
}

// A Variant is one way of doing the tasks.
type Variant struct {
	Name   string `json:"name"`
	Agents string `json:"agents"`
	Digest string `json:"digest"` // of its settings and prompts
}

// An Attempt is a variant's work on a task.
type Attempt struct {
	Commit  string        `json:"commit"`
	Variant string        `json:"variant"`
	Outcome Outcome       `json:"outcome"`
	Why     string        `json:"why,omitempty"`   // it was stopped, or is void
	Unmet   []string      `json:"unmet,omitempty"` // the first few
	Cost    money.Amount  `json:"cost_micros"`
	Took    time.Duration `json:"nanoseconds"`
	Diff    string        `json:"diff,omitempty"`
}

// Outcome is how an attempt ended.
type Outcome string

// The outcomes.
const (
	Delivered      Outcome = "solved"
	FalseGreen     Outcome = "false-green"     // it would have been delivered as ready, and is not solved
	RightlyStopped Outcome = "rightly-stopped" // for a person, and is not solved
	WronglyStopped Outcome = "wrongly-stopped" // for a person, though it is solved
	Void           Outcome = "void"            // the machine failed, which says nothing of the agent
)

// OutcomeOf names that of an attempt which could be scored.
func OutcomeOf(ready, solved bool) Outcome {
	switch {
	case ready && solved:
		return Delivered
	case ready:
		return FalseGreen
	case solved:
		return WronglyStopped
	}
	return RightlyStopped
}

// Solved reports whether the real change's tests pass on the work.
func (o Outcome) Solved() bool { return o == Delivered || o == WronglyStopped }

// Attempt returns a variant's at a task, or nil if it has not ended.
func (r *Result) Attempt(commit, variant string) *Attempt {
	i := slices.IndexFunc(r.Attempts, func(a Attempt) bool { return a.Commit == commit && a.Variant == variant })
	if i < 0 {
		return nil
	}
	return &r.Attempts[i]
}

// Brief is the result without what no score depends on.
func (r *Result) Brief() Result {
	brief := *r
	brief.Tasks, brief.Attempts, brief.Dropped = slices.Clone(r.Tasks), slices.Clone(r.Attempts), nil
	for i, task := range brief.Tasks {
		brief.Tasks[i] = Task{Commit: task.Commit}
	}
	for i := range brief.Attempts {
		brief.Attempts[i].Diff, brief.Attempts[i].Why, brief.Attempts[i].Unmet = "", "", nil
	}
	return brief
}

var resultID = regexp.MustCompile(`^\w[\w.-]{0,99}$`)

// Sound reports whether a result that came from elsewhere is one that a backtest could have left.
func (r *Result) Sound() bool {
	const mostTasks, mostVariants = 1000, 20
	if !resultID.MatchString(r.ID) || r.Began.IsZero() || len(r.Tasks) == 0 || len(r.Variants) == 0 ||
		len(r.Tasks) > mostTasks || len(r.Variants) > mostVariants {
		return false
	}
	due := map[[2]string]bool{}
	for _, task := range r.Tasks {
		for _, v := range r.Variants {
			due[[2]string{task.Commit, v.Name}] = true
		}
	}
	if len(due) != len(r.Tasks)*len(r.Variants) {
		return false
	}
	for _, a := range r.Attempts {
		if !due[[2]string{a.Commit, a.Variant}] || a.Cost < 0 || a.Took < 0 {
			return false
		}
		delete(due, [2]string{a.Commit, a.Variant})
	}
	return true
}

// Left counts the attempts that have not ended.
func (r *Result) Left() int { return len(r.Tasks)*len(r.Variants) - len(r.Attempts) }

// Spent is what the attempts that have ended cost.
func (r *Result) Spent() (total money.Amount) {
	for _, a := range r.Attempts {
		total += a.Cost
	}
	return total
}
