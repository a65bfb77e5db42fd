// Package config reads a repository's settings files into a run.Policy.
//
// It is strict, because a setting that is silently ignored costs money: every
// unknown key and bad value is reported, all at once, with its line.
package config

import (
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/collect"
)

// File is one settings file. Its name appears only in messages.
type File struct {
	Name    string
	Content []byte
}

// Parse lays the files over the defaults, in order: the owner's first and the
// repository's last. Any error is an *Error.
func Parse(layers ...File) (run.Policy, error) {
	var report Error
	s := defaults(&report)
	for _, file := range layers {
		if root, ok := open(file, &report).document(); ok {
			s.apply(root)
		}
	}
	s.policy.Agents = s.agents.resolve()
	s.protectCommands()
	if len(report.Problems) > 0 {
		return run.Policy{}, &report
	}
	return s.policy, nil
}

// Label returns the label that starts a build, whatever else is wrong with the
// files, so that their mistakes can be reported on the issue that was labelled.
func Label(layers ...File) string {
	s := defaults(new(Error))
	for _, file := range layers {
		src := open(file, new(Error))
		root, ok := src.document()
		if !ok {
			// The file is not YAML as a whole, but its label line may be.
			src.lines = slices.DeleteFunc(src.lines, func(line string) bool { return !strings.HasPrefix(line, "label:") })
			root, ok = src.document()
		}
		if ok {
			s.apply(root)
		}
	}
	return s.policy.Label
}

// Error holds everything that is wrong with the settings.
type Error struct {
	Problems []Problem
}

// Error lists the problems, one a line.
func (e *Error) Error() string {
	return strings.Join(collect.Texts(e.Problems, Problem.String), "\n")
}

// Problem is one mistake in a settings file.
type Problem struct {
	File    string
	Line    int    // zero when it is not known, or the whole file is at fault
	Message string // one line of plain text, which may quote the file
}

func (p Problem) String() string {
	if p.Line == 0 {
		return fmt.Sprintf("%s: %s", p.File, p.Message)
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}
