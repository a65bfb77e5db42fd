package proof

import (
	"math"
	"strings"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/text/collect"
)

// weakenedTests reports the tests, and their helpers, that remain and check less.
func (d *Diff) weakenedTests(gained additions) {
	for _, f := range d.currentPairs() {
		for _, m := range newMarks(f.old, f.new) {
			if f.old.Text != "" || m.Kind == source.Focused { // a new test may skip itself, but not the others
				d.report(&source.Unit{Path: f.new.Path, Name: f.new.Name, Line: m.Line}, m.Kind, m.Detail)
			}
		}
		if f.old.Text == f.new.Text || d.followsRemoval(f) {
			continue
		}
		if kind, detail := f.lostAssertions(gained); kind != "" {
			d.report(f.new, kind, detail)
		}
		if rows := f.lostRows(gained); len(rows) > 0 {
			d.report(f.new, source.CaseDropped, "no longer has the case "+quoteFirst(collect.Texts(rows, source.Code.String)))
		}
	}
}

func (f pairing) lostAssertions(gained additions) (kind, detail string) {
	before := collect.Filter(f.old.Assertions, source.Assertion.CanFail)
	after := collect.Filter(f.new.Assertions, source.Assertion.CanFail)
	lost, added := collect.Changes(before, after, source.Assertion.String)
	// A check for errors may go with its step, but not stay and cease to fail.
	const onError = "err != nil"
	keepsErrorChecks := len(after) == 0 ||
		strings.Contains(f.old.Text, onError) && strings.Count(f.new.Text, onError) >= strings.Count(f.old.Text, onError)
	lost = collect.Filter(lost, func(a source.Assertion) bool {
		return !gained.checks.Take(a.Text) && (a.Strength != source.ErrorOnly || keepsErrorChecks)
	})
	if len(lost) == 0 {
		return "", ""
	}
	if vacuous := collect.Without(vacuousIn(f.new), vacuousIn(f.old), source.Assertion.String); len(vacuous) > 0 {
		return assertionWeakened, "now checks " + source.Quote(vacuous[0].Text) + " in a way that cannot fail"
	}
	if was, now, ok := loosened(lost, added); ok {
		return assertionWeakened, "now checks " + source.Quote(now.Text) + " in place of " + source.Quote(was.Text)
	}
	if len(lost) <= len(added) {
		return "", ""
	}
	if len(added) > 0 || len(f.new.Rows) > len(f.old.Rows) || f.callsSomethingNew() {
		// Rewritten, which is fine if the expected values are still somewhere.
		// Under a new name it may be another test altogether, and must expect them itself.
		kept := gained.tokens
		if f.old.ShortName != f.new.ShortName {
			kept = gained.expected
		}
		lost = collect.Filter(lost, func(a source.Assertion) bool {
			values := a.Code.Values()
			return values.CountIn(kept) < len(values)
		})
	}
	if len(lost) == 0 {
		return "", ""
	}
	return assertionRemoved, "no longer checks " + quoteFirst(collect.Texts(lost, source.Assertion.String))
}

func vacuousIn(u *source.Unit) []source.Assertion {
	return collect.Filter(u.Assertions, func(a source.Assertion) bool { return !a.CanFail() })
}

// callsSomethingNew reports whether the test has a helper that it did not use, which may assert for it.
func (f pairing) callsSomethingNew() bool {
	known, c := f.old.Code.TokenSet(source.Word), f.new.Body
	for i, t := range c {
		if t.Kind == source.Word && !known[t.Text] && c.At(i+1) == "(" &&
			(c.Is(i+2, "t", "self") || (t.NewLine || c.Is(i-1, "await", "return")) && c.At(i+2) != ")") {
			return true
		}
	}
	return false
}

func (f pairing) lostRows(gained additions) []source.Code {
	lost, added := collect.Changes(f.old.Rows, f.new.Rows, source.Code.String)
	kept := collect.CountBy(f.new.Rows, source.Code.String)
	lost = collect.Filter(lost, func(row source.Code) bool {
		return kept[row.String()] == 0 && !gained.checks.Take(row.String())
	})
	if len(lost) <= len(added) || len(f.new.Rows) == 0 && f.callsSomethingNew() {
		return nil
	}
	return collect.Filter(lost, func(row source.Code) bool { return !gained.cover(row) })
}

// newMarks lists the marks that a unit has gained. Rewording one gains nothing.
func newMarks(old, current *source.Unit) source.Marks {
	details, kinds := collect.Counts{}, collect.Counts{}
	for _, m := range old.Marks {
		details[m.Detail]++
		kinds[m.Kind]++
	}
	isNew := func(m source.Mark) bool { return !details.Take(m.Detail) || !kinds.Take(m.Kind) }
	return collect.Filter(collect.Filter(current.Marks, isNew), func(m source.Mark) bool { return !kinds.Take(m.Kind) })
}

// maxPairs bounds how many lost assertions are held against how many new ones.
const maxPairs = 30

// loosened finds an assertion that gave way to a weaker form of itself, or an exact one that gave way to a loose one.
func loosened(lost, added []source.Assertion) (was, now source.Assertion, ok bool) {
	for _, was := range collect.First(lost, maxPairs) {
		for _, now := range collect.First(added, maxPairs) {
			if len(was.Text)+len(now.Text) < 2*source.MaxName &&
				(addsAlternative(now, was) || toleratesMore(now, was)) {
				return was, now, true
			}
		}
	}
	isExact := func(a source.Assertion) bool { return a.Strength == source.Exact }
	isLoose := func(a source.Assertion) bool { return a.Strength == source.Loose }
	specific := collect.Filter(lost, func(a source.Assertion) bool {
		last := strings.TrimRight(a.Text, ")")
		return isExact(a) && !signs().TrivialValues[last[strings.LastIndexAny(last, " (")+1:]]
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

// toleratesMore compares two checks of one expected number.
func toleratesMore(a, was source.Assertion) bool {
	const rounding = 1e-3 // less than this only allows for floating point
	now := tolerance(a)
	tokens := func(a source.Assertion) collect.Set { return a.Code.TokenSet(source.Word, source.Number) }
	return now > rounding && now > tolerance(was) && similarity(tokens(a), tokens(was)) >= minSimilarity/2
}

func tolerance(a source.Assertion) float64 {
	if match := signs().Margin.FindStringSubmatch(a.Text); match != nil {
		n, _ := parseNumber(match[1] + strings.ReplaceAll(match[2], " ", ""))
		return n
	}
	if match := signs().Places.FindStringSubmatch(a.Text); match != nil {
		n, _ := parseNumber(match[1])
		return math.Pow(10, -n) / 2
	}
	return 0
}
