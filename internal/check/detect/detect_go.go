package detect

import (
	"path"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"colony.example/colony/internal/run/evidence"
)

// maxImportReads is the most source files that are read to learn what a workspace's modules import.
const maxImportReads = 200

func goProjects(r root) []*project {
	work, err := modfile.ParseWork("go.work", []byte(r.read("go.work")), nil)
	if err != nil || len(work.Use) == 0 {
		if !r.hasAny("go.mod") {
			return nil
		}
		return []*project{goModule(r, r.hasAny("vendor/modules.txt"))}
	}
	projects := []*project{{dir: r.dir, title: "Go", home: r.dir}}
	for _, use := range work.Use {
		member := r.at(r.join(use.Path))
		if !member.hasAny("go.mod") || !usable.MatchString(member.dir) {
			continue
		}
		p := goModule(member, r.hasAny("vendor/modules.txt"))
		if p.home = r.dir; p.dir == r.dir {
			projects[0] = p
		} else {
			projects = append(projects, p)
		}
	}
	linkModules(r, projects)
	return projects
}

func goModule(r root, vendored bool) *project {
	p := &project{dir: r.dir, title: "Go"}
	// What can be read is used. If the file is broken, the tools say how.
	if module, err := modfile.Parse("go.mod", []byte(r.read("go.mod")), nil); err == nil {
		for _, replace := range module.Replace {
			required := slices.ContainsFunc(module.Require, func(q *modfile.Require) bool { return q.Mod.Path == replace.Old.Path })
			if required && modfile.IsDirectoryPath(replace.New.Path) {
				p.needs = append(p.needs, r.join(replace.New.Path))
			}
		}
	}
	// A module that only pins tools, or only holds other modules, has no package to vet.
	if (r.dir != "." || len(r.members("go.mod", []string{"**"})) > 0) && !hasPackages(r) {
		return p
	}
	// This compiles and vets every package and test into the cache, and runs none. Code
	// that does not compile is for the gates to report.
	p.setup = "{ go list -e -export -test -deps ./... >/dev/null 2>&1 && go vet ./... >/dev/null 2>&1 || true; }"
	if !vendored {
		p.setup = "go mod download && " + p.setup
	}
	p.gates = []evidence.Gate{
		{Name: build, Command: "go build -o /dev/null ./..."},
		{Name: lint, Command: "go vet ./..."},
		{Name: test, Command: "go test -json -vet=off ./..."}, // its own vet would analyse every dependency again, which setup cannot cache
	}
	return p
}

func hasPackages(r root) bool {
	const fewFiles = 3
	files := goSources(r)
	return len(files) > fewFiles || slices.ContainsFunc(files, func(file string) bool {
		return !strings.Contains(r.read(file), "//go:build ") || strings.Contains(r.read(file), "\nfunc ")
	})
}

// goSources lists a module's files, without those of the modules inside it.
func goSources(r root) []string {
	return where(r.files(), func(file string) bool {
		if path.Ext(file) != ".go" {
			return false
		}
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			if r.hasAny(dir + "/go.mod") {
				return false
			}
		}
		return true
	})
}

// linkModules finds which modules of a workspace use which. They may import one
// another with no require line, so a small workspace's source is read too, and
// in a large one that has no such line at all, each is taken to use every other.
func linkModules(r root, modules []*project) {
	sources, total, declared := map[*project][]string{}, 0, false
	for _, p := range modules {
		sources[p] = goSources(r.at(p.dir))
		total += len(sources[p])
	}
	for _, p := range modules {
		text := r.at(p.dir).read("go.mod")
		if total <= maxImportReads {
			text += r.at(p.dir).read(sources[p]...)
		}
		for _, dir := range modulesNamed(r, text, modules) {
			if dir != p.dir {
				p.needs, declared = append(p.needs, dir), true
			}
		}
	}
	if !declared && total > maxImportReads {
		for _, p := range modules {
			for _, other := range modules {
				p.needs = append(p.needs, other.dir)
			}
		}
	}
}

// modulesNamed lists the folders of the modules whose paths, or whose packages' paths, are in a text.
func modulesNamed(r root, text string, modules []*project) (dirs []string) {
	byPath := map[string]string{}
	for _, p := range modules {
		byPath[modfile.ModulePath([]byte(r.at(p.dir).read("go.mod")))] = p.dir
	}
	for word := range strings.FieldsSeq(text) {
		name := strings.Trim(word, `"();`)
		for len(name) > 1 && byPath[name] == "" {
			name = path.Dir(name)
		}
		if dir := byPath[name]; name != "" && dir != "" && !slices.Contains(dirs, dir) {
			dirs = append(dirs, dir)
		}
	}
	return dirs
}
