package convention

import (
	"regexp"
	"slices"
	"strings"
)

var (
	checkbox = regexp.MustCompile(`^([\s>]*(?:(?:[-*+]|\d+[.)])\s+)+)\[[ xX]\](\s.*|$)`)
	newBlock = regexp.MustCompile(`^\s*($|[-*+#]+\s|\d+[.)]\s|</)`)
)

// ticked returns the first line, with its box, if it has one, ticked only where the facts bear it out.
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
	if f.bearOut(strings.Join(sentence, " ")) {
		return box[1] + "[x]" + box[2]
	}
	return box[1] + "[ ]" + box[2]
}

// A claim is a way to say something that Colony checks. Each word must be accounted for, so that
// a negation, an attestation or a command that Colony may not have run leaves its box alone.
type claim struct {
	wording *regexp.Regexp
	holds   func(Facts) bool
}

func says(wordings ...string) *regexp.Regexp {
	return regexp.MustCompile(`^(` + strings.Join(wordings, "|") + `)$`)
}

const (
	passes = `( (pass(es|ed|ing)?|succeeds?|green|clean|successful))`
	writes = `(add(ed)?|includes?|included|wrote|written|updated?|changed|made changes to|added (or|and) updated|added/updated|updated/added|updated or added)`
	tests  = `(unit |automated |regression )?tests?( suite| cases)?`
	docs   = `(docs|documentation)`
	linter = `(lint|linting|linters?)( checks?)?`
	types  = `(type ?check(s|ing|er)?)`
	log    = `(changelog|change log)(\.md)?( entry)?`
)

var claims = []claim{
	{says(`(existing )?`+tests+passes, `passes (existing )?`+tests, `r[au]n `+tests+` and they pass`), func(f Facts) bool { return f.TestsPassed }},
	{says(`new (and existing )?`+tests+passes, `existing and new `+tests+passes), func(f Facts) bool { return f.TestsPassed && f.TestsAdded }},
	{says(linter+passes, `passes `+linter), func(f Facts) bool { return f.LintPassed }},
	{says(`build`+passes, `(project )?(builds|compiles)`), func(f Facts) bool { return f.BuildPassed }},
	{says(types+passes, `passes `+types), func(f Facts) bool { return f.TypesPassed }},
	{says(
		writes+` (new )?`+tests+`( that (prove fix effective or that feature works|fails? (without|before)( fix)?))?`, `(new )?`+tests+` `+writes,
	), func(f Facts) bool { return f.TestsAdded }},
	{says(writes+` (entry (to|in) )?`+log, log+` `+writes), func(f Facts) bool { return f.ChangelogChanged }},
	{says(writes+` `+docs, docs+` (added|updated|added (or|and) updated|added/updated)`), func(f Facts) bool { return f.DocsChanged }},
	{says(`commits? signed.off( dco)?`, `signed.off( on)? commits?( dco)?`, `commits? (has|includes?|contains?) (dco )?(signed-off-by|sign.?off)( line| trailer)?`), func(f Facts) bool { return f.SignedOff }},
	{says(`title (follows|uses|matches|conforms to) (conventional commits?( (format|spec|specification|style))?|(commit |naming )?conventions?)`), func(f Facts) bool { return f.TitleConforms }},
}

var (
	link       = regexp.MustCompile(`\[([^\]]*)\]\([^)]*\)`)
	decoration = strings.NewReplacer("*", "", "_", "", "`changelog.md`", "changelog", "`signed-off-by`", "signed-off-by", "(", " ", ")", " ", "i've", "", "&", "and", "-check", " check")
	// filler adds no claim.
	filler = regexp.MustCompile(`\b((if|as|where|when) (necessary|needed|applicable|appropriate|relevant|required)|` +
		`((for|with|to cover|covering|that cover|related to) )?(my|the|these|this) changes?( made)?|pull request|` +
		`i|have|been|is|are|was|were|the|an?|my|all|each|every|this|pr|code|locally|still|successfully|relevant|corresponding|necessary|accordingly)\b|\bhas been\b`)
	joint = regexp.MustCompile(`(,? and |[,;.] )`)
	// shared is a list with one verb: "lint and unit tests pass".
	shared = regexp.MustCompile(`^.*` + passes + `$`)
)

const maxSentence = 200

// bearOut reports whether every claim in a checkbox's sentence is a fact.
func (f Facts) bearOut(sentence string) bool {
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
		if slices.ContainsFunc(starts, func(from int) bool { return f.confirm(sentence[from:at[0]]) || f.confirm(sentence[from:at[0]]+verb) }) {
			starts = append(starts, at[1])
		}
	}
	return slices.ContainsFunc(starts, func(from int) bool { return f.confirm(sentence[from:]) })
}

func (f Facts) confirm(text string) bool {
	return slices.ContainsFunc(claims, func(c claim) bool { return c.holds(f) && c.wording.MatchString(strings.TrimSpace(text)) })
}
