package proof

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// maxSteps bounds how far gates are followed, and so the reads of a tree.
const maxSteps = 300

// A step is something that a gate runs through: a Make target or variable, a package script, a script file.
type step struct {
	path, name string
	commands   []string
	keepsGoing bool // after a command fails, so that only the last one decides
}

// A tracer finds every step that the gates lead to in one tree.
type tracer struct {
	tree      fs.FS
	steps     map[string]step
	visited   collect.Set
	makefiles map[string]*makefile
	inTest    bool // what a test script runs is the product, or another test
}

func stepsOf(tree fs.FS, gates []evidence.Gate) map[string]step {
	r := tracer{tree, map[string]step{}, collect.Set{}, map[string]*makefile{}, false}
	for _, g := range gates {
		r.follow(path.Clean(g.Dir), commandsIn(g.Command))
	}
	return r.steps
}

var (
	commandEnd   = regexp.MustCompile(`\n|&&|;`)
	shellComment = regexp.MustCompile(`(?m)(^|\s)#.*|^\s*//.*`)
	setsErrexit  = regexp.MustCompile(`(?m)^\s*set (-\w*e|-o errexit)|^#!.* -\w*e`)
)

func commandsIn(script string) (commands []string) {
	script = shellComment.ReplaceAllString(strings.ReplaceAll(script, "\\\n", " "), "")
	for _, command := range commandEnd.Split(script, -1) {
		if command = strings.TrimLeft(strings.Join(strings.Fields(command), " "), "@"); command != "" {
			commands = append(commands, command)
		}
	}
	return commands
}

func (r tracer) firstVisit(key string) bool {
	if r.visited[key] || len(r.visited) >= maxSteps {
		return false
	}
	r.visited[key] = true
	return true
}

func (r tracer) follow(dir string, commands []string) {
	for _, command := range commands {
		words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(` "'(){}|`, r) })
		words = collect.First(words, maxSteps)
		for i, word := range words {
			rest := words[i+1:]
			switch isProgram := i == 0 || strings.Contains(words[i-1], "=") || collect.OneOf(words[i-1], "exec", "shell"); {
			case word == "cd" && len(rest) > 0:
				dir = path.Join(dir, rest[0])
			case collect.OneOf(word, "make", "MAKE"):
				r.followMake(dir, rest)
			case collect.OneOf(word, "npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all"):
				r.followPackage(dir, rest)
			case signs().Interpreters[word]:
				j := slices.IndexFunc(rest, func(w string) bool { return w[0] != '-' })
				if j >= 0 && !slices.Contains(rest[:j], "-m") {
					r.followScript(dir, rest[j])
				}
			case isProgram && strings.Contains(word, "/") && !strings.Contains(word, "="):
				r.followScript(dir, word)
			}
		}
	}
}

func (r tracer) followScript(dir, name string) {
	name = path.Join(dir, name)
	isShell := language.Of(name).Reader == nil
	judgedAsTests := !isShell && language.IsTestFile(name) && language.TestName.MatchString(name)
	if judgedAsTests || r.inTest || !fs.ValidPath(name) || !r.firstVisit(name) {
		return
	}
	if content := read(r.tree, name); content != nil {
		script := string(collect.First(content, maxSource))
		r.steps[name] = step{name, name, commandsIn(script), isShell && !setsErrexit.MatchString(script)}
		if r.inTest = language.IsTestFile(name); isShell {
			r.follow(dir, r.steps[name].commands)
		}
	}
}

func (r tracer) followPackage(dir string, arguments []string) {
	dir = path.Join(dir, flagValue(arguments, "--prefix", "--dir", "--cwd", "-C"))
	name := path.Join(dir, "package.json")
	if !r.firstVisit(name + " " + strings.Join(arguments, " ")) {
		return
	}
	scripts := scriptsIn(r.tree, name)
	for _, argument := range arguments {
		for _, script := range []string{"pre" + argument, argument, "post" + argument} {
			if text, ok := scripts[script]; ok && r.firstVisit(name+" script "+script) {
				s := step{name, "scripts." + script, commandsIn(text), strings.Contains(text, ";")}
				r.steps[name+" "+script] = s
				r.follow(dir, s.commands)
			}
		}
	}
}

func scriptsIn(tree fs.FS, packageJSON string) map[string]string {
	var manifest struct{ Scripts map[string]string }
	_ = json.Unmarshal(read(tree, packageJSON), &manifest) // the gate itself fails on a broken one
	return manifest.Scripts
}

func flagValue(arguments []string, flags ...string) string {
	i := slices.IndexFunc(arguments, func(a string) bool { return collect.OneOf(a, flags...) })
	if i < 0 || i+1 == len(arguments) {
		return ""
	}
	return arguments[i+1]
}

func (r tracer) followMake(dir string, arguments []string) {
	dir, named := path.Join(dir, flagValue(arguments, "-C")), flagValue(arguments, "-f")
	if r.firstVisit(dir + " makefile " + named) {
		r.makefiles[dir+" "+named] = readMakefile(r.tree, dir, named)
	}
	m := r.makefiles[dir+" "+named]
	if m == nil || !r.firstVisit(dir+" goals "+strings.Join(arguments, " ")) {
		return
	}
	goals := collect.Filter(arguments, func(a string) bool { return m.entries[a] != nil })
	if len(goals) == 0 {
		goals = []string{cmp.Or(m.defaultGoal, "all")}
	}
	for pending := slices.Concat(goals, m.global); len(pending) > 0; pending = pending[1:] {
		if entry := m.entries[pending[0]]; entry != nil && r.firstVisit(dir+" make "+pending[0]) {
			r.steps[dir+" make "+pending[0]] = entry.step
			pending = append(pending, entry.uses()...)
			r.follow(dir, entry.commands)
		}
	}
}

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
			if signs().MakeGlobals[match[2]] || strings.HasPrefix(match[1], "export") {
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
		if signs().MakeGlobals[name] {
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
