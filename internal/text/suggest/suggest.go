// Package suggest finds what a person probably meant to type.
package suggest

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the valid word most like word, ignoring letter case. The
// earliest wins a tie, and an empty list gives "".
func Nearest(word string, valid []string) string {
	if len(valid) == 0 {
		return ""
	}
	word = strings.ToLower(word)
	return slices.MinFunc(valid, func(a, b string) int {
		return cmp.Compare(distance(word, strings.ToLower(a)), distance(word, strings.ToLower(b)))
	})
}

// distance is the share of letters that must change. A word that holds the
// other ("prefix", "branch_prefix") is nearer than its edits alone suggest.
func distance(a, b string) float64 {
	share := float64(levenshtein.ComputeDistance(a, b)) / float64(max(len(a), len(b), 1))
	if strings.Contains(a, b) || strings.Contains(b, a) {
		return share / 2
	}
	return share
}
