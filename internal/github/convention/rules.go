package convention

import (
	"io/fs"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

const (
	maxGuide    = 128 << 10
	maxGuidance = 2000
)

var (
	guideName    = regexp.MustCompile(`(?i)^contributing(\.(md|markdown|rst|txt|adoc))?$`)
	aboutCommits = regexp.MustCompile(`(?i)commit (message|subject|title|convention|guideline|format)|` +
		`(pr|pull request)('s)? title|conventional ?commit|subject line|` +
		`sign(ed|ing)?[ -]off|\bDCO\b|certificate of origin`)
	commitHeading = regexp.MustCompile(`(?i)^#+ .*\bcommits?\b`)

	asksConventional = regexp.MustCompile(`(?i)conventional[ -]?commit`)
	asksSignoff      = regexp.MustCompile(`(?i)signed-off-by|\bDCO\b|certificate of origin|git commit (-s\b|--signoff)`)
	denies           = regexp.MustCompile(`(?i)(\b(not|no longer|no)|n't) (need|requir|use|follow|enforce)|` +
		`\bno DCO|\boptional\b`)
	sentenceEnd = regexp.MustCompile(`[.!?]\s|\n\n|\n\s*[-*] `)
	statedLimit = regexp.MustCompile(`(?i)\b(?:subject|first line|title|header|summary)\b` +
		`[^.\n]{0,80}?\b(\d{2,3}) char`)
)

// guidance picks from CONTRIBUTING the sections and paragraphs that are about commits.
func guidance(tree fs.FS) string {
	var kept []string
	inSection := false
	guide := markup.Visible(head(find(tree, guideName, githubFolders...), maxGuide))
	for paragraph := range strings.SplitSeq(guide, "\n\n") {
		if paragraph = strings.Trim(paragraph, "\n"); strings.HasPrefix(paragraph, "#") {
			title, _, _ := strings.Cut(paragraph, "\n")
			inSection = commitHeading.MatchString(title) || aboutCommits.MatchString(title)
		}
		if paragraph != "" && (inSection || aboutCommits.MatchString(paragraph)) {
			kept = append(kept, paragraph)
		}
	}
	return strings.Join(kept, "\n\n")
}

// asks reports whether a text names a rule, and nowhere says that it does not apply.
func asks(text string, rule *regexp.Regexp) bool {
	return rule.MatchString(text) && !slices.ContainsFunc(sentenceEnd.Split(text, -1), func(sentence string) bool {
		return rule.MatchString(sentence) && denies.MatchString(sentence)
	})
}

var (
	dcoName     = regexp.MustCompile(`(?i)^dco(\.(md|txt|ya?ml))?$`)
	packageName = regexp.MustCompile(`^package\.json$`)
	linterName  = regexp.MustCompile(`^(\.commitlintrc(\.\w+)?|commitlint\.config\.\w+|\.gitlint|` +
		`\.?cz\.(toml|json|yaml)|\.czrc|cog\.toml|semantic\.ya?ml)$`)
	// These tools have no other style.
	conventionalTool = regexp.MustCompile(`^(cog\.toml|semantic\.ya?ml|` +
		`(semantic|conventional)[\w-]*(pr|pull|commit|title)[\w-]*\.ya?ml)$`)

	// The settings are often JavaScript, so they are searched and not parsed. Level 2 is commitlint's "error".
	linterBlock   = regexp.MustCompile(`(?s)"commitlint"\s*:\s*\{.*`)
	linterPreset  = regexp.MustCompile(`(config|cz|title)[-_](conventional|angular)`)
	linterTypes   = commitlintRule(`type-enum`, `\[([^\]]*)\]`)
	linterLimit   = commitlintRule(`header-max-length`, `(\d+)`)
	linterSignoff = commitlintRule(`(?:signed-off-by|trailer-exists)`, `(?:['"]?Signed-off-by|\])`)
	linterNoLimit = regexp.MustCompile(`header-max-length\W+(0|\w+\.Disabled)\b`)
	gitlintLimit  = regexp.MustCompile(`\[title-max-length\]\s*line-length\s*=\s*(\d+)`)
	typeName      = regexp.MustCompile(`(?m)(?:^|,)\s*['"]?([a-z]+)\b`)
	lineComment   = regexp.MustCompile(`(?m)(^|\s)(//|#).*`)
)

func commitlintRule(name, value string) *regexp.Regexp {
	return regexp.MustCompile(name + `\W+(?:2|\w+\.Error)\W+always['"]?[\s,-]*` + value)
}

// stated returns the rules that the repository has written down. A linter's outrank CONTRIBUTING's.
func stated(tree fs.FS) run.Convention {
	guide := guidance(tree)
	linter := find(tree, linterName, ".", ".github") + "\n" + linterBlock.FindString(find(tree, packageName, "."))
	linter = lineComment.ReplaceAllString(head(linter, maxGuide), "")
	c := run.Convention{
		Guidance: markup.Cut(guide, maxGuidance),
		Signoff:  asks(guide, asksSignoff) || linterSignoff.MatchString(linter) || find(tree, dcoName, ".", ".github") != "",
	}
	if asks(guide, asksConventional) || find(tree, conventionalTool, ".", ".github", ".github/workflows") != "" {
		c.Style = run.ConventionalStyle
	}
	c.MaxLength = limitIn(guide, statedLimit)
	if linterPreset.MatchString(linter) {
		c.Style = run.ConventionalStyle
	}
	if strings.Contains(linter, "config-conventional") {
		c.Types, c.OnlyTypes, c.Case = slices.Clone(standardTypes), true, run.LowerCase
		if c.MaxLength == 0 && !linterNoLimit.MatchString(linter) {
			c.MaxLength = 100
		}
	}
	if match := linterTypes.FindStringSubmatch(linter); match != nil && typeName.MatchString(match[1]) {
		c.Style, c.Types, c.OnlyTypes = run.ConventionalStyle, nil, true
		for _, name := range typeName.FindAllStringSubmatch(match[1], maxLabels) {
			c.Types = append(c.Types, name[1])
		}
	}
	if limit := max(limitIn(linter, linterLimit), limitIn(linter, gitlintLimit)); limit > 0 {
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
