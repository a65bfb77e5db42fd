package proof

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/text/collect"
)

const maxIncludes = 8

type makefile struct {
	entries     map[string]*makeEntry // targets by name, and variables as $(NAME)
	global      []string              // the entries that affect every target
	defaultGoal string
}

type makeEntry struct {
	step
	prerequisites []string
}

var (
	makeVariable  = regexp.MustCompile(`^\s*(export\s+|override\s+)*([\w.-]+)\s*(\+|\?|:*|!)=(.*)`)
	makeRule      = regexp.MustCompile(`^([^\s:=][^:=]*)::?([^;]*);?(.*)`)
	makeInclude   = regexp.MustCompile(`^-?include\s+(\S+)`)
	makeReference = regexp.MustCompile(`\$[({]([\w.-]+)`)
	makeGlobals   = collect.SetOf("SHELL .SHELLFLAGS MAKEFLAGS .DEFAULT_GOAL .IGNORE .ONESHELL")
)

// readMakefile reads the named file, or the one that make would choose.
func readMakefile(tree fs.FS, dir, named string) *makefile {
	m := &makefile{entries: map[string]*makeEntry{}}
	for _, name := range []string{named, "GNUmakefile", "makefile", "Makefile"} {
		if name == "" || read(tree, path.Join(dir, name)) == nil {
			continue
		}
		files := []string{name}
		for i := 0; i < len(files) && i < maxIncludes; i++ {
			name := path.Join(dir, files[i])
			content := read(tree, name)
			files = append(files, m.parse(name, string(collect.First(content, maxSource)))...)
		}
		break
	}
	return m
}

func (m *makefile) parse(file, text string) (includes []string) {
	var targets []*makeEntry
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		line = strings.TrimRight(shellComment.ReplaceAllString(line, ""), "\r\n")
		if recipe := strings.HasPrefix(line, "\t"); recipe || strings.HasPrefix(line, "if") {
			for _, target := range targets {
				target.commands = append(target.commands, commandsIn(line)...)
			}
		} else if match := makeVariable.FindStringSubmatch(line); match != nil {
			name := "$(" + match[2] + ")"
			variable := m.entry(file, name, match[2])
			variable.commands = append(variable.commands, match[2]+"= "+strings.Join(strings.Fields(match[4]), " "))
			targets = nil
			if makeGlobals[match[2]] || strings.HasPrefix(match[1], "export") {
				m.global = append(m.global, name)
			}
		} else if match := makeInclude.FindStringSubmatch(line); match != nil {
			includes = append(includes, match[1])
		} else if match := makeRule.FindStringSubmatch(line); match != nil {
			targets = m.addRule(file, strings.Fields(match[1]), strings.Fields(match[2]), commandsIn(match[3]))
		}
	}
	return includes
}

func (m *makefile) addRule(file string, names, prerequisites, commands []string) (targets []*makeEntry) {
	for _, name := range collect.First(names, maxIncludes) {
		target := m.entry(file, name, "make "+name)
		target.prerequisites = append(target.prerequisites, prerequisites...)
		target.commands = append(target.commands, commands...)
		for _, prerequisite := range prerequisites {
			target.commands = append(target.commands, "needs "+prerequisite)
		}
		if makeGlobals[name] {
			m.global, target.commands = append(m.global, name), append(target.commands, name)
		} else if m.defaultGoal == "" && name[0] != '.' {
			m.defaultGoal = name
		}
		targets = append(targets, target)
	}
	return targets
}

func (m *makefile) entry(file, key, name string) *makeEntry {
	if m.entries[key] == nil {
		m.entries[key] = &makeEntry{step: step{path: file, name: name}}
	}
	return m.entries[key]
}

// uses lists the targets and variables that an entry depends on.
func (e *makeEntry) uses() []string {
	names := slices.Clone(e.prerequisites)
	for _, match := range makeReference.FindAllStringSubmatch(strings.Join(e.commands, "\n"), -1) {
		names = append(names, "$("+match[1]+")")
	}
	return names
}
