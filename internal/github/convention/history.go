package convention

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
)

const (
	minHistory  = 3 // subjects from which to infer anything
	maxHistory  = 200
	maxLabels   = 30
	maxExamples = 5
)

var (
	// GitHub adds this when it squashes.
	pullNumber = regexp.MustCompile(` \(#\d+\)$`)
)

// written keeps the subjects that people wrote.
func written(lines []string) (subjects []subject) {
	for _, line := range lines {
		line = pullNumber.ReplaceAllString(strings.Join(strings.Fields(line), " "), "")
		if line != "" && len(line) <= 300 && !patterns().Automatic.MatchString(line) && len(subjects) < maxHistory {
			subjects = append(subjects, parse(line))
		}
	}
	return subjects
}

func share(subjects []subject, counts func(subject) bool) float64 {
	return float64(len(collect.Filter(subjects, counts))) / float64(max(len(subjects), 1))
}

// styleOf is empty where people do as they like.
func styleOf(subjects []subject) vcs.SubjectStyle {
	labelled := share(subjects, func(s subject) bool { return s.label != "" })
	// Areas are often named docs, test or ci, and never feat or fix.
	typed := share(subjects, func(s subject) bool { return s.hasStandardType() || s.scope != "" })
	switch {
	case len(subjects) < minHistory:
		return ""
	case typed >= 0.5 && typed >= 0.7*labelled:
		return vcs.ConventionalStyle
	case labelled >= 0.5 && typed < 0.5*labelled:
		return vcs.AreaStyle
	case labelled <= 0.25:
		return vcs.PlainStyle
	}
	return ""
}

// inStyle keeps the subjects that have a style's form.
func inStyle(style vcs.SubjectStyle, subjects []subject) []subject {
	return collect.Filter(subjects, func(s subject) bool {
		return style == "" || (s.label == "") == (style == vcs.PlainStyle)
	})
}

func commonCase(subjects []subject) vcs.LetterCase {
	lower := share(subjects, func(s subject) bool { return caseOf(s.text) == vcs.LowerCase })
	sentence := share(subjects, func(s subject) bool { return caseOf(s.text) == vcs.SentenceCase })
	switch {
	case len(subjects) < minHistory:
		return ""
	case lower > 3*sentence:
		return vcs.LowerCase
	case sentence > 3*lower:
		return vcs.SentenceCase
	}
	return ""
}

// observedLimit needs a long history that never passes the customary limit: short subjects alone are no rule.
func observedLimit(subjects []subject) int {
	const customary, enough = 72, 50
	tooLong := func(s subject) bool { return utf8.RuneCountInString(s.String()) > customary }
	if len(subjects) >= enough && !slices.ContainsFunc(subjects, tooLong) {
		return customary
	}
	return 0
}

// labels lists those that count, the commonest first.
func labels(subjects []subject, counts func(label string, uses int) bool) []string {
	uses := map[string]int{}
	for _, s := range subjects {
		uses[s.label]++
	}
	maps.DeleteFunc(uses, func(label string, n int) bool { return !counts(label, n) })
	return collect.First(slices.SortedFunc(maps.Keys(uses), func(a, b string) int {
		return cmp.Or(uses[b]-uses[a], cmp.Compare(a, b))
	}), maxLabels)
}

// examples picks conforming subjects, each with another label.
func examples(c vcs.Convention, subjects []subject) (lines []string) {
	seen := map[string]bool{}
	for _, s := range subjects {
		key, line := cmp.Or(s.label, s.text), s.String()
		typical := strings.Contains(s.text, " ") && !strings.Contains(line, "#")
		if len(lines) < maxExamples && !seen[key] && typical && Conform(c, line, nil) == line {
			lines, seen[key] = append(lines, line), true
		}
	}
	return lines
}
