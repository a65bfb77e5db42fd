// Package backlog describes work that has yet to start: its requests, blockers and batches. It does no I/O.
package backlog

import (
	"slices"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// Source says who made one change wait for another.
type Source string

// The sources.
const (
	InSpec   Source = "spec"   // its Depends On section
	OnGitHub Source = "github" // a blocked-by link
	AsPart   Source = "epic"   // an epic waits for its sub-issues
)

// Links is all that a change waits for, according to one source.
type Links struct {
	Source   Source
	Blockers []run.Ref
	Public   []int64 // the IDs of their repositories that anyone can see
}

// MayName reports whether all who can read the issue may know a blocker's repository. GitHub shows a link to a
// private one only to those with access, but what the issue's own text says is no secret.
func (l Links) MayName(blocker run.Ref) bool {
	return l.Source == InSpec || slices.Contains(l.Public, blocker.Repo.ID)
}

// Resolution is what became of a blocker.
type Resolution string

// The resolutions. Work goes on once each of its blockers has landed or is excused.
const (
	Unresolved Resolution = "open"
	Landed     Resolution = "landed"
	Dropped    Resolution = "dropped" // closed without merging
	Excused    Resolution = "excused" // dropped, and a person has said to go on
)

// Blocker is something that a change waits for, or has waited for.
type Blocker struct {
	run.Ref
	Resolution Resolution
	Named      bool // see Links.MayName
}

// Closing is GitHub's account of whether, and how, an issue or a pull request has ended.
type Closing struct {
	Closed   bool
	Reopened bool
	Earned   bool // by a merge, a commit or Colony's audit, not just by someone's closing it
}

// Resolution also weighs the outcome of Colony's latest pull request for the
// issue, since a repository may keep merges from closing issues.
func (c Closing) Resolution(pull pr.Outcome) Resolution {
	switch {
	case c.Closed && c.Earned, pull == pr.WasMerged && !c.Reopened:
		return Landed
	case c.Closed, pull == pr.WasClosed:
		return Dropped
	}
	return Unresolved
}

// CycleError refuses a dependency that could never be met. Its path starts and ends with the same change.
type CycleError struct{ Path []run.Ref }

func (e *CycleError) Error() string {
	return "That would make a cycle: " + run.Names(e.Path, e.Path[0].Repo, " waits for ") + "."
}

// Wait is what keeps a run in the backlog, besides its turn.
type Wait struct {
	Blockers   []run.Ref // still open
	Published  []run.Ref // the same, as anyone who can read the issue may see them
	Paced      bool
	MaxOpenPRs int
}

// PartProgress is how one of an epic's parts stands.
type PartProgress struct {
	run.Part
	Resolution Resolution
	Run        *run.Run // nil until it is filed
}
