// Package convention reads how a repository writes its commits and pull requests,
// and makes Colony's text follow that. It only reads trees.
package convention

import (
	"cmp"
	_ "embed"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/datafile"
)

//go:embed patterns.toml
var patternsFile string

var patterns = datafile.Lazy[struct {
	Reverts, FixingVerb, OtherVerb, DanglingEnd, Automatic *regexp.Regexp

	DocFile, CIFile, TestFile, Wrappers *regexp.Regexp

	AboutCommits, CommitHeading, AsksConventional, AsksSignoff, Denies, StatedLimit *regexp.Regexp

	GuideName, DCOName, LinterName, ConventionalTool, TemplateName *regexp.Regexp

	LinterBlock, LinterPreset, LinterNoLimit, GitlintLimit *regexp.Regexp

	NotAQuestion, AsksTesting *regexp.Regexp

	AsksSummary  []*regexp.Regexp
	TypesByWord  []typeSign
	TypeSynonyms map[string]string
}](patternsFile)

// Detect works out a repository's convention from its files and from the subjects
// of its recent commits, the newest first. What is written down outranks habit.
func Detect(subjects []string, tree fs.FS) vcs.Convention {
	c, history := stated(tree), written(subjects)
	c.Style = cmp.Or(c.Style, styleOf(history))
	alike := inStyle(c.Style, history)
	c.MaxLength = cmp.Or(c.MaxLength, observedLimit(history))
	if c.Style == "" {
		return c
	}
	c.Case = cmp.Or(c.Case, commonCase(alike))
	switch {
	case c.Style == vcs.ConventionalStyle && !c.OnlyTypes:
		c.Types = labels(alike, func(label string, uses int) bool {
			return slices.Contains(standardTypes, label) || uses > 2 && lowerWord.MatchString(label)
		})
	case c.Style == vcs.AreaStyle:
		c.Areas = labels(alike, func(label string, _ int) bool {
			return !strings.Contains(label, ",") && !isOnlyAType(label)
		})
	}
	c.Examples = examples(c, alike)
	return c
}

// Describe puts a convention into words for an agent, or returns "" if it asks
// nothing of one. The text quotes the repository, so it belongs inside a fence.
func Describe(c vcs.Convention) string {
	var lines []string
	say := func(when bool, format string, args ...any) {
		if when {
			lines = append(lines, fmt.Sprintf(format, args...))
		}
	}
	const titles = "Commit subjects and pull request titles"
	say(c.Style == vcs.ConventionalStyle,
		`%s are Conventional Commits: "type: summary" or "type(scope): summary".`, titles)
	say(c.Style == vcs.AreaStyle, `%s start with the area that they change: "area: summary".`, titles)
	say(c.Style == vcs.PlainStyle, "%s are a plain summary, with no type or area before it.", titles)
	say(len(c.Types) > 0 && c.OnlyTypes, "The only types allowed are: %s.", strings.Join(c.Types, ", "))
	say(len(c.Types) > 0 && !c.OnlyTypes, "Types in use: %s.", strings.Join(c.Types, ", "))
	say(len(c.Areas) > 0, "Areas in use: %s.", strings.Join(c.Areas, ", "))
	say(c.Case == vcs.LowerCase, "The summary starts with a lower-case letter.")
	say(c.Case == vcs.SentenceCase, "The summary starts with a capital letter.")
	say(c.MaxLength > 0, "A subject has at most %d characters in all.", c.MaxLength)
	say(len(c.Examples) > 0, "\nRecent subjects:\n%s", strings.Join(c.Examples, "\n"))
	say(c.Guidance != "", "\nFrom CONTRIBUTING:\n%s", c.Guidance)
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// githubFolders are where GitHub looks for a repository's community files, in its order.
var githubFolders = []string{".github", ".", "docs"}

// find returns the text of the first file in the folders that has a matching name.
func find(tree fs.FS, name *regexp.Regexp, folders ...string) string {
	for _, folder := range folders {
		entries, _ := fs.ReadDir(tree, folder) // what cannot be read counts as absent
		for _, entry := range entries {
			if entry.IsDir() || !name.MatchString(entry.Name()) {
				continue
			}
			if content, err := fs.ReadFile(tree, path.Join(folder, entry.Name())); err == nil {
				text := strings.ToValidUTF8(strings.TrimPrefix(string(content), "\ufeff"), "\ufffd")
				return strings.ReplaceAll(text, "\r\n", "\n")
			}
		}
	}
	return ""
}

// head keeps the whole lines that fit in limit bytes.
func head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return text[:strings.LastIndex(text[:limit], "\n")+1]
}

const maxTemplate = 16 << 10

// Template returns the pull request template that GitHub would offer, or "".
// A folder of templates has no default, so it does not count.
func Template(tree fs.FS) string {
	return head(find(tree, patterns().TemplateName, githubFolders...), maxTemplate)
}
