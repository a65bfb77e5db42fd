// Package vcs describes commits, and how a repository writes them.
package vcs

import "colony.example/colony/internal/run/evidence"

// Commit is a git commit that Colony wrote or fetched.
type Commit struct {
	SHA  string `json:"sha"`
	Tree string `json:"tree"`
}

// Author is the identity on Colony's commits.
type Author struct {
	Name  string `json:"name"`
	Email string `json:"email"`
}

// Submodule is one of the default branch's.
type Submodule struct {
	Path    string `json:"path"`
	URL     string `json:"url"`     // as it is written
	Problem string `json:"problem"` // why it is left empty, if it is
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
