package convention

import (
	_ "embed"
	"os"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

var (
	checkbox = regexp.MustCompile(`^([\s>]*(?:(?:[-*+]|\d+[.)])\s+)+)\[[ xX]\](\s.*|$)`)
	newBlock = regexp.MustCompile(`^\s*($|[-*+#]+\s|\d+[.)]\s|</)`)
)

// ticked returns the first line, with its box, if it has one, ticked only where the facts confirm it.
func ticked(lines []line, f Facts) string {
	box := checkbox.FindStringSubmatch(lines[0].text)
	if box == nil {
		return lines[0].text
	}
	sentence := []string{box[2]}
	for _, next := range lines[1:] {
		if newBlock.MatchString(next.text) {
			break
		}
		sentence = append(sentence, next.text)
	}
	if f.confirmAll(strings.Join(sentence, " ")) {
		return box[1] + "[x]" + box[2]
	}
	return box[1] + "[ ]" + box[2]
}

//go:embed claims.yaml
var claimsFile []byte

// wordings matches each claim by its name. shared matches a list with one verb: "lint and unit tests pass".
var wordings, filler, shared = func() (wordings map[string]*regexp.Regexp, filler, shared *regexp.Regexp) {
	var file struct {
		Terms  map[string]string
		Filler []string
		Claims map[string][]string
	}
	if err := yaml.Unmarshal(claimsFile, &file); err != nil {
		panic(err) // the file is Colony's own
	}
	anyOf := func(alternatives []string) string {
		return "(" + os.Expand(strings.Join(alternatives, "|"), func(term string) string { return file.Terms[term] }) + ")"
	}
	wordings = map[string]*regexp.Regexp{}
	for name, alternatives := range file.Claims {
		wordings[name] = regexp.MustCompile("^" + anyOf(alternatives) + "$")
	}
	filler = regexp.MustCompile(`\b` + anyOf(file.Filler) + `\b`)
	return wordings, filler, regexp.MustCompile(`^.*` + file.Terms["passes"] + `$`)
}()

// claims says which of those in claims.yaml are true.
func (f Facts) claims() map[string]bool {
	return map[string]bool{
		"tests pass": f.TestsPassed, "new tests pass": f.TestsPassed && f.TestsAdded, "tests added": f.TestsAdded,
		"lint passes": f.LintPassed, "build passes": f.BuildPassed, "types pass": f.TypesPassed,
		"changelog changed": f.ChangelogChanged, "docs changed": f.DocsChanged,
		"signed off": f.SignedOff, "title conforms": f.TitleConforms,
	}
}

var (
	link       = regexp.MustCompile(`\[([^\]]*)\]\([^)]*\)`)
	joint      = regexp.MustCompile(`(,? and |[,;.] )`)
	decoration = strings.NewReplacer("*", "", "_", "", "`changelog.md`", "changelog", "`signed-off-by`", "signed-off-by",
		"(", " ", ")", " ", "i've", "", "&", "and", "-check", " check")
)

const maxSentence = 200

// confirmAll reports whether every claim in a checkbox's sentence is a fact.
func (f Facts) confirmAll(sentence string) bool {
	sentence = decoration.Replace(strings.ToLower(link.ReplaceAllString(sentence, "$1")))
	sentence = strings.Trim(strings.Join(strings.Fields(filler.ReplaceAllString(sentence, "")), " "), " .,;!")
	if len(sentence) > maxSentence {
		return false
	}
	verb := ""
	if match := shared.FindStringSubmatch(sentence); match != nil {
		verb = match[1]
	}
	// "And" may join two claims or stand inside one, so each place is tried.
	starts := []int{0}
	for _, at := range joint.FindAllStringIndex(sentence, -1) {
		endsClaim := func(from int) bool { return f.confirm(sentence[from:at[0]]) || f.confirm(sentence[from:at[0]]+verb) }
		if slices.ContainsFunc(starts, endsClaim) {
			starts = append(starts, at[1])
		}
	}
	return slices.ContainsFunc(starts, func(from int) bool { return f.confirm(sentence[from:]) })
}

func (f Facts) confirm(text string) bool {
	for name, holds := range f.claims() {
		if holds && wordings[name].MatchString(strings.TrimSpace(text)) {
			return true
		}
	}
	return false
}
