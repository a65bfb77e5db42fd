package detect

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// makeRule captures the targets of a rule, and is not fooled by "test := x".
var makeRule = regexp.MustCompile(`(?m)^([^\s#:=][^#:=\n]*)::?(?:[^:=]|$)`)

func makeGates(r project.Dir) []evidence.Gate {
	makefiles := r.Existing("GNUmakefile", "makefile", "Makefile") // in make's own order
	if len(makefiles) == 0 {
		return nil
	}
	var targets []string
	for _, rule := range makeRule.FindAllStringSubmatch(r.Read(makefiles[0]), -1) {
		targets = append(targets, strings.Fields(rule[1])...)
	}
	var gates []evidence.Gate
	for _, name := range []string{project.Build, project.Lint, project.Test, "check"} {
		if slices.Contains(targets, name) {
			gates = append(gates, evidence.Gate{Name: name, Command: "make " + name, Manifest: makefiles[0]})
		}
	}
	return gates
}

// missingFromMake lets a language's own commands come first: they name each test,
// while Make targets often want tools, containers or services that setup never fetched.
func missingFromMake(r project.Dir, projects project.List, gates []evidence.Gate) []evidence.Gate {
	if hasOtherCode(r, projects) { // the tests of a C library's bindings are not the library's
		gates = collect.Filter(gates, func(g evidence.Gate) bool { return g.Dir == "" })
	}
	if hasKind(gates, project.Test) {
		return nil
	}
	return collect.Filter(makeGates(r), func(g evidence.Gate) bool { return !hasKind(gates, g.Name) })
}

var otherLanguages = strings.Fields(".c .cc .cpp .cs .erl .ex .hs .lua .ml .php .rb .scala .swift .zig")

// hasOtherCode reports whether the root has code of its own in a language that is not detected.
func hasOtherCode(r project.Dir, projects project.List) bool {
	skipped := []*regexp.Regexp{project.ThirdParty, project.Examples, project.Tooling, project.Tests}
	return slices.ContainsFunc(r.Files(), func(file string) bool {
		return slices.Contains(otherLanguages, path.Ext(file)) && language.Of(file).Detect == nil &&
			!slices.ContainsFunc(skipped, func(folder *regexp.Regexp) bool { return folder.MatchString(file) }) &&
			!slices.ContainsFunc(projects, func(p *project.Project) bool { return p.Dir != "." && project.Within(file, p.Dir) })
	})
}
