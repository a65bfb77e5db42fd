package guidance

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// A Rule is one file of instructions.
type Rule struct {
	Path, Text string

	folder      string   // that it is for; "." for the whole repository
	always      bool     // within that folder
	globs       []string // or else for these files there
	description string   // or else when an agent finds that this fits
	excluded    []string // the kinds of agent that it is not for, in Copilot's words
}

// ruleFolders are where rules are kept, how their files end, and whether one that names no files always applies.
var ruleFolders = []struct {
	name    string
	endings []string
	always  bool
}{
	{".claude/rules", []string{".md"}, true},
	{".github/instructions", []string{".instructions.md"}, false},
	{".cursor/rules", []string{".mdc", ".md"}, false},
}

func (r reader) rules() ([]Rule, error) {
	found := []Rule{{Path: ".github/copilot-instructions.md", folder: ".", always: true}}
	folders := []string{"."}
	for _, name := range r.paths {
		if collect.OneOf(path.Base(name), "AGENTS.md", "CLAUDE.md") {
			folder := strings.TrimSuffix(path.Dir(name), ".claude") // Claude Code also looks there
			found = append(found, Rule{Path: name, folder: path.Clean(folder), always: true})
		}
		for _, kind := range ruleFolders {
			if folder, _, nested := strings.Cut(name, "/"+kind.name+"/"); nested {
				folders = append(folders, folder)
			}
		}
	}
	for _, folder := range collect.Unique(folders) {
		for _, kind := range ruleFolders {
			for _, name := range r.under(path.Join(folder, kind.name), 0) {
				if slices.ContainsFunc(kind.endings, func(ending string) bool { return strings.HasSuffix(name, ending) }) {
					found = append(found, Rule{Path: name, folder: folder, always: kind.always})
				}
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Rule) int { return strings.Count(a.Path, "/") - strings.Count(b.Path, "/") })

	var rules []Rule
	for _, rule := range found {
		file, err := instructions.ReadText(r, rule.Path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		rule.read(file)
		// Teams keep the same words under several tools' names.
		same := func(other Rule) bool { return other.Text == rule.Text && other.Scope() == rule.Scope() }
		if rule.Text != "" && !slices.ContainsFunc(rules, same) {
			rules = append(rules, rule)
		}
	}
	return rules, nil
}

func (r *Rule) read(file string) {
	var h header
	h, r.Text = split(file)
	r.globs, r.description, r.excluded = slices.Concat(h.Paths, h.ApplyTo, h.Globs), h.Description, h.Excluded
	r.always = r.always && len(r.globs) == 0 || strings.EqualFold(h.AlwaysApply, "true") ||
		slices.Contains(r.globs, "**") || slices.Contains(r.globs, "**/*")
}

// Universal reports whether every agent gets it, whatever the work.
func (r Rule) Universal() bool { return r.always && r.folder == "." && len(r.excluded) == 0 }

// Excludes reports whether it is meant only for builders and this is a judge, or the other way round.
func (r Rule) Excludes(builder bool) bool {
	if builder {
		return slices.Contains(r.excluded, "coding-agent") || slices.Contains(r.excluded, "cloud-agent")
	}
	return slices.Contains(r.excluded, "code-review")
}

// Scope says in a few words what it is for.
func (r Rule) Scope() string {
	switch {
	case r.always:
		return path.Join(r.folder, "**")
	case len(r.globs) > 0:
		return strings.Join(collect.Texts(r.globs, func(glob string) string { return path.Join(r.folder, glob) }), ", ")
	}
	return markup.OneLine(r.description)
}

var pathInText = regexp.MustCompile(`[\w@.-]*[./][\w@./-]*\w`)

// Concerns reports whether it applies to work that has touched some files, and whose task has some words.
func (r Rule) Concerns(touched []string, task string) bool {
	if r.always && (r.folder == "." || strings.Contains(task, r.folder+"/")) {
		return true
	}
	return slices.ContainsFunc(slices.Concat(touched, pathInText.FindAllString(task, -1)), func(name string) bool {
		name, within := strings.CutPrefix(path.Clean(name), r.folder+"/")
		return (within || r.folder == ".") && (r.always || slices.ContainsFunc(r.globs, func(glob string) bool {
			// The tools differ on whether *.go means at any depth, and a rule too many does less harm.
			return doublestar.MatchUnvalidated("{,**/}"+strings.Trim(path.Clean(glob), "/")+"{,/**}", name)
		}))
	})
}
