package spec

import (
	"regexp"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

var (
	quoted       = regexp.MustCompile(`'[^']*'|"(?:\\.|[^"\\])*"|\\.`)
	quoteOrArrow = regexp.MustCompile(quoted.String() + `|(→|(?:^|\s)->)`)
	anyArrow     = regexp.MustCompile(`[→⇒⟶➔➡]|[-=–—]>`)
)

// A check is a command and what was written after its arrow.
type check struct {
	command, expected string
	hasArrow          bool
}

// cutArrow splits text at the first arrow outside the shell's quotes.
func cutArrow(text string) check {
	for _, match := range quoteOrArrow.FindAllStringSubmatchIndex(text, -1) {
		if match[2] >= 0 {
			return check{strings.TrimSpace(text[:match[0]]), strings.TrimSpace(text[match[1]:]), true}
		}
	}
	return check{command: text}
}

func (c check) expectation() (expectation, bool) {
	if c.hasArrow && c.expected == "" {
		return expectation{}, false
	}
	return parseExpectation(c.expected)
}

// checkIn returns an item's command, unless the item is prose.
func (b *builder) checkIn(it item) (check, bool) {
	if it.kind != prose {
		return cutArrow(it.text), it.kind == script
	}
	if code, rest, ok := cutCode(it.text); ok {
		code = strings.TrimPrefix(code, "$ ")
		if rest == "" || rest == "." {
			return cutArrow(code), true
		}
		after := cutArrow(rest)
		return check{code, after.expected, true}, after.hasArrow && after.command == ""
	}
	c := cutArrow(it.text)
	_, valid := c.expectation()
	return c, c.hasArrow && valid && !strings.Contains(it.text, "`") && b.startsWithProgram(c.command)
}

func (b *builder) addCriterion(it item) {
	c, ok := b.checkIn(it)
	if !ok {
		b.Criteria = append(b.Criteria, evidence.Criterion{Text: it.sentence()})
		if it.kind == prose {
			b.lintProse(it)
		}
		return
	}
	b.lintCommand(it.text, c.command)
	if want, ok := c.expectation(); ok {
		c.expected = want.text
	} else {
		b.reject(it.text, "%q is not an expectation. Use %s. For the reviewers, write a sentence with no arrow.",
			c.expected, expectationForms)
	}
	b.Criteria = append(b.Criteria, evidence.Criterion{Text: it.text, Command: c.command, Expectation: c.expected})
}

func (b *builder) lintProse(it item) {
	b.lintWording(it.text)
	if anyArrow.MatchString(withoutCode(it.text)) {
		b.warn(it.text, "This has an arrow but is read as a sentence, so nothing is run. "+
			"To run it, write the command alone in backticks, then -> and an expectation.")
	}
}
