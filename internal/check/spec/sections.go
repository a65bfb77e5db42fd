package spec

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
)

// A section is named by its heading, in lower case.
type section string

const (
	priority     section = "priority"
	dependsOn    section = "depends on"
	requirements section = "requirements"
	criteria     section = "acceptance criteria"
	exclusions   section = "exclusions"
	verification section = "verification"

	labelLevel = 7 // a line that stands in for a heading ranks below every real one

	// The budget is so many times the text's length, and some more for short texts.
	allowedPasses, allowedExtra = 4, 32 << 10
)

type sections map[section][]item

var (
	knownSections = []section{priority, dependsOn, requirements, criteria, exclusions, verification}

	aside    = regexp.MustCompile(`\(.*\)`)
	labelled = regexp.MustCompile(`^(\*\*[\pL ]+(?::\*\*|\*\*:)) +(.+)$`)
	// A field is a whole section on one line, such as "Priority: high" or "Depends on #12".
	field = regexp.MustCompile(`(?i)^[*_]*(priority|depends on)[*_]*` +
		`(?::[*_]* +(.+)| +((?:[\w.-]+/[\w.-]+)?#\d.*|https?://\S+/(?:issues|pull)/\d.*))$`)
	boldLine = regexp.MustCompile(`^(\*\*|__)\pL[\pL\pN :-]*(\*\*|__):?$`)
)

// An outline files items under the heading in force.
type outline struct {
	items   sections
	section section
	level   int
	// budget is how many more bytes may be read or filed. Blocks are read
	// again and leads are repeated, so crafted text could multiply itself.
	budget int
}

// readSections gives up on text that is too complex to read quickly.
func readSections(markdown string) (items sections, ok bool) {
	markdown = typography.Replace(markdown)
	r := reader{outline: &outline{items: sections{}, budget: allowedPasses*len(markdown) + allowedExtra}}
	r.read(markdown)
	return r.items, r.budget >= 0
}

// spend takes bytes from the budget, and reports whether it had them.
func (o *outline) spend(bytes int) bool {
	o.budget -= bytes
	return o.budget >= 0
}

func sectionNamed(title string) (section, bool) {
	title = strings.TrimFunc(aside.ReplaceAllString(tidy(title), ""), func(r rune) bool { return !unicode.IsLetter(r) })
	name := section(strings.ToLower(strings.Join(strings.Fields(title), " ")))
	return name, slices.Contains(knownSections, name)
}

// heading starts a section, or ends one unless it is a subheading.
func (o *outline) heading(title string, level int) {
	if match := field.FindStringSubmatch(title); match != nil {
		o.section, o.level = section(strings.ToLower(match[1])), level
		o.add(item{text: tidy(match[2] + match[3])})
		o.section = ""
	} else if name, known := sectionNamed(title); known {
		o.section, o.level = name, level
	} else if level <= o.level {
		o.section = ""
	}
}

// isLabel reports whether a line, such as "**Exclusions**", is meant as a heading.
func (o *outline) isLabel(line string) bool {
	if field.MatchString(line) {
		return true
	}
	if _, known := sectionNamed(line); known {
		return !strings.ContainsAny(line, "`/.")
	}
	return o.level == labelLevel && boldLine.MatchString(line)
}

// splitLabel puts what follows a label, as in "**Exclusions:** vendor/", on a line of its own.
func splitLabel(line string) []string {
	if match := labelled.FindStringSubmatch(line); match != nil && !field.MatchString(line) {
		if _, known := sectionNamed(match[1]); known {
			return match[1:]
		}
	}
	return []string{line}
}

func (o *outline) add(it item) {
	if it.text != "" && o.section != "" && o.spend(len(it.lead)+len(it.text)) {
		o.items[o.section] = append(o.items[o.section], it)
	}
}
