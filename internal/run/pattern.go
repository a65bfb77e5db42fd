package run

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// Pattern is a rule on a text, in GitHub's terms.
type Pattern struct {
	Operator string `json:"operator"`
	Pattern  string `json:"pattern"`
	Negate   bool   `json:"negate"`
}

func (p Pattern) allows(text string) bool {
	var matches bool
	switch p.Operator {
	case "starts_with":
		matches = strings.HasPrefix(text, p.Pattern)
	case "ends_with":
		matches = strings.HasSuffix(text, p.Pattern)
	case "contains":
		matches = strings.Contains(text, p.Pattern)
	default:
		expression, err := regexp.Compile(p.Pattern)
		if err != nil || p.Operator != "regex" { // so GitHub alone can say
			return true
		}
		matches = expression.MatchString(text)
	}
	return matches != p.Negate
}

// Patterns must all be met.
type Patterns []Pattern

// Unmet words the first pattern that a text does not meet, as in "must not contain `wip`".
// It is empty if there is none.
func (all Patterns) Unmet(text string) string {
	i := slices.IndexFunc(all, func(p Pattern) bool { return !p.allows(text) })
	if i < 0 {
		return ""
	}
	verbs := strings.NewReplacer("starts_", "start ", "ends_", "end ", "contains", "contain", "regex", "match")
	verb := verbs.Replace(all[i].Operator)
	if all[i].Negate {
		verb = "not " + verb
	}
	return fmt.Sprintf("must %s `%s`", verb, all[i].Pattern)
}
