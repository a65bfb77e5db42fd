package proof

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/text/collect"
)

// A pairing is what became of a unit. With no successor, new is nil.
type pairing struct{ old, new *source.Unit }

const (
	// Tests that share this much of their code, or half as much and this much of their names, are one test, renamed.
	minSimilarity = 0.6
	// maxComparisons bounds the work of looking for renamed tests, in tokens.
	maxComparisons = 20_000_000
)

// match finds each old unit's successor, by the surest sign first, and returns
// the new units that succeed none.
func match(old, current []*source.Unit) (fates []pairing, added []*source.Unit) {
	for _, u := range old {
		fates = append(fates, pairing{old: u})
	}
	taken := map[*source.Unit]bool{}
	isFree := func(u *source.Unit) bool { return !taken[u] }
	for _, key := range []func(*source.Unit) string{
		func(u *source.Unit) string { return u.Path + "\n" + u.Name + "\n" + u.Body.String() },
		func(u *source.Unit) string { return u.Path + "\n" + u.Name },
		func(u *source.Unit) string { return u.ShortName + "\n" + u.Body.String() },
		func(u *source.Unit) string { return u.Name },
		func(u *source.Unit) string { return u.Body.String() },
		func(u *source.Unit) string { return u.Path + "\n" + u.ShortName },
	} {
		free := map[string][]*source.Unit{}
		for _, u := range collect.Filter(current, isFree) {
			k := key(u)
			free[k] = append(free[k], u)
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
	matchSimilar(fates, collect.Filter(current, isFree), taken)
	return fates, collect.Filter(current, isFree)
}

// matchSimilar pairs the units that were both renamed and edited, the most alike first.
func matchSimilar(fates []pairing, free []*source.Unit, taken map[*source.Unit]bool) {
	type candidate struct {
		fate     *pairing
		unit     *source.Unit
		likeness float64
	}
	vocabularies, titles := make([]collect.Set, len(free)), make([]collect.Set, len(free))
	for i, u := range free {
		vocabularies[i], titles[i] = u.Body.TokenSet(source.Word, source.Number, source.String), titleWords(u)
	}
	var candidates []candidate
	budget := maxComparisons
	for i, f := range fates {
		if f.new != nil {
			continue
		}
		was, wasCalled := f.old.Body.TokenSet(source.Word, source.Number, source.String), titleWords(f.old)
		if budget -= (len(was) + 100) * len(free); budget < 0 {
			break
		}
		for j, u := range free {
			l := similarity(was, vocabularies[j])
			if l >= minSimilarity/2 && u.Path == f.old.Path {
				l = max(l, similarity(wasCalled, titles[j]))
			}
			if l >= minSimilarity {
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

func titleWords(u *source.Unit) collect.Set {
	words := collect.SetOf(strings.ToLower(strings.Join(titleWord.FindAllString(u.ShortName, source.MaxQuote), " ")))
	delete(words, "test")
	delete(words, "should")
	return words
}

// similarity is the share of two sets' members that is in both.
func similarity(a, b collect.Set) float64 {
	shared := a.CountIn(b)
	return float64(shared) / float64(max(len(a)+len(b)-shared, 1))
}
