// Package collect has the few operations on lists, sets and counts that the standard library lacks.
package collect

import (
	"maps"
	"slices"
	"strings"
)

// OneOf reports whether text is among the choices.
func OneOf(text string, choices ...string) bool { return slices.Contains(choices, text) }

// Filter returns the items to keep, in a new slice.
func Filter[S ~[]T, T any](all S, keep func(T) bool) (kept S) {
	for _, item := range all {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Changes returns the items whose text is only in the first list, and those only in the second, counting repeats.
func Changes[T any](before, after []T, text func(T) string) (lost, added []T) {
	return Without(before, after, text), Without(after, before, text)
}

// Without returns the items whose text is not among the others', counting repeats.
func Without[T any](items, others []T, text func(T) string) []T {
	left := CountBy(others, text)
	return Filter(items, func(item T) bool { return !left.Take(text(item)) })
}

// Texts maps items to strings.
func Texts[T any](items []T, text func(T) string) (texts []string) {
	for _, item := range items {
		texts = append(texts, text(item))
	}
	return texts
}

// A Set is a set of strings.
type Set map[string]bool

// SetOf makes a set of the words in a list.
func SetOf(words string) Set {
	s := Set{}
	s.Add(strings.Fields(words)...)
	return s
}

// UnmarshalText is SetOf, for data files.
func (s *Set) UnmarshalText(words []byte) error {
	*s = SetOf(string(words))
	return nil
}

// Add adds members.
func (s Set) Add(members ...string) {
	for _, member := range members {
		s[member] = true
	}
}

// Merge adds the members of other sets.
func (s Set) Merge(others ...Set) {
	for _, other := range others {
		maps.Copy(s, other)
	}
}

// CountIn counts the members that are in the other set too.
func (s Set) CountIn(other Set) int {
	n := 0
	for member := range s {
		if other[member] {
			n++
		}
	}
	return n
}

// Counts is a set that counts repeats.
type Counts map[string]int

// CountsOf counts the items of some lists.
func CountsOf(lists ...[]string) Counts {
	t := Counts{}
	for _, item := range slices.Concat(lists...) {
		t[item]++
	}
	return t
}

// CountBy counts items by their text.
func CountBy[T any](items []T, text func(T) string) Counts { return CountsOf(Texts(items, text)) }

// Take removes one of an item, if there is one.
func (t Counts) Take(item string) bool {
	if t[item] == 0 {
		return false
	}
	t[item]--
	return true
}

// First returns at most n items, from the start.
func First[S ~[]T, T any](all S, n int) S { return all[:min(len(all), n)] }

// Append appends without writing into an array that a copy of the slice still shares.
func Append[T any](list []T, more ...T) []T { return append(slices.Clip(list), more...) }

// Distinct is Texts, sorted and without repeats.
func Distinct[T any](items []T, text func(T) string) []string { return Unique(Texts(items, text)) }

// Unique sorts texts, and drops the repeats.
func Unique(texts []string) []string { return slices.Compact(slices.Sorted(slices.Values(texts))) }
