// Package vcs describes commits, and how a repository writes them.
package vcs

import (
	"path"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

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
	URL     string `json:"url"`              // as it is written
	Problem string `json:"problem"`          // why it is left empty, if it is
	Within  string `json:"within,omitempty"` // the path of the submodule that has this one, if any
}

// Nested is one of a submodule's own, as the outermost repository would name it.
func (s Submodule) Nested(inner Submodule) Submodule {
	inner.Path, inner.Within = s.Path+"/"+inner.Path, s.Path
	if !strings.HasPrefix(inner.URL, "../") && !strings.HasPrefix(inner.URL, "./") {
		return inner
	}
	site, name := "", s.URL
	if scheme, rest, ok := strings.Cut(s.URL, ":"); ok {
		name = strings.TrimLeft(rest, "/")
		site = scheme + ":" + strings.TrimSuffix(rest, name)
	}
	inner.URL = site + path.Join(name, inner.URL)
	return inner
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
