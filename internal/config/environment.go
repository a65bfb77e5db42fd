package config

import (
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/model/provider"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
)

var (
	serviceName = regexp.MustCompile(`^\w[\w.-]{0,39}$`)

	shellCommand = text("a shell command", func(command string) bool { return command != "" })
)

func (s *settings) readServices(v value) {
	services := &s.policy.Build.Services
	for _, e := range v.entries(`"name: {run: …, ready: …}" lines`) {
		sameName := func(other run.Service) bool { return other.Name == e.name }
		truth, isBoolean := boolean.parse(e.value.node.Value)
		switch body := e.value.under(e.name); {
		case !serviceName.MatchString(e.name):
			e.value.problem("%.60q cannot name a service; use up to 40 letters, digits and _.-", e.name)
		case isBoolean && !truth:
			*services = slices.DeleteFunc(*services, sameName)
		case body.node.Kind != yaml.MappingNode:
			body.expected(`"run" and "ready" commands under the service's name, or false to drop it`)
		default:
			service := run.Service{Name: e.name}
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

func (s *settings) readEnv(v value) {
	for _, e := range v.entries(`"NAME: value" lines`) {
		switch {
		case !variableName.MatchString(e.name):
			e.value.problem("%.60q cannot name a variable; use letters, digits and _, with no digit first", e.name)
		case isReserved(e.name):
			e.value.problem("%s cannot be set here, because the sandbox and the agents depend on it; "+
				"set it inside the command that needs it", e.name)
		default:
			if _, ok := variableValue.read(e.value.under(e.name)); ok {
				untrimmed := run.Variable{Name: e.name, Value: e.value.node.Value}
				put(&s.policy.Build.Env, untrimmed, func(other run.Variable) bool { return other.Name == e.name })
			}
		}
	}
}

var image = text("an image such as node:22 or example.com/team/tools:1.2, with no flag or transport",
	func(name string) bool { return name == "" || sandbox.ValidImage(name) })
