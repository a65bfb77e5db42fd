package workflow

import (
	_ "embed"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/datafile"
)

//go:embed commands.toml
var commandsFile string

type kindRule struct {
	Name    string
	Pattern *regexp.Regexp
}

var commands = datafile.Lazy[struct {
	Wrapper, Launcher, Outward, Rehearsal, Ships, Measures, Container, Root, System, Reporting *regexp.Regexp
	Noise, State, Files, Inspection, Tool, OwnPackage, Installs, Fetches, Checks, Python       *regexp.Regexp

	Kinds, Words []kindRule
	Dependencies map[string]*regexp.Regexp // by stack
	Prefetch     []struct {
		Command *regexp.Regexp
		Setup   string
	}
}](commandsFile)

// A role is what a command is for. Of those in one statement, the last in this list counts.
type role int

const (
	noise role = iota
	state
	files
	inspection
	unclear
	checking
	tool
	dependencies
	dropped
	serves
	needsRoot
	needsContainer
	outward
)

// bare is a command without what only starts it.
func bare(command string) string { return commands().Wrapper.ReplaceAllString(command, "") }

func roleOf(command string) role {
	c := commands()
	switch command = bare(command); {
	case ships(command):
		return outward
	case c.Container.MatchString(command):
		return needsContainer
	case c.System.MatchString(command) || c.Reporting.MatchString(command) && kindOf(c.Kinds, command) == "":
		return dropped
	case c.Root.MatchString(command):
		return needsRoot
	case c.Noise.MatchString(command):
		return noise
	case c.State.MatchString(command):
		return state
	case c.Files.MatchString(command):
		return files
	case c.Inspection.MatchString(command):
		return inspection
	case stackOf(command) != "":
		return dependencies
	case c.Tool.MatchString(command) && !c.OwnPackage.MatchString(command):
		return tool
	case kindOfCommand(command) != "":
		return checking
	}
	return unclear
}

var (
	trimmings = regexp.MustCompile(` -\S+|\b@\S+`)
	hasGoals  = regexp.MustCompile(`mvn|gradle`) // so that its words are not the names of tests
)

func ships(command string) bool {
	c := commands()
	return (c.Outward.MatchString(command) || c.Outward.MatchString(trimmings.ReplaceAllString(command, ""))) &&
		!c.Rehearsal.MatchString(command) && !c.Noise.MatchString(command) &&
		(!runsTests(command) || hasGoals.MatchString(command))
}

// runsTests goes by the program alone.
func runsTests(command string) bool { return kindOf(commands().Kinds, bare(command)) == project.Test }

// judges reports whether a command is a test or a linter, whatever its step is called.
func judges(command string) bool {
	return collect.OneOf(kindOfCommand(command), project.Test, project.Lint) && roleOf(command) == checking &&
		(runsTests(command) || !commands().Fetches.MatchString(command))
}

// stackOf names the stack whose dependencies a command installs, if it does.
func stackOf(command string) string {
	for stack, installs := range commands().Dependencies {
		if installs.MatchString(bare(command)) && !commands().Tool.MatchString(bare(command)) {
			return stack
		}
	}
	return ""
}

func kindOf(rules []kindRule, texts ...string) string {
	for _, rule := range rules {
		if slices.ContainsFunc(texts, rule.Pattern.MatchString) {
			return rule.Name
		}
	}
	return ""
}

// kindOfCommand goes by the program, or else by the name of the script, target or task that it is given.
func kindOfCommand(command string) string {
	command = bare(command)
	if kind := kindOf(commands().Kinds, command, commands().Launcher.ReplaceAllString(command, "")); kind != "" {
		return kind
	}
	names := slices.DeleteFunc(strings.Fields(command), func(word string) bool {
		return word[0] == '-' && word != "--test" || strings.ContainsAny(word, "=$")
	})
	if len(names) == 0 || notARunner.MatchString(names[0]) {
		return ""
	}
	// "test:lint" lints.
	words := commands().Words
	if kind := kindOf(words[1:len(words)-1], names[:min(len(names), 3)]...); kind != "" && len(names) <= 3 &&
		!slices.Contains(names, project.Test) {
		return kind
	}
	return kindOf(words, names[:min(len(names), 4)]...)
}

var notARunner = regexp.MustCompile(`^(test|\[|grep|diff|cmp|find|xargs|exit|git)$`)

// prefetch is a command that fetches what another would, or is empty.
func prefetch(command string) string {
	for _, p := range commands().Prefetch {
		if p.Command.MatchString(bare(command)) {
			return strings.TrimSuffix(command, bare(command)) + p.Command.ReplaceAllString(bare(command), p.Setup)
		}
	}
	return ""
}
