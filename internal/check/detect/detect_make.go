package detect

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

// makeRule captures the targets of a rule, and is not fooled by "test := x".
var makeRule = regexp.MustCompile(`(?m)^([^\s#:=][^#:=\n]*)::?(?:[^:=]|$)`)

func makeGates(r root) []evidence.Gate {
	makefiles := r.existing("GNUmakefile", "makefile", "Makefile") // in make's own order
	if len(makefiles) == 0 {
		return nil
	}
	var targets []string
	for _, rule := range makeRule.FindAllStringSubmatch(r.read(makefiles[0]), -1) {
		targets = append(targets, strings.Fields(rule[1])...)
	}
	var gates []evidence.Gate
	for _, name := range []string{build, lint, test, "check"} {
		if slices.Contains(targets, name) {
			gates = append(gates, evidence.Gate{Name: name, Command: "make " + name})
		}
	}
	return gates
}

// missingFromMake lets a language's own commands come first: they name each test,
// while Make targets often want tools, containers or services that setup never fetched.
func missingFromMake(r root, projects []*project, gates []evidence.Gate) []evidence.Gate {
	if hasOtherCode(r, projects) { // the tests of a C library's bindings are not the library's
		gates = where(gates, func(g evidence.Gate) bool { return g.Dir == "" })
	}
	if hasKind(gates, test) {
		return nil
	}
	return where(makeGates(r), func(g evidence.Gate) bool { return !hasKind(gates, g.Name) })
}

var otherLanguages = strings.Fields(".c .cc .cpp .cs .erl .ex .hs .lua .ml .php .rb .scala .swift .zig")

// hasOtherCode reports whether the root has code of its own in a language that is not detected.
func hasOtherCode(r root, projects []*project) bool {
	return slices.ContainsFunc(r.files(), func(file string) bool {
		return slices.Contains(otherLanguages, path.Ext(file)) && !foreign.MatchString(file) && !showcase.MatchString(file) &&
			!helper.MatchString(file) && !amongTests.MatchString(file) &&
			!slices.ContainsFunc(projects, func(p *project) bool { return p.dir != "." && within(file, p.dir) })
	})
}
