package proof

import (
	"math"
	"regexp"
	"strings"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/text/collect"
)

// newlyGuarded finds an assertion that always ran, and now has a condition.
func newlyGuarded(before, after []source.Assertion) (source.Assertion, bool) {
	unguarded := func(a source.Assertion) bool { return a.Guard == nil }
	lost := collect.Without(collect.Filter(before, unguarded), collect.Filter(after, unguarded), source.Assertion.String)
	wasUnguarded := collect.CountBy(lost, source.Assertion.String)
	for _, a := range after {
		if wasUnguarded[a.Text] > 0 && a.IsConditional() {
			return a, true
		}
	}
	return source.Assertion{}, false
}

// maxPairs bounds how many lost assertions are held against how many new ones.
const maxPairs = 30

// To compare with one of these is already a loose check.
var trivialValues = collect.SetOf(`true false True False nil null None undefined 0 ""`)

// loosened finds an assertion that gave way to a weaker form of itself, or an exact one that gave way to a loose one.
func loosened(lost, added []source.Assertion) (was, now source.Assertion, ok bool) {
	for _, was := range collect.First(lost, maxPairs) {
		for _, now := range collect.First(added, maxPairs) {
			if len(was.Text)+len(now.Text) < 2*source.MaxName &&
				(addsAlternative(now, was) || onlyCounts(now, was) || toleratesMore(now, was)) {
				return was, now, true
			}
		}
	}
	isExact := func(a source.Assertion) bool { return a.Strength == source.Exact }
	isLoose := func(a source.Assertion) bool { return a.Strength == source.Loose }
	specific := collect.Filter(lost, func(a source.Assertion) bool {
		last := strings.TrimRight(a.Text, ")")
		return isExact(a) && !trivialValues[last[strings.LastIndexAny(last, " (")+1:]]
	})
	vague := collect.Filter(added, isLoose)
	if len(vague) > len(collect.Filter(lost, isLoose)) && len(specific) > len(collect.Filter(added, isExact)) {
		return specific[0], vague[0], true
	}
	return was, now, false
}

func addsAlternative(a, was source.Assertion) bool {
	subject, _, compares := strings.Cut(was.Text, " == ")
	if compares && strings.HasPrefix(a.Text, subject+" in(") ||
		strings.Count(a.Text, "cmpopts.Ignore") > strings.Count(was.Text, "cmpopts.Ignore") {
		return true
	}
	rest, extends := strings.CutPrefix(a.Text, strings.TrimSuffix(was.Text, ")"))
	joint, _, _ := strings.Cut(strings.TrimLeft(rest, ") "), " ")
	if strings.Contains(was.Code.At(0), "assert") {
		return extends && collect.OneOf(joint, "||", "or")
	}
	return extends && joint == "&&" // a condition for failing
}

var length = regexp.MustCompile(`\.(len\(\)|length\b)|\blen\(([\w.]+)\)`)

func onlyCounts(a, was source.Assertion) bool {
	return length.ReplaceAllString(a.Text, "$2") == was.Text
}

var (
	margin = regexp.MustCompile(`(?:(?:delta|abs|rel|[ar]tol|epsilon) = |In(?:Delta|Epsilon)\(.*, |` +
		`Abs\(.*\) > |abs\(.*\) <=? )(\d[\d.]*)(e - \d+)?`)
	places = regexp.MustCompile(`(?:places = |toBeCloseTo\(.*, )(\d+)`)
)

// toleratesMore compares two checks of one expected number.
func toleratesMore(a, was source.Assertion) bool {
	const rounding = 1e-3 // less than this only allows for floating point
	now := tolerance(a)
	tokens := func(a source.Assertion) collect.Set { return a.Code.TokenSet(source.Word, source.Number) }
	return now > rounding && now > tolerance(was) && similarity(tokens(a), tokens(was)) >= minSimilarity/2
}

func tolerance(a source.Assertion) float64 {
	if match := margin.FindStringSubmatch(a.Text); match != nil {
		n, _ := parseNumber(match[1] + strings.ReplaceAll(match[2], " ", ""))
		return n
	}
	if match := places.FindStringSubmatch(a.Text); match != nil {
		n, _ := parseNumber(match[1])
		return math.Pow(10, -n) / 2
	}
	return 0
}
