package proof

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

func isGenerated(f *source.File) bool {
	isHeader := func(c source.Comment) bool { return signs().Generated.MatchString(c.Text) }
	return slices.ContainsFunc(collect.First(f.Comments, 5), isHeader)
}

// newSuppressions reports the directives that silence a linter or type checker, unless they only moved or narrowed.
func (d *Diff) newSuppressions() {
	exactly := func(s source.Suppression) string { return strings.ReplaceAll(s.Directive, " ", "") }
	var added, dropped []source.Suppression
	for _, f := range d.files {
		if !isGenerated(f.new) || f.Old != nil && !isGenerated(f.old) {
			lost, gained := collect.Changes(f.old.Suppressions, f.new.Suppressions, exactly)
			dropped, added = append(dropped, lost...), append(added, gained...)
		}
	}
	added, dropped = collect.Changes(added, dropped, exactly)
	blanket := collect.CountBy(dropped, exactly)
	added = collect.Filter(added, func(s source.Suppression) bool {
		return !blanket.Take(withoutRules.ReplaceAllString(exactly(s), "$1"))
	})

	place := func(s source.Suppression) string { return s.Path + " " + s.Directive }
	times := collect.CountBy(added, place)
	for _, s := range added {
		detail := "was added, to silence a check"
		if n := times[place(s)]; n > 1 {
			detail = fmt.Sprintf("was added %d times, to silence a check", n)
		}
		d.found = append(d.found, evidence.Tampering{
			Kind: suppressionAdded, Path: s.Path, Line: s.Line, Subject: s.Directive, Detail: detail,
		})
	}
}

var withoutRules = regexp.MustCompile(`^(noqa|nolint|type:ignore)\b.*`)
