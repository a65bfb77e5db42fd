package convention

import (
	"slices"
	"strings"
	"unicode/utf8"

	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
)

// Conform makes the subject of a change to these paths follow a convention. One that does is left alone.
func Conform(c vcs.Convention, line string, paths []string) string {
	if c.Style == "" && c.Case == "" && c.MaxLength == 0 {
		return line
	}
	s := parse(strings.Join(strings.Fields(strings.ToValidUTF8(line, "")), " "))
	if s.text == "" {
		return ""
	}
	switch c.Style {
	case vcs.ConventionalStyle:
		s = typed(c, s, paths)
	case vcs.AreaStyle:
		s = inArea(c, s, paths)
	case vcs.PlainStyle:
		s = untyped(s)
	}
	if s = shortened(s, c.MaxLength); c.Style != "" {
		s.text = withoutFullStop(s.text)
	}
	if s.label == "" || c.Style != vcs.PlainStyle {
		s.text = inCase(c.Case, s.text)
	}
	return s.String()
}

func typed(c vcs.Convention, s subject, paths []string) subject {
	allowed := func(name string) bool {
		return slices.Contains(c.Types, name) || !c.OnlyTypes && slices.Contains(standardTypes, name)
	}
	if allowed(s.label) {
		return s
	}
	label := strings.ToLower(s.label)
	synonym := patterns().TypeSynonyms[label]
	wanted := slices.Concat([]string{label, synonym}, likelyTypes(s.text, paths), c.Types)
	if s.label != "" && s.scope == "" && !s.hasStandardType() && synonym == "" && !allowed(label) {
		s.scope = "(" + label + ")" // it named an area
	}
	if i := slices.IndexFunc(wanted, allowed); i >= 0 {
		s.label = wanted[i]
	}
	return s
}

// Unlike docs, test or ci, these never name a part of a repository.
func isOnlyAType(label string) bool {
	return collect.OneOf(strings.ToLower(label), "feat", "fix", "chore", "refactor", "perf", "style")
}

func inArea(c vcs.Convention, s subject, paths []string) subject {
	if s.label != "" && s.scope+s.breaking == "" && !isOnlyAType(s.label) {
		return s
	}
	area := strings.Trim(s.scope, "()")
	if s.label != "" && !s.hasStandardType() {
		area = s.label
	}
	if parse(area+": x").label != area || area == "" || isOnlyAType(area) {
		area = areaOf(paths, c.Areas)
	}
	return subject{label: area, text: sentence(s)}
}

func untyped(s subject) subject {
	for s.hasStandardType() {
		s = parse(sentence(s))
	}
	return s
}

// sentence is a subject's text without its label. "fix: crash on start" must not become "crash on start".
func sentence(s subject) string {
	hasVerb := patterns().FixingVerb.MatchString(s.text) || patterns().OtherVerb.MatchString(s.text)
	if strings.EqualFold(s.label, "fix") && !hasVerb {
		return "fix " + inCase(vcs.LowerCase, s.text)
	}
	return s.text
}

func withoutFullStop(text string) string {
	if trimmed := strings.TrimRight(text, ". "); trimmed != "" && !strings.HasSuffix(text, "..") { // but "./..." is a word
		return trimmed
	}
	return text
}

// shortened gives up the scope first, and then words from the end.
func shortened(s subject, limit int) subject {
	over := func() int { return utf8.RuneCountInString(s.String()) - limit }
	if limit > 0 && over() > 0 {
		s.text = withoutFullStop(s.text)
	}
	if limit > 0 && over() > 0 {
		s.scope = ""
	}
	text := []rune(s.text)
	room := len(text) - over()
	if limit == 0 || over() <= 0 || room < 1 {
		return s
	}
	kept := string(text[:room])
	if i := strings.LastIndex(string(text[:room+1]), " "); i > 0 {
		kept = s.text[:i]
	}
	if s.text = patterns().DanglingEnd.ReplaceAllString(kept, ""); s.text == "" {
		s.text = kept
	}
	return s
}
