package testoutput

import "strings"

// Beyond these limits an inventory takes no more names, and falls short of its runner's count.
const (
	maxNames     = 20_000
	maxNamesSize = 2 << 20
)

// An inventory is the names of the tests that had one outcome.
type inventory struct {
	names []string
	size  int
}

func (v *inventory) add(names ...string) {
	for _, name := range names {
		if name != "" && len(name) <= maxName && len(v.names) < maxNames && v.size+len(name) <= maxNamesSize {
			v.names, v.size = append(v.names, strings.Clone(name)), v.size+len(name)
		}
	}
}
