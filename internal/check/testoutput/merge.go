package testoutput

import (
	"slices"
	"strings"
	"unicode"

	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/excerpt"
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
	passed, skipped := indexSuffixes(console.PassedNames), indexSuffixes(console.SkippedNames)
	failed := indexSuffixes(console.Failed)
	all := testrun.Tally{Failed: console.Failed, Broken: !console.Complete}
	all.Passes.Add(console.PassedNames...)
	all.Skips.Add(console.SkippedNames...)
	passes, skips := len(console.PassedNames), len(console.SkippedNames)
	for _, c := range j.cases {
		switch problem := c.problem(); {
		case problem != nil && !failed.take(c.Name):
			all.Fail(c.fullName())
			all.Broken = all.Broken || c.Class == "" // a file that could not be loaded
			if len(all.Failed)-len(console.Failed) <= maxReportErrors {
				e.AddError("FAIL " + c.fullName() + ": " + problem.Message)
			}
		case problem == nil && c.Skipped != nil && !skipped.take(c.Name):
			all.Skips.Add(c.fullName())
			skips++
		case problem == nil && c.Skipped == nil && !passed.take(c.Name):
			all.Passes.Add(c.fullName())
			passes++
		}
	}
	all.Passed, all.Skipped = max(console.Passed, passes), max(console.Skipped, skips)
	tests := all.Tests()
	tests.AllNamed = tests.AllNamed && !j.partial
	return tests
}

// A suffixIndex finds a name by its last words, which are all that a runner's console
// and its report agree on.
type suffixIndex struct {
	names map[string][]int
	taken []bool
}

func indexSuffixes(names []string) suffixIndex {
	e := suffixIndex{names: map[string][]int{}, taken: make([]bool, len(names))}
	for i, name := range names {
		ending := lastWords(name)
		for more := true; more; _, ending, more = strings.Cut(ending, " ") {
			e.names[ending] = append(e.names[ending], i)
		}
	}
	return e
}

// take uses up a name that ends like this one, if one is left.
func (e suffixIndex) take(name string) bool {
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
