package convention

import (
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/markup"
)

const (
	maxGuide    = 128 << 10
	maxGuidance = 2000
)

var (
	sentenceEnd = regexp.MustCompile(`[.!?]\s|\n\n|\n\s*[-*] `)
)

// guidance picks from CONTRIBUTING the sections and paragraphs that are about commits.
func guidance(tree fs.FS) string {
	var kept []string
	inSection := false
	guide := markup.Visible(head(find(tree, patterns().GuideName, githubFolders...), maxGuide))
	for paragraph := range strings.SplitSeq(guide, "\n\n") {
		if paragraph = strings.Trim(paragraph, "\n"); strings.HasPrefix(paragraph, "#") {
			title, _, _ := strings.Cut(paragraph, "\n")
			inSection = patterns().CommitHeading.MatchString(title) || patterns().AboutCommits.MatchString(title)
		}
		if paragraph != "" && (inSection || patterns().AboutCommits.MatchString(paragraph)) {
			kept = append(kept, paragraph)
		}
	}
	return strings.Join(kept, "\n\n")
}

// asks reports whether a text names a rule, and nowhere says that it does not apply.
func asks(text string, rule *regexp.Regexp) bool {
	return rule.MatchString(text) && !slices.ContainsFunc(sentenceEnd.Split(text, -1), func(sentence string) bool {
		return rule.MatchString(sentence) && patterns().Denies.MatchString(sentence)
	})
}

var (
	packageName = regexp.MustCompile(`^package\.json$`)

	linterTypes   = commitlintRule(`type-enum`, `\[([^\]]*)\]`)
	linterLimit   = commitlintRule(`header-max-length`, `(\d+)`)
	linterSignoff = commitlintRule(`(?:signed-off-by|trailer-exists)`, `(?:['"]?Signed-off-by|\])`)
	typeName      = regexp.MustCompile(`(?m)(?:^|,)\s*['"]?([a-z]+)\b`)
	lineComment   = regexp.MustCompile(`(?m)(^|\s)(//|#).*`)
)

// commitlintRule matches one at level 2, which is "error".
func commitlintRule(name, value string) *regexp.Regexp {
	return regexp.MustCompile(name + `\W+(?:2|\w+\.Error)\W+always['"]?[\s,-]*` + value)
}

// stated returns the rules that the repository has written down. A linter's outrank CONTRIBUTING's.
func stated(tree fs.FS) vcs.Convention {
	p, guide := patterns(), guidance(tree)
	linter := find(tree, p.LinterName, ".", ".github") + "\n" + p.LinterBlock.FindString(find(tree, packageName, "."))
	linter = lineComment.ReplaceAllString(head(linter, maxGuide), "")
	c := vcs.Convention{
		Guidance: markup.Cut(guide, maxGuidance),
		Signoff: asks(guide, p.AsksSignoff) || linterSignoff.MatchString(linter) ||
			find(tree, p.DCOName, ".", ".github") != "",
	}
	if asks(guide, p.AsksConventional) || find(tree, p.ConventionalTool, ".", ".github", ".github/workflows") != "" {
		c.Style = vcs.ConventionalStyle
	}
	c.MaxLength = limitIn(guide, p.StatedLimit)
	if p.LinterPreset.MatchString(linter) {
		c.Style = vcs.ConventionalStyle
	}
	if strings.Contains(linter, "config-conventional") {
		c.Types, c.OnlyTypes, c.Case = slices.Clone(standardTypes), true, vcs.LowerCase
		if c.MaxLength == 0 && !p.LinterNoLimit.MatchString(linter) {
			c.MaxLength = 100
		}
	}
	if match := linterTypes.FindStringSubmatch(linter); match != nil && typeName.MatchString(match[1]) {
		c.Style, c.Types, c.OnlyTypes = vcs.ConventionalStyle, nil, true
		for _, name := range typeName.FindAllStringSubmatch(match[1], maxLabels) {
			c.Types = append(c.Types, name[1])
		}
	}
	if limit := max(limitIn(linter, linterLimit), limitIn(linter, p.GitlintLimit)); limit > 0 {
		c.MaxLength = limit
	}
	return c
}

// limitIn ignores a limit that no subject could keep.
func limitIn(text string, pattern *regexp.Regexp) int {
	if match := pattern.FindStringSubmatch(text); match != nil {
		if limit, err := strconv.Atoi(match[1]); err == nil && limit >= 40 {
			return limit
		}
	}
	return 0
}
