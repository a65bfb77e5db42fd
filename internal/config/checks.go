package config

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/run/evidence"
)

// noSetup is the shell's no-op: an empty setup would be filled by detection.
const noSetup = ":"

var (
	gateName = regexp.MustCompile(`^[\pL\pN][\pL\pN _.:/@-]*$`) // a count here would take 10 ms to compile, at every start

	setupCommand = scalar[string]{"a shell command, or false for no setup", func(text string) (string, bool) {
		if truth, isBoolean := boolean.parse(text); isBoolean {
			return noSetup, !truth
		}
		return text, true
	}}

	formatCommand = scalar[string]{"a shell command, or false for none", func(text string) (string, bool) {
		if truth, isBoolean := boolean.parse(text); isBoolean {
			return "", !truth
		}
		return text, true
	}}

	// True is refused: the shell would run it, and pass without checking anything.
	gateCommand = scalar[string]{
		"a shell command, ci to leave the gate to CI, or false to drop it",
		func(text string) (string, bool) {
			command, ok := formatCommand.parse(text)
			return command, ok && text != ""
		},
	}
)

func (s *settings) readGates(v value) {
	for _, e := range v.entries(`"name: command" lines, such as "test: make test"`) {
		switch {
		case !gateName.MatchString(e.name) || utf8.RuneCountInString(e.name) > 120:
			e.value.problem("%.60q cannot name a gate; use up to 120 letters, digits, spaces and _.:/@-", e.name)
		case slices.Contains([]string{"dir", "paths", "timeout"}, e.name):
			e.value.problem("%q is an option of a gate; indent it under the gate's name, beside run", e.name)
		default:
			gate := readGate(e.name, e.value.under(e.name))
			put(&s.policy.Build.Gates, gate, func(g evidence.Gate) bool { return g.Name == e.name })
		}
	}
}

func readGate(name string, v value) evidence.Gate {
	g := evidence.Gate{Name: name}
	if v.node.Kind == yaml.MappingNode {
		v.readKeysWithRun(gateCommand.into(&g.Command), gateOptions(&g)...)
	} else {
		gateCommand.into(&g.Command)(v)
	}
	if g.Dir == "." {
		g.Dir = ""
	}
	if strings.EqualFold(g.Command, "ci") {
		g.Command, g.CI = "", true
	}
	if g.CI && (g.Dir != "" || g.Timeout != 0) {
		v.problem("a gate that is left to CI takes no dir or timeout")
	}
	return g
}

func gateOptions(g *evidence.Gate) section {
	return section{
		{"dir", folder.into(&g.Dir)},
		{"paths", pathFilter.listInto(&g.Paths, `["api/**", "!**/*.md"]`)},
		{"timeout", timeout.into(&g.Timeout)},
	}
}

// readKeysWithRun reads a mapping that must have "run", and may have the options.
func (v value) readKeysWithRun(read readFunc, options ...key) {
	found := false
	append(section{{"run", readFunc(func(v value) { found = true; read(v) })}}, options...).read(v)
	if !found {
		v.problem(`"run" is missing; it gives the shell command`)
	}
}

// put replaces the item that an earlier layer gave the same name, or adds it.
func put[T any](list *[]T, item T, sameName func(T) bool) {
	if i := slices.IndexFunc(*list, sameName); i >= 0 {
		(*list)[i] = item
	} else {
		*list = append(*list, item)
	}
}
