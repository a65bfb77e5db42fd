package run

import (
	"fmt"
	"strings"

	"colony.example/colony/internal/text/collect"
)

// Repo locates a repository. The ID survives renames and transfers; the rest
// is as GitHub last reported it.
type Repo struct {
	ID           int64  `json:"id"`
	Installation int64  `json:"installation"`
	Owner        string `json:"owner"`
	Name         string `json:"name"`
}

// String is owner/name, or for a local checkout only the name.
func (r Repo) String() string { return strings.TrimPrefix(r.Owner+"/"+r.Name, "/") }

// Change is an issue or a pull request that Colony has been asked about. One of
// its runs at a time is active, and the others queue behind that.
type Change struct {
	ID int64
	Ref
}

// WholeRepository is the number of the change on which proposals run. GitHub shows nothing of it.
const WholeRepository = 0

// Notice is a new comment that Colony owes someone, a reaction to one of their
// comments, or both. Edits to the status comment notify nobody; these do.
type Notice struct {
	Key      string // a change gets one notice for each key
	Body     string
	ReactTo  int64 // a comment's ID, or zero
	Inline   bool  // that comment is on a line of a pull request
	Reaction Reaction
	Number   int   // of the issue that gets the comment, if that is not the change itself
	Thread   int64 // that gets it, if any
	Private  bool  // for the dashboard or Slack to show, and not GitHub
}

// Reaction acknowledges a command.
type Reaction string

// The reactions, by GitHub's names for them.
const (
	Accepted Reaction = "eyes"
	Declined Reaction = "confused"
)

// The labels that show an active run's state.
const (
	LabelWorking    = "colony/working"
	LabelWaiting    = "colony/waiting"
	LabelNeedsHuman = "colony/needs-human"
)

// StateLabels lists the labels that only Colony sets.
func StateLabels() []string { return []string{LabelWorking, LabelWaiting, LabelNeedsHuman} }

// Ref names an issue or a pull request in any repository.
type Ref struct {
	Repo   Repo
	Number int
}

// Unnamed is the reference without its repository's name.
func (r Ref) Unnamed() Ref { return Ref{Repo: Repo{ID: r.Repo.ID}, Number: r.Number} }

// From writes the reference as GitHub does in some repository.
func (r Ref) From(here Repo) string {
	switch {
	case r.Repo.ID == here.ID:
		return fmt.Sprintf("#%d", r.Number)
	case r.Repo.Name == "":
		return UnnamedIssue
	}
	return fmt.Sprintf("%s#%d", r.Repo, r.Number)
}

// UnnamedIssue stands for one whose repository the reader may not be allowed to see.
const UnnamedIssue = "an issue in another repository"

// Names joins references as they are written in some repository.
func Names(refs []Ref, here Repo, separator string) string {
	return strings.Join(collect.Texts(refs, func(ref Ref) string { return ref.From(here) }), separator)
}
