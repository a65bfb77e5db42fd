package spec

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	token      = regexp.MustCompile(codeSpan.String() + "|(?:\\{[^{}\\s]*\\}|[^\\s,;`])+")
	partOfFile = regexp.MustCompile("` (in|inside|of|under) ") // as in "`parse` in `parse.go`"
	reason     = regexp.MustCompile(`(?i)\s\(?because\s.*`)

	pathCharacters = regexp.MustCompile(`^[\pL\pN_.*?/\\@+$~{},\[\]-]+$|^[\pL\pN_.*-]+/[\pL\pN_.*/()\[\] -]+$`)
	pathShape      = regexp.MustCompile(`[/\\]$|\*[/\\.]|[/\\]\*|^\.[\w/]|^[^A-Z]+[/\\]|[^.]\.([a-z][a-z0-9]*|\{.*\})$`)
	plainName      = regexp.MustCompile(`^[a-z][a-z0-9_-]*$|/`)
	brackets       = strings.NewReplacer("[", `\[`, "]", `\]`)
)

// Excludes reports whether a path, from the repository's root, is off limits.
func (s Spec) Excludes(name string) bool {
	return slices.ContainsFunc(s.Excluded, func(glob string) bool { return doublestar.MatchUnvalidated(glob, name) })
}

func (b *builder) addExclusion(it item) {
	sentence := it.sentence()
	b.Exclusions = append(b.Exclusions, sentence)
	globs, isBan := bannedIn(sentence)
	if !isBan {
		if _, startsWithPath := globIn(token.FindString(it.text)); startsWithPath {
			b.warn(sentence, "Agents will read this, but Colony cannot enforce it. "+
				"To have a path enforced, give it an item of its own.")
		}
		return
	}
	for _, glob := range globs {
		switch {
		case !doublestar.ValidatePattern(glob):
			b.reject(sentence, "%q is not a valid glob.", glob)
		case alternatives(glob) > maxAlternatives:
			b.reject(sentence, "%q has too many alternatives. Write it as several globs.", glob)
		case !slices.Contains(b.Excluded, glob):
			b.Excluded = append(b.Excluded, glob)
			b.globBytes += len(glob) * int(alternatives(glob))
		}
	}
}

// maxAlternatives bounds the time of a match, which tries every one.
const maxAlternatives = 64

// alternatives is at least the number of patterns that a glob's braces stand for.
func alternatives(glob string) float64 {
	product := 1.0
	for group := range strings.SplitSeq(glob, "{") {
		product *= float64(strings.Count(group, ",") + 1)
	}
	return product
}

// bannedIn returns a sentence's paths, if it says nothing more than to leave them alone.
func bannedIn(sentence string) (globs []string, isBan bool) {
	if partOfFile.MatchString(sentence) {
		return nil, false
	}
	for _, word := range token.FindAllString(reason.ReplaceAllString(sentence, ""), -1) {
		bare := strings.ToLower(strings.Trim(word, "*_.:!()-–—&"))
		if bare == "" || words().BanWords[bare] {
			continue
		}
		glob, ok := globIn(word)
		if !ok {
			return nil, false
		}
		globs = append(globs, glob)
	}
	return globs, true
}

// globIn reads a word or a code span as a path, if it looks like one.
func globIn(word string) (string, bool) {
	name, _, isCode := cutCode(word)
	if !isCode {
		if name = word; !strings.HasSuffix(name, "/...") {
			name = strings.TrimRight(name, ".:")
		}
		name = strings.Trim(name, `"'“”`)
		inner, ok := strings.CutPrefix(name, "**")
		if ok && strings.HasSuffix(inner, "**") && !strings.HasPrefix(inner, "/") {
			name = strings.TrimSuffix(inner, "**") // bold
		}
	}
	looksLikePath := pathShape.MatchString(name) || words().WellKnownFile.MatchString(name) ||
		isCode && plainName.MatchString(name)
	if !looksLikePath || !pathCharacters.MatchString(name) || strings.Trim(name, `./\*`) == "" {
		return "", false
	}
	return normalise(name), true
}

func normalise(name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if folder, ok := strings.CutSuffix(name, "/..."); ok {
		name = folder + "/"
	}
	glob := strings.TrimPrefix(path.Clean("/"+name), "/")
	if !strings.ContainsAny(name, "*?") {
		glob = brackets.Replace(glob) // as in the route app/[id]
	} else if !strings.Contains(name, "/") {
		glob = "**/" + glob
	}
	base := path.Base(glob)
	namedLikeFile := strings.LastIndex(base, ".") > 0 || words().WellKnownFile.MatchString(base)
	if namedLikeFile && !strings.HasSuffix(name, "/") || base == "**" {
		return glob
	}
	return glob + "/**" // which also matches a file of that name
}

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
)

func (b *builder) lintContradiction(requirement string) {
	for _, edit := range edits {
		for _, match := range edit.FindAllStringSubmatch(requirement, -1) {
			if what := edit.SubexpIndex("what"); what > 0 && words().Pointer.MatchString(match[what]) {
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
