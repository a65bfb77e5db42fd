package testrun

import (
	"strings"
)

// Beyond these limits a NameList takes no more names, and falls short of its runner's count.
const (
	MaxNames     = 20_000
	MaxNamesSize = 2 << 20
)

// A NameList is the names of the tests that had one outcome.
type NameList struct {
	Names []string
	size  int
}

// Add adds the names that fit.
func (l *NameList) Add(names ...string) {
	for _, name := range names {
		if name != "" && len(name) <= MaxName && len(l.Names) < MaxNames && l.size+len(name) <= MaxNamesSize {
			l.Names, l.size = append(l.Names, strings.Clone(name)), l.size+len(name)
		}
	}
}
