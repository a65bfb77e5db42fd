package language

import (
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"
)

// A Tool is a toolchain whose version a repository may name.
type Tool struct {
	Name     string
	Aliases  []string // that version managers know it by
	Programs []string // if they are not just its name; the first is asked for the version
	Flag     string   // which does that, if not --version
	Sources  []string // mise's names for it, the best first
	// Variables make what one of those installs act like the makers' own build.
	Variables map[string][]string
	Files     []VersionFile
	Pinned    bool // its files outrank a workflow

	OnlyIfNamed bool // a command that calls it is no reason to install it, since a project has its own
}

// A VersionFile names a tool's version: in what a pattern captures, or else as its first word.
type VersionFile struct {
	Name    string
	Version *regexp.Regexp
}

// Tools lists them, each after those that it needs.
func Tools() []Tool { return Gather(func(l *Language) []Tool { return l.Tools }) }

// ToolNamed is empty for a tool that Colony does not know.
func ToolNamed(name string) Tool {
	tools := Tools()
	if i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == name }); i >= 0 {
		return tools[i]
	}
	return Tool{}
}

// AllPrograms is never empty.
func (t Tool) AllPrograms() []string {
	if t.Programs == nil {
		return []string{t.Name}
	}
	return t.Programs
}

var versionNumber = regexp.MustCompile(`\d+(\.\d+)*`)

// Specs lists what to ask mise for, to get one of some versions.
func (t Tool) Specs(versions []string) (specs []string) {
	if versions == nil {
		versions = []string{">"}
	}
	for _, version := range versions {
		alternatives := strings.Split(version, "||")
		version = strings.TrimSpace(alternatives[len(alternatives)-1])
		parts := strings.Split(versionNumber.FindString(version), ".")
		switch {
		case version[0] == '>' && !strings.Contains(version, "<"):
			parts = []string{"latest"}
		case version[0] == '~' || strings.HasPrefix(version, "^0"):
			parts = parts[:min(len(parts), 2)]
		case version[0] == '^' || version[0] == '>':
			parts = parts[:1]
		}
		for _, source := range t.Sources {
			specs = append(specs, source+"@"+strings.Join(parts, "."))
		}
	}
	return specs
}

// ValidVersion reports whether a text is a version or a range of them, as in "24", "1.22.x" or ">=18".
func ValidVersion(text string) bool {
	_, err := semver.NewConstraint(text)
	return err == nil && len(text) <= 60 && versionNumber.MatchString(text) && !strings.HasSuffix(text, "||")
}

// Satisfies reports whether a version that was found is one of some. With none to choose from, any is.
func Satisfies(found string, versions []string) bool {
	v, err := semver.NewVersion(found)
	return err == nil && (versions == nil || slices.ContainsFunc(versions, func(version string) bool {
		wanted, err := semver.NewConstraint(version)
		return err == nil && wanted.Check(v)
	}))
}
