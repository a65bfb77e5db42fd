// Package lists makes new slices from old ones, so that copies of a run never share a write.
package lists

import (
	"slices"
)

// Filter returns the items that pass a test, in a new slice.
func Filter[T any](list []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return !keep(item) })
}

// Append appends without writing into an array that an earlier Run still shares.
func Append[T any](list []T, more ...T) []T { return append(slices.Clip(list), more...) }
