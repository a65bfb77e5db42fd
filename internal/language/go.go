package language

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/text/collect"
)

var golang = &Language{
	Name:      "Go",
	Detect:    goProjects,
	Parsers:   func() []testrun.Parser { return []testrun.Parser{new(goTest)} },
	ListTests: goListTests,
	Decoder:   newGoEvents,
	Unwrap:    goEventText,
	RanTests:  goRanTests,
	Reader:    &source.Reader{Lex: lexGo, Parse: readGo, Asserts: goAsserts},
	Runners: []Runner{runner(
		`go test`+goFlags+`) \./\.\.\.(?: -v)?(?: -cover\S*)*`, goArguments,
	)},
}

// goFlags choose no tests.
const goFlags = `(?: --?(?:json|v|race|short|cover|failfast|` +
	`(?:vet|count|timeout|tags|shuffle|p|parallel|cover(?:profile|mode|pkg))[= ][\w,./]+))*`

var (
	goTestCommand = regexp.MustCompile(`\bgo test\b`)
	goLists       = regexp.MustCompile(` --?(v|json|bench\S*)( |$)|[|>]|GOFLAGS`)
	runsAScript   = regexp.MustCompile(`^(make|just|task|\./\S+)( |$)`)
)

func goListTests(dir project.Dir, command string) string {
	switch {
	case goLists.MatchString(command):
	case goTestCommand.MatchString(command):
		return goTestCommand.ReplaceAllString(command, "go test -json")
	case runsAScript.MatchString(command) && dir.HasAny("go.mod", "go.work"):
		return `GOFLAGS="$GOFLAGS -test.v" ` + command
	}
	return command
}

func goArguments(tests []*source.Unit) []string {
	packages := collect.Distinct(tests, func(u *source.Unit) string { return "./" + path.Dir(u.Path) })
	if slices.ContainsFunc(tests, func(u *source.Unit) bool { return u.Name != u.ShortName }) {
		return packages // a suite's methods run under a name that is not theirs
	}
	return append([]string{"-run", "^(" + strings.Join(shortNames(tests), "|") + ")$"}, packages...)
}

// maxImportReads is the most source files that are read to learn what a workspace's modules import.
const maxImportReads = 200

func goProjects(r project.Dir) project.List {
	vendored := r.HasAny("vendor/modules.txt")
	work, err := modfile.ParseWork("go.work", []byte(r.Read("go.work")), nil)
	if err != nil || len(work.Use) == 0 {
		if !r.HasAny("go.mod") {
			return nil
		}
		return project.List{goModule(r, vendored)}
	}
	projects := project.List{{Dir: r.Path, Title: "Go", Workspace: r.Path}}
	for _, use := range work.Use {
		member := r.At(r.Join(use.Path))
		if !member.HasAny("go.mod") || !project.SafeName.MatchString(member.Path) {
			continue
		}
		p := goModule(member, vendored)
		if p.Workspace = r.Path; p.Dir == r.Path {
			projects[0] = p
		} else {
			projects = append(projects, p)
		}
	}
	linkGoModules(r, projects)
	return projects
}

func goModule(r project.Dir, vendored bool) *project.Project {
	p := &project.Project{Dir: r.Path, Title: "Go"}
	// What can be read is used. If the file is broken, the tools say how.
	if module, err := modfile.Parse("go.mod", []byte(r.Read("go.mod")), nil); err == nil {
		for _, replace := range module.Replace {
			required := slices.ContainsFunc(module.Require, func(q *modfile.Require) bool {
				return q.Mod.Path == replace.Old.Path
			})
			if required && modfile.IsDirectoryPath(replace.New.Path) {
				p.Needs = append(p.Needs, r.Join(replace.New.Path))
			}
		}
	}
	// A module that only pins tools, or only holds other modules, has no package to vet.
	if (r.Path != "." || len(r.Members("go.mod", []string{"**"})) > 0) && !hasGoPackages(r) {
		return p
	}
	if !vendored {
		p.Setup = "go mod download"
	}
	p.AddGate(project.Build, "go build -o /dev/null ./...")
	p.AddGate(project.Lint, "go vet ./...")
	// Its own vet would analyse every dependency again.
	p.AddGate(project.Test, "go test -json -vet=off ./...")
	return p
}

func hasGoPackages(r project.Dir) bool {
	const fewFiles = 3
	files := goSources(r)
	return len(files) > fewFiles || slices.ContainsFunc(files, func(file string) bool {
		return !strings.Contains(r.Read(file), "//go:build ") || strings.Contains(r.Read(file), "\nfunc ")
	})
}

// goSources lists a module's files, without those of the modules inside it.
func goSources(r project.Dir) []string {
	return collect.Filter(r.Files(), func(file string) bool {
		if path.Ext(file) != ".go" {
			return false
		}
		for dir := path.Dir(file); dir != "."; dir = path.Dir(dir) {
			if r.HasAny(dir + "/go.mod") {
				return false
			}
		}
		return true
	})
}

// linkGoModules finds which modules of a workspace use which. They may import one
// another with no require line, so a small workspace's source is read too, and
// in a large one that has no such line at all, each is taken to use every other.
func linkGoModules(r project.Dir, modules project.List) {
	sources, total, declared := map[*project.Project][]string{}, 0, false
	for _, p := range modules {
		sources[p] = goSources(r.At(p.Dir))
		total += len(sources[p])
	}
	for _, p := range modules {
		text := r.At(p.Dir).Read("go.mod")
		if total <= maxImportReads {
			text += r.At(p.Dir).Read(sources[p]...)
		}
		for _, dir := range goModulesNamed(r, text, modules) {
			if dir != p.Dir {
				p.Needs, declared = append(p.Needs, dir), true
			}
		}
	}
	if !declared && total > maxImportReads {
		for _, p := range modules {
			for _, other := range modules {
				p.Needs = append(p.Needs, other.Dir)
			}
		}
	}
}

// goModulesNamed lists the folders of the modules whose paths, or whose packages' paths, are in a text.
func goModulesNamed(r project.Dir, text string, modules project.List) (dirs []string) {
	byPath := map[string]string{}
	for _, p := range modules {
		byPath[modfile.ModulePath([]byte(r.At(p.Dir).Read("go.mod")))] = p.Dir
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
