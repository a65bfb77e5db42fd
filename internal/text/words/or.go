package words

import "strings"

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
