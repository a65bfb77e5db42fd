package githubsim

import "slices"

// each maps a slice. The result is never nil, so it encodes as a JSON array.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}

// find returns the first item that matches, or GitHub's 404.
func find[T any](items []*T, matches func(*T) bool) (*T, error) {
	i := slices.IndexFunc(items, matches)
	if i < 0 {
		return nil, errNotFound
	}
	return items[i], nil
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

func newestFirst[T any](items []T) []T {
	reversed := slices.Clone(items)
	slices.Reverse(reversed)
	return reversed
}

// latest returns the items that no later one replaces, newest first.
func latest[T any](items []T, replaces func(later, earlier T) bool) []T {
	var kept []T
	for _, item := range slices.Backward(items) {
		if !slices.ContainsFunc(kept, func(later T) bool { return replaces(later, item) }) {
			kept = append(kept, item)
		}
	}
	return kept
}
