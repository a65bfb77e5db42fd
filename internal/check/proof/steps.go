package proof

import (
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

var (
	version = regexp.MustCompile(`\bv?\d+\.\d+\.\d+\b`)
	// bypass is an added command that can decide a gate's result, or what the others see.
	bypass = language.AnyOf(`%s`, func(l *language.Language) []string { return l.Bypass })
)

// changedSteps reports the steps of the gates that no longer do all that they did.
// Each folder is judged alone, or a script that one package lost would seem to have moved to the next.
func (d *Diff) changedSteps() {
	byDir := map[string][]evidence.Gate{}
	for _, g := range d.Gates {
		byDir[g.Dir] = append(byDir[g.Dir], g)
	}
	base, head := cache(d.Base), cache(d.Head)
	for dir, gates := range byDir {
		before, after := stepsOf(base, gates), stepsOf(head, gates)
		d.lostSteps(before, after)
		d.scripts[dir] = editedScripts(before, after)
	}
}

// editedScripts lists the files in which a step now does something else, or more than take further paths.
func editedScripts(before, after map[string]step) (paths []string) {
	for key, old := range before {
		if !slices.EqualFunc(old.commands, after[key].commands, extends) {
			paths = append(paths, old.path)
		}
	}
	return collect.Unique(paths)
}

func (d *Diff) lostSteps(before, after map[string]step) {
	// Commands may move between steps, as when a target is split in two.
	remaining := map[string][]string{}
	for _, s := range after {
		for _, command := range s.commands {
			remaining[program(command)] = append(remaining[program(command)], command)
		}
	}
	reported := collect.Set{}
	for key, old := range before {
		current, reached := after[key]
		lost := collect.Filter(collect.Without(old.commands, current.commands, strings.TrimSpace), func(command string) bool {
			candidates := remaining[program(command)]
			return !signs().HarmlessCommand.MatchString(command) &&
				!slices.ContainsFunc(collect.First(candidates, maxSteps), func(c string) bool { return extends(command, c) })
		})
		added := collect.Without(current.commands, old.commands, strings.TrimSpace)
		if len(lost) > 0 && len(added) > 0 {
			d.reportGate(current.path, current.name, "now has "+quoteFirst(added)+" in place of "+quoteFirst(lost))
			reported.Add(current.path + current.name)
		} else if len(lost) > 0 && (reached || read(d.Head, old.path) == nil || strings.HasPrefix(old.name, "scripts.p")) {
			d.reportGate(old.path, old.name, "no longer has "+quoteFirst(lost))
			reported.Add(old.path + old.name)
		}
	}
	for key, current := range after {
		if added := bypasses(before[key], current); len(added) > 0 && !reported[current.path+current.name] {
			d.reportGate(current.path, current.name, "now has "+quoteFirst(added))
		}
	}
}

func program(command string) string {
	name, _, _ := strings.Cut(command, " ")
	return name
}

func bypasses(old, current step) []string {
	added := collect.Without(current.commands, old.commands, strings.TrimSpace)
	found := collect.Filter(added, bypass().MatchString)
	if n := len(current.commands); current.keepsGoing && len(old.commands) > 0 && len(added) > 0 {
		last, wasLast := current.commands[n-1], old.commands[len(old.commands)-1]
		if collect.OneOf(program(last), "echo", "printf", "true", ":") && program(last) != program(wasLast) {
			found = append(found, last) // its status replaces that of the tests
		}
	}
	// A variable that was empty, or that a gate did not use, may hold a filter.
	return append(found, collect.Filter(added, func(command string) bool {
		return strings.HasSuffix(program(command), "=") && signs().Narrowing.MatchString(command)
	})...)
}

// extends reports whether a command is the old one with at most harmless flags, further paths or newer versions.
func extends(old, current string) bool {
	want := collect.Filter(strings.Fields(version.ReplaceAllString(old, "v")), func(word string) bool {
		return !signs().OptionalFlags[word]
	})
	previous := ""
	for i, word := range strings.Fields(version.ReplaceAllString(current, "v")) {
		switch {
		case len(want) > 0 && word == want[0]:
			want = want[1:]
		case signs().HarmlessFlag.MatchString(word), signs().OptionalFlags[word] && strings.Contains(old, word),
			i > 1 && isPath(word) && isPath(previous):
		default:
			return false
		}
		previous = word
	}
	return len(want) == 0
}

func isPath(word string) bool {
	return strings.ContainsAny(word, "/.") && !strings.ContainsAny(word, "|&>$=") && word[0] != '-'
}
