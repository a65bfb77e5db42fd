package config

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"colony.example/colony/internal/run"
)

var (
	// shortName fits a GitHub label, and a line of a table.
	shortName = regexp.MustCompile(`^[^\p{Cc}]{1,50}$`)

	// A state label as the trigger would start runs without end.
	label = text("a label of 1 to 50 characters, other than Colony's own "+strings.Join(run.StateLabels(), ", "),
		func(name string) bool {
			return shortName.MatchString(name) && !slices.Contains(run.StateLabels(), strings.ToLower(name))
		})
)

var (
	// The rules of git-check-ref-format that a prefix can break; GitHub also refuses "refs/".
	illegalInBranch = regexp.MustCompile(`[\x00-\x20\x7f~^:?*\[\\]|\.\.|@\{|//|/\.|\.lock/|^[-/.]|^refs/`)

	branchPrefix = text(`the start of a legal git branch name, such as "colony/", of at most 100 bytes`,
		func(prefix string) bool { return len(prefix) <= 100 && !illegalInBranch.MatchString(prefix) })

	illegalBranchEnd = regexp.MustCompile(`(/|\.|\.lock|^HEAD|^@)$`)

	branch = text(`a branch name such as release/1.x, or "" for the default branch`, func(name string) bool {
		return len(name) <= 255 && !illegalInBranch.MatchString(name) && !illegalBranchEnd.MatchString(name)
	})
)

var (
	// A wildcard needs two labels after it: "*.com" would allow nearly anything.
	hostAndPort = regexp.MustCompile(`^(?:\*\.[\w-]+\.)?\w[\w-]*(?:\.[\w-]+)*(?::([1-9]\d*))?$`)

	host = scalar[string]{
		`a host such as example.com, "*.example.com" or example.com:8443, with no scheme or path`,
		func(text string) (string, bool) {
			match := hostAndPort.FindStringSubmatch(text)
			if match == nil {
				return "", false
			}
			_, err := strconv.ParseUint("0"+match[1], 10, 16)
			return strings.ToLower(text), err == nil
		},
	}
)

var (
	// A negation, a Windows path or a step outside would protect nothing, in silence.
	neverMatches = regexp.MustCompile(`^!|\\\w|//|(^|/)\.\.?(/|$)`)

	// The habits of .gitignore and CODEOWNERS, "/docs" and "docs/", are understood.
	glob = scalar[string]{
		`a glob from the repository's root, such as "migrations/**" or "**/*.pem"`,
		func(text string) (string, bool) {
			text = strings.TrimPrefix(strings.TrimPrefix(text, "./"), "/")
			if strings.HasSuffix(text, "/") {
				text += "**"
			}
			return text, text != "" && !neverMatches.MatchString(text) && doublestar.ValidatePattern(text)
		},
	}

	pathFilter = scalar[string]{
		`a glob from the repository's root, such as "api/**", or "!**/*.md" to exclude`,
		func(text string) (string, bool) {
			rest, excludes := strings.CutPrefix(text, "!")
			pattern, ok := glob.parse(strings.TrimSpace(rest))
			// A bare folder would match no file, and its gate would never run.
			if !strings.ContainsAny(path.Base(pattern), "*?[]{}") {
				pattern += "/**" // which matches a file of that name too
			}
			if excludes {
				pattern = "!" + pattern
			}
			return pattern, ok
		},
	}
)

var (
	mergeMethod = scalar[string]{"squash, merge or rebase", func(text string) (string, bool) {
		text = strings.ToLower(text)
		return text, slices.Contains([]string{"", "squash", "merge", "rebase"}, text)
	}}

	notAFolder = regexp.MustCompile(`(?i)[\\\p{Cc}]|(^|/)\.git(/|$)`)

	folder = scalar[string]{`a folder inside the repository, such as "docs/plans"`, func(text string) (string, bool) {
		if text == "" {
			return "", true
		}
		text = path.Clean(strings.TrimPrefix(text, "/"))
		return text, fs.ValidPath(text) && !notAFolder.MatchString(text)
	}}
)
