package pr

import (
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/vcs"
)

// Delivery is a run's work, pushed and ready to be shown.
type Delivery struct {
	Change run.Change
	Run    run.Run
	Base   string // branch
	Branch string
	Head   vcs.Commit // as it is on GitHub
	Diff   Diff

	// For a new pull request.
	Title    string
	Template string
	Changed  []string
	Below    int // the pull request that it is stacked on, or zero
}

// Diff is the difference between a run's base and a head.
type Diff interface {
	// Shows reports whether a line of a file's new version is part of it.
	Shows(path string, line int) bool
}
