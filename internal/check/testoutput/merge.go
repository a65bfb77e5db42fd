package testoutput

import (
	"slices"
	"strings"
	"unicode"

	"colony.example/colony/internal/check/excerpt"
	"colony.example/colony/internal/run/evidence"
)

const (
	maxNameWords    = 30
	maxReportErrors = 10 // lines that reports may add to an excerpt
)

// addTo adds what the reports know and the console did not say. A test that the
// console only counted gets its name, and is not counted again.
func (j *junit) addTo(console evidence.Tests, e *excerpt.Builder) evidence.Tests {
	console.Complete = console.Complete && !j.partial && (!j.stopped || len(j.cases) == 0)
	console.AllNamed = console.AllNamed && !j.partial
	if len(j.cases) == 0 {
		return console
	}
	// The longest names choose first, since a short one may be the end of a long one.
	slices.SortStableFunc(j.cases, func(a, b junitCase) int { return len(b.Name) - len(a.Name) })
	passed, skipped, failed := indexEndings(console.PassedNames), indexEndings(console.SkippedNames), indexEndings(console.Failed)
	all := tally{failed: console.Failed, broken: !console.Complete}
	all.passes.add(console.PassedNames...)
	all.skips.add(console.SkippedNames...)
	passes, skips := len(console.PassedNames), len(console.SkippedNames)
	for _, c := range j.cases {
		switch problem := c.problem(); {
		case problem != nil && !failed.take(c.Name):
			all.fail(c.fullName())
			all.broken = all.broken || c.Class == "" // a file that could not be loaded
			if len(all.failed)-len(console.Failed) <= maxReportErrors {
				e.AddError("FAIL " + c.fullName() + ": " + problem.Message)
			}
		case problem == nil && c.Skipped != nil && !skipped.take(c.Name):
			all.skips.add(c.fullName())
			skips++
		case problem == nil && c.Skipped == nil && !passed.take(c.Name):
			all.passes.add(c.fullName())
			passes++
		}
	}
	all.passed, all.skipped = max(console.Passed, passes), max(console.Skipped, skips)
	tests := all.tests()
	tests.AllNamed = tests.AllNamed && !j.partial
	return tests
}

// endings finds a name by its last words, which are all that a runner's console
// and its report agree on.
type endings struct {
	names map[string][]int
	taken []bool
}

func indexEndings(names []string) endings {
	e := endings{names: map[string][]int{}, taken: make([]bool, len(names))}
	for i, name := range names {
		ending := lastWords(name)
		for more := true; more; _, ending, more = strings.Cut(ending, " ") {
			e.names[ending] = append(e.names[ending], i)
		}
	}
	return e
}

// take uses up a name that ends like this one, if one is left.
func (e endings) take(name string) bool {
	ending := lastWords(name)
	for i, candidate := range e.names[ending] {
		if !e.taken[candidate] {
			e.taken[candidate], e.names[ending] = true, e.names[ending][i+1:]
			return true
		}
	}
	delete(e.names, ending)
	return false
}

func lastWords(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	return strings.Join(words[max(len(words)-maxNameWords, 0):], " ")
}
