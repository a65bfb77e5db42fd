package spec

import (
	"regexp"
	"strings"
)

var (
	wordPattern = regexp.MustCompile(`[\pL\pN]+`)
	// saysWhen leads to a command that is only an occasion, as in "before each `git commit`".
	saysWhen = regexp.MustCompile(`(?i)\b(before|after|when|once)( +(each|every|any|a|the|final|running|run))* *$`)
)

func (b *builder) addVerification(it item) {
	checks := b.checksIn(it)
	if checks == nil {
		b.warn(it.sentence(), "This is not run. Write each command alone in backticks.")
	}
	for _, c := range checks {
		b.lintCommand(it.text, c.command)
		if want, ok := c.expectation(); !ok || want.kind != exits || want.number != 0 {
			b.reject(it.text, "A Verification command can only be expected to pass. Move this to Acceptance Criteria.")
		}
		b.Verification = append(b.Verification, c.command)
	}
}

// checksIn also finds the commands in a sentence that says only when to run them, such as
// "After each change: `make test`". Any other word might say not to, or to do so by hand.
func (b *builder) checksIn(it item) (checks []check) {
	if c, ok := b.checkIn(it); ok || b.isBareCommand(it) {
		return []check{c}
	}
	if it.kind != prose {
		return nil
	}
	for _, word := range wordPattern.FindAllString(strings.ToLower(withoutCode(it.text)), -1) {
		if !words().WhenWords[word] {
			return nil
		}
	}
	var spans []string
	last, occasion := 0, false
	for _, at := range codeSpan.FindAllStringIndex(it.text, -1) {
		lead := it.text[last:at[0]]
		if occasion = saysWhen.MatchString(lead) || (occasion && strings.Trim(lead, ", ") == "and"); !occasion {
			spans = append(spans, it.text[at[0]:at[1]])
		}
		last = at[1]
	}
	for _, span := range spans {
		code, _, _ := cutCode(span)
		command := strings.TrimPrefix(code, "$ ")
		program := firstWord.FindStringSubmatch(command)[1]
		isScript := strings.HasPrefix(program, "./") // which the change may add
		hasArguments := programName.MatchString(program) && program != command
		if !b.canRun(program) && !isScript && !hasArguments {
			return nil
		}
		checks = append(checks, check{command: command})
	}
	return checks
}

func (b *builder) isBareCommand(it item) bool {
	return !strings.Contains(it.text, "`") && b.startsWithProgram(it.text) &&
		!words().English.MatchString(quoted.ReplaceAllString(it.text, "''"))
}
