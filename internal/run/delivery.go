package run

import (
	"colony.example/colony/internal/run/evidence"
)

// PullRequest is where a run's work went.
type PullRequest struct {
	Number int    `json:"number"`
	Branch string `json:"branch"`
	Head   string `json:"head"`
	Draft  bool   `json:"draft"`
	Base   string `json:"base"`
}

// Carried is work that a person's push overtook: the difference between two commits.
type Carried struct {
	From Commit `json:"from"`
	To   Commit `json:"to"`
}

// Subject is what a build's evidence was about before it was overtaken.
func (c Carried) Subject() evidence.Subject {
	return evidence.Subject{Tree: c.To.Tree, MergeBase: c.From.SHA}
}

// Offer is work that Colony could not push, as a patch that survives a comment.
type Offer struct {
	Patch   string `json:"patch"`   // empty when it is too large
	Encoded bool   `json:"encoded"` // with gzip and base64
}
