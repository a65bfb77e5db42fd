// Package guidance reads what a team has written for its agents, in the forms that the various tools use.
package guidance

import (
	"cmp"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Tree is a commit's files. As an fs.FS it follows links.
type Tree interface {
	fs.FS
	Paths() []string // sorted
	Trace(name string) (resolved string, links []string, inside bool)
}

// Set is all of a commit's guidance.
type Set struct {
	Rules  []Rule // the most general first
	Skills []Skill
}

// Read takes a file that has been saved carelessly for what it was meant to be, and passes over a link to nowhere.
func Read(tree Tree) (Set, error) {
	r := reader{tree, tree.Paths()}
	rules, err := r.rules()
	skills, failed := r.skills()
	return Set{rules, skills}, cmp.Or(err, failed)
}

type reader struct {
	Tree
	paths []string
}

// maxLinks bounds how many links to folders are followed, one within another.
const maxLinks = 2

// under lists a folder's files. Teams link one tool's folder to another's.
func (r reader) under(dir string, links int) (names []string) {
	resolved, _, inside := r.Trace(dir)
	if !inside || links > maxLinks {
		return nil
	}
	first, _ := slices.BinarySearch(r.paths, resolved+"/")
	for _, found := range r.paths[first:] {
		rest, within := strings.CutPrefix(found, resolved+"/")
		if !within {
			break
		}
		target, _, _ := r.Trace(found)
		if _, isFile := slices.BinarySearch(r.paths, target); isFile {
			names = append(names, dir+"/"+rest)
		} else {
			names = append(names, r.under(dir+"/"+rest, links+1)...)
		}
	}
	return names
}

// header is the front matter of a rule or a skill.
type header struct {
	Description string
	Paths       globs  // Claude Code's
	ApplyTo     globs  `yaml:"applyTo"` // Copilot's
	Excluded    globs  `yaml:"excludeAgent"`
	Globs       globs  // Cursor's
	AlwaysApply string `yaml:"alwaysApply"`
	OnlyByName  string `yaml:"disable-model-invocation"`
}

var (
	frontMatter = regexp.MustCompile(`(?s)^---[ \t]*\n(.*?\n)??---[ \t]*(?:\n|$)`)
	field       = regexp.MustCompile(`(?m)^([\w-]+):(.*(?:\n(?:[^\w\n].*)?$)*)`)
	comment     = regexp.MustCompile(`(?m)\s#.*$`)
	listItem    = regexp.MustCompile(`\n[ \t]*-[ \t]+`)
)

// split parts a file's front matter from its text. The tools take much that is not YAML, such as "globs: *.ts", so
// each field is read alone, and if need be as plain text.
func split(file string) (h header, text string) {
	found := frontMatter.FindStringSubmatch(file)
	if found == nil {
		return h, file
	}
	for _, parts := range field.FindAllStringSubmatch(found[1], -1) {
		if yaml.Unmarshal([]byte(parts[0]), &h) == nil {
			continue
		}
		value := strings.TrimSpace(listItem.ReplaceAllString(comment.ReplaceAllString(parts[2], ""), ","))
		if strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]") {
			value = value[1 : len(value)-1]
		}
		_ = yaml.Unmarshal(fmt.Appendf(nil, "%s: %q", parts[1], value), &h) // failing that, it has none
	}
	return h, strings.TrimSpace(file[len(found[0]):])
}

// globs are written as a list, or with commas.
type globs []string

var oneGlob = regexp.MustCompile(`(?:[^,{]|\{[^}]*\})+`)

func (g *globs) UnmarshalYAML(node *yaml.Node) error {
	*g = nil
	for _, item := range append([]*yaml.Node{node}, node.Content...) {
		for _, glob := range oneGlob.FindAllString(item.Value, -1) {
			if glob = strings.Trim(glob, " \t\n\"'"); glob != "" {
				*g = append(*g, glob)
			}
		}
	}
	return nil
}
