package spec

import (
	"regexp"
	"strings"
)

const (
	opening = `(?i)(?:^|[.;:] )(?:also |then )?`
	target  = "(?:the )?(?:file )?(?P<path>`[^`]+`|[^\\s,;`]+)(?: file)?"
	ending  = `(?:[.,;]?$|[.,;] )`

	maxMatchWork = 32 << 20 // in pairs of bytes compared
)

var (
	// edits are the sentences that cannot be met without changing their path. An
	// error stops the run, so a sentence that might only read the path is not here.
	edits = []*regexp.Regexp{
		regexp.MustCompile(opening + `(?:edit|modify|change|update|rewrite|regenerate) ` + target +
			`(?:` + ending + `| (?:to|with|so|and|by) )`),
		regexp.MustCompile(opening + `(?:create|delete|remove) ` + target + ending),
		regexp.MustCompile(opening + `(?:add|append) (?P<what>(?:\S+ ){1,4})to ` + target + ending),
		regexp.MustCompile(opening + target + ` (?:must|should) be (?:edited|modified|changed|updated|rewritten|deleted)` +
			`(?:` + ending + `| (?:to|with|so) )`),
	}
	// What "Add a link to guide/api.md" adds goes somewhere else.
	pointer = regexp.MustCompile(`(?i)link|reference|pointer|redirect|path|call|access|fallback|route|alias|import|` +
		`ing $|\b(that|which|for)\b`)
)

func (b *builder) lintContradiction(requirement string) {
	for _, edit := range edits {
		for _, match := range edit.FindAllStringSubmatch(requirement, -1) {
			if what := edit.SubexpIndex("what"); what > 0 && pointer.MatchString(match[what]) {
				continue
			}
			if glob, ok := globIn(match[edit.SubexpIndex("path")]); ok && b.canMatch(glob) && b.Excludes(glob) {
				b.reject(requirement, "This changes %s, which Exclusions forbids. Drop one of the two.",
					strings.TrimSuffix(glob, "/**"))
				return
			}
		}
	}
}

// canMatch ends the search for contradictions where crafted globs would
// make it slow. The exclusions are enforced on the diff all the same.
func (b *builder) canMatch(name string) bool {
	b.matchWork += len(name) * b.globBytes
	return b.matchWork <= maxMatchWork
}
