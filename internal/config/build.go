package config

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/sandbox"
)

// noSetup is the shell's no-op: an empty setup would be filled by detection.
const noSetup = ":"

var (
	gateName = regexp.MustCompile(`^[\pL\pN][\pL\pN _.:/@-]*$`) // a count here would take 10 ms to compile, at every start

	setupCommand  = commandOr("no setup", noSetup)
	formatCommand = commandOr("none", "")

	// True is refused: the shell would run it, and pass without checking anything.
	gateCommand = scalar[string]{
		"a shell command, ci to leave the gate to CI, or false to drop it",
		func(text string) (string, bool) {
			command, ok := formatCommand.parse(text)
			return command, ok && text != ""
		},
	}
)

// commandOr is a shell command, or false, which is stored as off.
func commandOr(meaning, off string) scalar[string] {
	return scalar[string]{"a shell command, or false for " + meaning, func(text string) (string, bool) {
		if truth, isBoolean := boolean.parse(text); isBoolean {
			return off, !truth
		}
		return text, true
	}}
}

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

var (
	serviceName = regexp.MustCompile(`^\w[\w.-]{0,39}$`)

	shellCommand = text("a shell command", func(command string) bool { return command != "" })
)

func (s *settings) readServices(v value) {
	services := &s.policy.Build.Services
	for _, e := range v.entries(`"name: {run: …, ready: …}" lines`) {
		sameName := func(other evidence.Service) bool { return other.Name == e.name }
		truth, isBoolean := boolean.parse(e.value.node.Value)
		switch body := e.value.under(e.name); {
		case !serviceName.MatchString(e.name):
			e.value.problem("%.60q cannot name a service; use up to 40 letters, digits and _.-", e.name)
		case isBoolean && !truth:
			*services = slices.DeleteFunc(*services, sameName)
		case body.node.Kind != yaml.MappingNode:
			body.expected(`"run" and "ready" commands under the service's name, or false to drop it`)
		default:
			service := evidence.Service{Name: e.name}
			body.readKeysWithRun(shellCommand.into(&service.Run), key{"ready", shellCommand.into(&service.Ready)})
			put(services, service, sameName)
		}
	}
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w{0,199}$`)
	// Values are not expanded, so a PATH could only lose the sandbox's own.
	reservedVariable = regexp.MustCompile(
		`^COLONY_|^(HOME|PATH)$|(?i:(^|_)(https?|all|no)_proxy$|^npm_config_(no)?proxy$)`)

	variableValue = scalar[string]{`text, or "" for an empty value`, anyText.parse}
)

func isReserved(variable string) bool {
	ofRunner := func(r run.Runner) bool { return strings.HasPrefix(variable, strings.ToUpper(string(r))+"_") }
	return reservedVariable.MatchString(variable) || provider.Owns(variable) ||
		slices.ContainsFunc(agent.Names(), ofRunner)
}

func readEnv(env *[]evidence.Variable) readFunc {
	return func(v value) { v.readVariables(env) }
}

func (v value) readVariables(env *[]evidence.Variable) {
	for _, e := range v.entries(`"NAME: value" lines`) {
		switch {
		case !variableName.MatchString(e.name):
			e.value.problem("%.60q cannot name a variable; use letters, digits and _, with no digit first", e.name)
		case isReserved(e.name):
			e.value.problem("%s cannot be set here, because the sandbox and the agents depend on it; "+
				"set it inside the command that needs it", e.name)
		default:
			if _, ok := variableValue.read(e.value.under(e.name)); ok {
				untrimmed := evidence.Variable{Name: e.name, Value: e.value.node.Value}
				put(env, untrimmed, func(other evidence.Variable) bool { return other.Name == e.name })
			}
		}
	}
}

var image = text("an image such as node:22 or example.com/team/tools:1.2, with no flag or transport",
	func(name string) bool { return name == "" || sandbox.ValidImage(name) })

var toolVersion = scalar[[]string]{"a version such as 24, 1.22.3 or >=18, or false for the one that the machine has",
	func(text string) ([]string, bool) {
		if truth, isBoolean := boolean.parse(text); isBoolean && !unicode.IsDigit(rune(text[0])) {
			return nil, !truth
		}
		text = strings.TrimPrefix(text, "v")
		return []string{text}, language.ValidVersion(text)
	}}

func (s *settings) readTools(v value) {
	var tools section
	for _, known := range language.Tools() {
		tools = append(tools, key{known.Name, readFunc(func(v value) {
			if versions, ok := toolVersion.read(v); ok {
				put(&s.policy.Build.Tools, evidence.Tool{Name: known.Name, Versions: versions, From: "the settings"},
					func(t evidence.Tool) bool { return t.Name == known.Name })
			}
		})})
	}
	tools.read(v)
}
