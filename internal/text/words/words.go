// Package words puts numbers and lists into sentences.
package words

import (
	"fmt"
	"slices"
	"strings"
)

// Count writes a number with its noun: "1 blocker", "2 blockers".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// FirstFew joins the first ten names, and counts the rest.
func FirstFew(names []string) string {
	const most = 10
	if len(names) > most {
		names = append(slices.Clone(names[:most]), fmt.Sprintf("%d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}

// Or lists choices: "a", "a or b", "a, b or c".
func Or[T ~string](choices ...T) string {
	var text strings.Builder
	for i, choice := range choices {
		if i > 0 && i == len(choices)-1 {
			text.WriteString(" or ")
		} else if i > 0 {
			text.WriteString(", ")
		}
		text.WriteString(string(choice))
	}
	return text.String()
}
