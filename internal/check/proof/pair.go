package proof

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// A fate is what became of a unit. With no successor, new is nil.
type fate struct{ old, new *unit }

const (
	// Tests that share this much of their code, or half as much and this much of their names, are one test, renamed.
	minLikeness = 0.6
	// maxComparisons bounds the work of looking for renamed tests, in tokens.
	maxComparisons = 20_000_000
)

// pair finds each old unit's successor, by the surest sign first, and returns
// the new units that succeed none.
func pair(old, current []*unit) (fates []fate, added []*unit) {
	for _, u := range old {
		fates = append(fates, fate{old: u})
	}
	taken := map[*unit]bool{}
	for _, key := range []func(*unit) string{
		func(u *unit) string { return u.path + "\n" + u.name + "\n" + u.body.String() },
		func(u *unit) string { return u.path + "\n" + u.name },
		func(u *unit) string { return u.leaf + "\n" + u.body.String() },
		func(u *unit) string { return u.name },
		func(u *unit) string { return u.body.String() },
		func(u *unit) string { return u.path + "\n" + u.leaf },
	} {
		free := map[string][]*unit{}
		for _, u := range current {
			if !taken[u] {
				k := key(u)
				free[k] = append(free[k], u)
			}
		}
		for i, f := range fates {
			if f.new != nil {
				continue
			}
			if k := key(f.old); len(free[k]) > 0 {
				fates[i].new, taken[free[k][0]], free[k] = free[k][0], true, free[k][1:]
			}
		}
	}
	pairAlike(fates, only(current, func(u *unit) bool { return !taken[u] }), taken)
	return fates, only(current, func(u *unit) bool { return !taken[u] })
}

// pairAlike pairs the units that were both renamed and edited, the most alike first.
func pairAlike(fates []fate, free []*unit, taken map[*unit]bool) {
	type candidate struct {
		fate     *fate
		unit     *unit
		likeness float64
	}
	vocabularies, titles := make([]set, len(free)), make([]set, len(free))
	for i, u := range free {
		vocabularies[i], titles[i] = u.body.vocabulary(word, number, text), titleWords(u)
	}
	var candidates []candidate
	budget := maxComparisons
	for i, f := range fates {
		if f.new != nil {
			continue
		}
		was, wasCalled := f.old.body.vocabulary(word, number, text), titleWords(f.old)
		if budget -= (len(was) + 100) * len(free); budget < 0 {
			break
		}
		for j, u := range free {
			l := likeness(was, vocabularies[j])
			if l >= minLikeness/2 && u.path == f.old.path {
				l = max(l, likeness(wasCalled, titles[j]))
			}
			if l >= minLikeness {
				candidates = append(candidates, candidate{&fates[i], u, l})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(b.likeness, a.likeness) })
	for _, c := range candidates {
		if c.fate.new == nil && !taken[c.unit] {
			c.fate.new, taken[c.unit] = c.unit, true
		}
	}
}

var titleWord = regexp.MustCompile(`\p{Lu}?[\p{Ll}\d]+`)

func titleWords(u *unit) set {
	words := setOf(strings.ToLower(strings.Join(titleWord.FindAllString(u.leaf, maxQuote), " ")))
	delete(words, "test")
	delete(words, "should")
	return words
}

// likeness is the share of two sets' members that is in both.
func likeness(a, b set) float64 {
	shared := a.countIn(b)
	return float64(shared) / float64(max(len(a)+len(b)-shared, 1))
}
