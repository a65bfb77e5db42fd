package spec

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

var (
	// banWords can stand around a path and leave it wholly off limits. Any other
	// word may narrow the ban to a part of the file, or turn it around.
	banWords = strings.Fields(`do not don't don’t never no must should shall be please
		change changes changed changing modify modified modifying modifications touch touched touching
		edit edits edited editing alter leave keep stay stays remain remains alone untouched unchanged
		as is are out of scope off limits off-limits anything everything nothing any all the these following
		file files folder folders directory directories package path paths
		in inside under to and or nor generated vendored`)

	token      = regexp.MustCompile(codeSpan.String() + "|(?:\\{[^{}\\s]*\\}|[^\\s,;`])+")
	partOfFile = regexp.MustCompile("` (in|inside|of|under) ") // as in "`parse` in `parse.go`"
	reason     = regexp.MustCompile(`(?i)\s\(?because\s.*`)

	pathCharacters = regexp.MustCompile(`^[\pL\pN_.*?/\\@+$~{},\[\]-]+$|^[\pL\pN_.*-]+/[\pL\pN_.*/()\[\] -]+$`)
	pathShape      = regexp.MustCompile(`[/\\]$|\*[/\\.]|[/\\]\*|^\.[\w/]|^[^A-Z]+[/\\]|[^.]\.([a-z][a-z0-9]*|\{.*\})$`)
	plainName      = regexp.MustCompile(`^[a-z][a-z0-9_-]*$|/`)
	wellKnownFile  = regexp.MustCompile(`^([A-Z][a-z]+file|LICENSE|NOTICE|README|CHANGELOG|CODEOWNERS)$`)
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
		if bare == "" || slices.Contains(banWords, bare) {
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
	looksLikePath := pathShape.MatchString(name) || wellKnownFile.MatchString(name) ||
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
	isFile := !strings.HasSuffix(name, "/") && (strings.LastIndex(base, ".") > 0 || wellKnownFile.MatchString(base))
	if isFile || base == "**" {
		return glob
	}
	return glob + "/**" // which also matches a file of that name
}
