package detect

import (
	"regexp"
	"slices"

	"colony.example/colony/internal/run/evidence"
)

func words(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|[^a-z0-9])(` + pattern + `)([^a-z0-9]|$)`)
}

var (
	suite = words(`tests?|unit|specs?|pytest|jest|vitest|coverage`)
	slow  = words(`e2e|end-to-end|integration|acceptance|system|smoke|browser|playwright|cypress|bench(marks?)?|slow`)

	cheapestFirst = []*regexp.Regexp{
		words(`format(ting)?|(go|rust)?fmt|prettier|style|spell(ing)?`),
		words(`build|compile`),
		words(`[a-z]*lint(ers?)?|vet|clippy|ruff|staticcheck|shellcheck`),
		words(`typecheck|types?|tsc|mypy|pyright`),
		suite,
	}
)

// costOf guesses from a gate's name how long it takes.
// An unknown name comes after the tests, and before the slow suites.
func costOf(g evidence.Gate) int {
	for cost, name := range slices.Backward(cheapestFirst) {
		if name.MatchString(kind(g)) && (name != suite || !slow.MatchString(g.Name)) {
			return cost
		}
	}
	if slow.MatchString(g.Name) {
		return len(cheapestFirst) + 1
	}
	return len(cheapestFirst)
}
