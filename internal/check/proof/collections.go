package proof

import (
	"maps"
	"slices"
	"strings"
)

func oneOf(text string, choices ...string) bool { return slices.Contains(choices, text) }

func only[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// without returns the items whose text is not among the others', counting repeats.
func without[T any](items, others []T, text func(T) string) []T {
	left := tallyOf(textsOf(others, text))
	return only(items, func(item T) bool { return !left.take(text(item)) })
}

func textsOf[T any](items []T, text func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, text(item))
	}
	return texts
}

type set map[string]bool

// setOf makes a set of the words in a list.
func setOf(words string) set {
	s := set{}
	s.add(strings.Fields(words)...)
	return s
}

func (s set) add(members ...string) {
	for _, member := range members {
		s[member] = true
	}
}

func (s set) merge(others ...set) {
	for _, other := range others {
		maps.Copy(s, other)
	}
}

func (s set) countIn(other set) int {
	n := 0
	for member := range s {
		if other[member] {
			n++
		}
	}
	return n
}

// A tally is a set that counts repeats.
type tally map[string]int

func tallyOf(lists ...[]string) tally {
	t := tally{}
	for _, item := range slices.Concat(lists...) {
		t[item]++
	}
	return t
}

// take removes one of an item, if there is one.
func (t tally) take(item string) bool {
	if t[item] == 0 {
		return false
	}
	t[item]--
	return true
}
