package run

import (
	"slices"
	"strings"
)

// Memory is something that later runs in a repository should know.
type Memory struct {
	ID     int64      `json:"-"`
	Kind   MemoryKind `json:"kind"`
	Text   string     `json:"text"`
	Paths  []string   `json:"paths"`  // files or folders; none when it is about the whole repository
	Number int        `json:"number"` // the issue or pull request that it came from
}

// MaxMemory is the size of one, in bytes.
const MaxMemory = 600

// MemoryKind tells lessons from decisions.
type MemoryKind string

// The kinds of memory.
const (
	Lesson      MemoryKind = "lesson"
	PastVerdict MemoryKind = "decision"
)

// Concerns reports whether the memory bears on work that touches some paths, or on a task whose text names them.
func (m Memory) Concerns(touched []string, text string) bool {
	for _, path := range m.Paths {
		if strings.Contains(text, path) {
			return true
		}
		for _, file := range touched {
			if file == path || strings.HasPrefix(file, strings.TrimSuffix(path, "/")+"/") {
				return true
			}
		}
	}
	return len(m.Paths) == 0
}

// maxLessons is how many the builder may give in one run.
const maxLessons = 5

// learned costs nothing where nobody found fault.
func learned(r Run) *step {
	wanted := len(r.Work.Lessons) > 0
	if r.Work.Full() {
		wanted = r.Policy.Phases.Learn && (len(r.Work.EarlierBlockers()) > 0 ||
			(r.heardFromPeople() && (r.Work.Changed() || !r.Request.Remarked)))
	}
	if r.Work.Learnt || !wanted {
		return nil
	}
	return enter(LearnPhase, "Noting what this run's feedback teaches.")
}

func (r Run) heardFromPeople() bool {
	return len(r.Work.Answers)+len(r.Request.Instruction) > 0 || r.Steered() || slices.ContainsFunc(r.InHand(), isRequest)
}

// WantsLessons reports whether the builder, which is about to act on feedback, should also say what that teaches.
func (r Run) WantsLessons() bool {
	round := r.Work.CurrentRound()
	return r.Flow.has(learns) && r.Policy.Phases.Learn && !r.Work.Full() && len(r.Work.Lessons) == 0 &&
		(r.heardFromPeople() || (round != nil && len(round.Blockers()) > 0))
}

// Learnt is the outcome of learn.
type Learnt struct{}

func (Learnt) record(r *Run) { r.Work.Learnt = true }
