package source

import (
	"strings"

	"colony.example/colony/internal/text/collect"
)

// A Suppression is a directive that silences a linter or a type checker.
type Suppression struct {
	Path, Directive string
	Line            int
}

func (f *File) findSuppressions() {
	if f.reader.Suppression == nil {
		return
	}
	for _, c := range f.Comments {
		for _, match := range f.reader.Suppression.FindAllStringSubmatch(c.Text, -1) {
			for _, directive := range oneForEachRule(match[1]) {
				f.Suppressions = append(f.Suppressions, Suppression{f.Path, directive, c.Line})
			}
		}
	}
}

// oneForEachRule turns "noqa: E1, E2" into "noqa: E1" and "noqa: E2".
func oneForEachRule(directive string) []string {
	list, bracketed := strings.CutSuffix(Clip(directive, MaxName), "]")
	rules := strings.Split(list, ",")
	prefix := rules[0][:strings.LastIndexAny(rules[0], ":[= ")+1]
	rules[0] = rules[0][len(prefix):]
	return collect.Texts(rules, func(rule string) string {
		if rule = prefix + strings.TrimSpace(rule); bracketed {
			return rule + "]"
		}
		return rule
	})
}
