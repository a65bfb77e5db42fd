// Package project describes the projects in a repository, and reads the folders that hold them.
package project

import (
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// Limit is the most projects that get gates of their own.
const Limit = 50

// The usual kinds of gate.
const (
	Build     = "build"
	Lint      = "lint"
	Typecheck = "typecheck"
	Test      = "test"
)

// A Project is a folder with the checks of one toolchain.
type Project struct {
	Dir   string
	Stack string // as in a gate's name: "node"
	Title string // for people: "Node (pnpm)"
	Setup string // runs in Dir
	Gates []evidence.Gate
	Needs []string // the folders of the projects that it depends on
	// Workspace is the folder of the workspace that it heads or belongs to, if any.
	// A workspace covers every manifest of its stack below it.
	Workspace string
}

// AddGate adds a gate of some kind.
func (p *Project) AddGate(kind, command string) {
	p.Gates = append(p.Gates, evidence.Gate{Name: kind, Command: command})
}

// HasGate reports whether a project has a gate of some kind.
func (p *Project) HasGate(kind string) bool { return HasGate(p.Gates, kind) }

// IsMember reports whether a project is in a workspace that it does not head.
func (p *Project) IsMember() bool { return p.Workspace != "" && p.Workspace != p.Dir }

// Contains reports whether another project of the same stack lies below this one.
func (p *Project) Contains(other *Project) bool {
	return other != p && other.Stack == p.Stack && Within(other.Dir, p.Dir)
}

// HasGate reports whether one of the gates has a name.
func HasGate(gates []evidence.Gate, name string) bool {
	return slices.ContainsFunc(gates, func(g evidence.Gate) bool { return g.Name == name })
}

// A List is some of a repository's projects.
type List []*Project

// WithGates keeps the projects that have something to check.
func (all List) WithGates() List {
	return collect.Filter(all, func(p *Project) bool { return len(p.Gates) > 0 })
}

// Closure lists projects with all that they need, each after its own needs.
func (all List) Closure(from List) (ordered List) {
	byPlace, seen := map[[2]string]*Project{}, map[*Project]bool{}
	for _, p := range all {
		byPlace[[2]string{p.Stack, p.Dir}] = p
	}
	var visit func(p *Project)
	visit = func(p *Project) {
		if p == nil || seen[p] {
			return
		}
		seen[p] = true
		for _, dir := range p.Needs {
			visit(byPlace[[2]string{p.Stack, dir}])
		}
		ordered = append(ordered, p)
	}
	for _, p := range from {
		visit(p)
	}
	return ordered
}

// CheckedBy lists what a project's gate of some kind looks at: the project, and
// those below it that have no such gate of their own.
func (all List) CheckedBy(p *Project, kind string) List {
	return collect.Filter(all, func(other *Project) bool {
		return other == p || p.Contains(other) && !other.HasGate(kind)
	})
}

// SafeName matches the names that are safe in a glob, and in a command once quoted.
var SafeName = regexp.MustCompile(`^[\pL\pN_@.][\pL\pN_@.+/ -]*$`)

var needsNoQuotes = regexp.MustCompile(`^[\pL\pN_@%+=:,./-]+$`)

// Quote makes a text one word of a command.
func Quote(word string) string {
	if needsNoQuotes.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}
