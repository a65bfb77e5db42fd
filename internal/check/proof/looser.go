package proof

import (
	"math"
	"regexp"
	"strings"
)

// newlyGuarded finds an assertion that always ran, and now has a condition.
func newlyGuarded(before, after []assertion) (assertion, bool) {
	isFree := func(a assertion) bool { return a.guard == nil }
	wasFree := tallyOf(textsOf(without(only(before, isFree), only(after, isFree), assertion.String), assertion.String))
	for _, a := range after {
		if !isFree(a) && wasFree[a.text] > 0 && !aboutTheCase.MatchString(a.guard.brief()) && !otherSystem.MatchString(a.guard.brief()) {
			return a, true
		}
	}
	return assertion{}, false
}

// maxPairs bounds how many lost assertions are held against how many new ones.
const maxPairs = 30

// To compare with one of these is already a loose check.
var trivialValues = setOf(`true false True False nil null None undefined 0 ""`)

// loosened finds an assertion that gave way to a weaker form of itself, or an exact one that gave way to a loose one.
func loosened(lost, added []assertion) (was, now assertion, ok bool) {
	for _, was := range lost[:min(len(lost), maxPairs)] {
		for _, now := range added[:min(len(added), maxPairs)] {
			if len(was.text)+len(now.text) < 2*maxSubject && (now.hasWayOutOf(was) || now.onlyCounts(was) || now.toleratesMoreThan(was)) {
				return was, now, true
			}
		}
	}
	isExact := func(a assertion) bool { return a.strength == exact }
	isLoose := func(a assertion) bool { return a.strength == loose }
	telling := only(lost, func(a assertion) bool {
		last := strings.TrimRight(a.text, ")")
		return isExact(a) && !trivialValues[last[strings.LastIndexAny(last, " (")+1:]]
	})
	if vague := only(added, isLoose); len(vague) > len(only(lost, isLoose)) && len(telling) > len(only(added, isExact)) {
		return telling[0], vague[0], true
	}
	return was, now, false
}

func (a assertion) hasWayOutOf(was assertion) bool {
	subject, _, compares := strings.Cut(was.text, " == ")
	if compares && strings.HasPrefix(a.text, subject+" in(") || strings.Count(a.text, "cmpopts.Ignore") > strings.Count(was.text, "cmpopts.Ignore") {
		return true
	}
	rest, extends := strings.CutPrefix(a.text, strings.TrimSuffix(was.text, ")"))
	joint, _, _ := strings.Cut(strings.TrimLeft(rest, ") "), " ")
	if strings.Contains(was.code.at(0), "assert") {
		return extends && oneOf(joint, "||", "or")
	}
	return extends && joint == "&&" // a condition for failing
}

var length = regexp.MustCompile(`\.(len\(\)|length\b)|\blen\(([\w.]+)\)`)

func (a assertion) onlyCounts(was assertion) bool {
	return length.ReplaceAllString(a.text, "$2") == was.text
}

var (
	margin = regexp.MustCompile(`(?:(?:delta|abs|rel|[ar]tol|epsilon) = |In(?:Delta|Epsilon)\(.*, |Abs\(.*\) > |abs\(.*\) <=? )(\d[\d.]*)(e - \d+)?`)
	places = regexp.MustCompile(`(?:places = |toBeCloseTo\(.*, )(\d+)`)
)

// toleratesMoreThan compares two checks of one expected number.
func (a assertion) toleratesMoreThan(was assertion) bool {
	const rounding = 1e-3 // less than this only allows for floating point
	now := a.tolerance()
	return now > rounding && now > was.tolerance() && likeness(a.code.vocabulary(word, number), was.code.vocabulary(word, number)) >= minLikeness/2
}

func (a assertion) tolerance() float64 {
	if match := margin.FindStringSubmatch(a.text); match != nil {
		n, _ := parseNumber(match[1] + strings.ReplaceAll(match[2], " ", ""))
		return n
	}
	if match := places.FindStringSubmatch(a.text); match != nil {
		n, _ := parseNumber(match[1])
		return math.Pow(10, -n) / 2
	}
	return 0
}
