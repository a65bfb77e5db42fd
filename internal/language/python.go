package language

import (
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

var python = &Language{
	Name:    "Python",
	Detect:  pythonProjects,
	Adjust:  leaveTestsToInnerProjects,
	Parsers: func() []testrun.Parser { return []testrun.Parser{new(pytest), new(unittest)} },
	Reader:  &source.Reader{Lex: lexPython, Parse: readPython, AssertStatement: pythonAssert},
	Runners: []Runner{
		runner(`(?:python3? -m )?pytest(?: (?:-[vq]+|-r\w+|--verbosity=\d|--maxfail=0|`+
			`--continue-on-collection-errors|--ignore=[\w./-]+))*)`, testFiles),
		runner(`python3? -m unittest(?: discover)?(?: -v| -[st] [\w./-]+)*)`, unittestArguments),
	},
}

func unittestArguments(tests []*source.Unit) (arguments []string) {
	for _, name := range shortNames(tests) {
		arguments = append(arguments, "-k", "*."+name)
	}
	return arguments
}

// pythonModule uses the project's .venv, or the system's Python if a configured setup made none.
const pythonModule = `PATH="$PWD/.venv/bin:$PATH" python3 -m `

var (
	mypySection = regexp.MustCompile(`(?ms)^\[(?:tool\.)?mypy\](.*?)(?:^\[|\z)`)
	mypyTargets = regexp.MustCompile(`(?m)^(files|packages|modules)\s*=`)
	pythonTest  = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test)\.py$`)
	requirement = regexp.MustCompile(`[\[ ](\w[\w.-]*)`)
)

func pythonProjects(r project.Dir) project.List {
	manifest := readPyproject(r)
	switch uv := manifest.Tool.UV; {
	case r.HasAny("uv.lock") || uv != nil && !r.HasAny("poetry.lock") &&
		(manifest.Project != nil || len(uv.Workspace.Members) > 0):
		return uvProjects(r, manifest)
	case r.HasAny("poetry.lock") || manifest.Tool.Poetry != nil:
		groups := manifest.groups("--with", "--extras")
		p, tools := lockedProject(r, r, "Python (Poetry)", groups)
		p.Setup = poetrySetup(r, installFlags(groups, tools), lacksPytest(groups, tools))
		return project.List{p}
	case r.Path != "." && r.HasAny("__init__.py") && !r.HasAny("pyproject.toml"): // a package with a module named setup
		return nil
	}
	p := &project.Project{Dir: r.Path, Title: "Python"}
	tools := addPythonGates(p, r, func(string) bool { return true })
	p.Setup = pipSetup(r, tools, len(p.Gates) > 0)
	return project.List{p}
}

func uvProjects(r project.Dir, manifest pyproject) (projects project.List) {
	dirs, all := []string{r.Path}, ""
	if uv := manifest.Tool.UV; uv != nil {
		dirs = append(dirs, r.Members("pyproject.toml", uv.Workspace.Members, uv.Workspace.Exclude...)...)
	}
	var groups []dependencyGroup
	var tools []string
	byName := map[string]string{}
	for _, dir := range dirs {
		member := readPyproject(r.At(dir))
		groups, byName[member.name()] = append(groups, member.groups("--group", "--extra")...), dir
	}
	for _, dir := range dirs {
		p, used := lockedProject(r.At(dir), r, "Python (uv)", groups)
		if len(dirs) > 1 {
			p.Workspace, all = r.Path, " --all-packages"
		}
		for _, b := range readPyproject(r.At(dir)).groups("", "") {
			for _, match := range requirement.FindAllStringSubmatch(b.requirements, -1) {
				p.Needs = append(p.Needs, byName[pythonName(match[1])])
			}
		}
		projects, tools = append(projects, p), append(tools, used...)
	}
	projects[0].Setup = uvSetup(r, all+installFlags(groups, tools), lacksPytest(groups, tools))
	return projects
}

// lockedProject runs only the linters that its manager installs: another version would find other faults.
func lockedProject(r, home project.Dir, title string, groups []dependencyGroup) (p *project.Project, tools []string) {
	p = &project.Project{Dir: r.Path, Title: title}
	tools = addPythonGates(p, home, func(tool string) bool { return groupsProvide(groups, tool) })
	var tables []dependencyTable
	manifest := readPyproject(r)
	if uv := manifest.Tool.UV; uv != nil {
		tables = append(tables, uv.Sources)
	}
	if poetry := manifest.Tool.Poetry; poetry != nil {
		tables = append(tables, poetry.Dependencies, poetry.Dev)
		for _, group := range poetry.Group {
			tables = append(tables, group.Dependencies)
		}
	}
	for _, table := range tables {
		for name := range table {
			if dir, ok := table.local(name); ok {
				p.Needs = append(p.Needs, r.Join(dir))
			}
		}
	}
	return p, tools
}

func lacksPytest(groups []dependencyGroup, tools []string) bool {
	return slices.Contains(tools, "pytest") && !groupsProvide(groups, "pytest")
}

// addPythonGates returns the tools that the gates need in the .venv, which is in home.
func addPythonGates(p *project.Project, home project.Dir, available func(tool string) bool) (tools []string) {
	r := home.At(p.Dir)
	python := strings.Replace(pythonModule, ".venv", path.Join(project.Relative(r.Path, home.Path), ".venv"), 1)
	use := func(gate, tool, arguments string) {
		if gate == project.Test || available(tool) {
			p.AddGate(gate, python+tool+arguments)
			tools = append(tools, tool)
		}
	}
	if usesRuff(r) || usesRuff(home) {
		use(project.Lint, "ruff", " check --no-fix .")
	}
	if settings, ok := mypySettings(r); ok && mypyTargets.MatchString(settings) {
		use(project.Typecheck, "mypy", "")
	} else if ok {
		use(project.Typecheck, "mypy", " .")
	}

	if r.Path != "." && !slices.ContainsFunc(r.Files(), pythonTest.MatchString) { // pytest fails when it finds none
		return tools
	}
	named := namesPytest(r) || namesPytest(home)
	tests := r.Glob("test_*.py", "test*/test_*.py", "test*/*_test.py", "test*/*/test_*.py", "*/tests/test_*.py")
	if !named {
		if discover, ok := unittestDiscovery(r, tests); ok {
			p.AddGate(project.Test, python+"unittest "+discover+" -v")
			return tools
		}
	}
	if named || len(tests) > 0 && len(tools)+len(readPyproject(r).requirements(r)) > 0 {
		use(project.Test, "pytest", " --verbosity=1 -rfE --maxfail=0 --continue-on-collection-errors")
	}
	return tools
}

func usesRuff(r project.Dir) bool {
	return strings.Contains(r.Read("pyproject.toml"), "[tool.ruff") || r.HasAny("ruff.toml", ".ruff.toml")
}

func namesPytest(r project.Dir) bool {
	return r.HasAny("pytest.ini", "conftest.py", "tests/conftest.py") ||
		strings.Contains(r.Read("pyproject.toml", "setup.py", "setup.cfg", "tox.ini")+r.Read(requirementsFiles...), "pytest")
}

// leaveTestsToInnerProjects stops pytest, which looks in every folder, from running
// the tests of projects that run their own.
func leaveTestsToInnerProjects(r project.Dir, projects project.List) {
	for _, p := range projects {
		inner := collect.Filter(projects, func(other *project.Project) bool {
			return p.Contains(other) && other.HasGate(project.Test)
		})
		i := slices.IndexFunc(p.Gates, func(g evidence.Gate) bool { return g.Name == project.Test })
		if i < 0 || len(inner) == 0 {
			continue
		}
		here := r.At(p.Dir)
		if !slices.ContainsFunc(collect.Filter(here.Files(), pythonTest.MatchString), func(file string) bool {
			return !slices.ContainsFunc(inner, func(other *project.Project) bool {
				return project.Within(here.Join(file), other.Dir)
			})
		}) {
			p.Gates = slices.Delete(p.Gates, i, i+1)
		} else if strings.Contains(p.Gates[i].Command, "-m pytest") {
			for _, other := range inner {
				p.Gates[i].Command += " --ignore=" + project.Quote(project.Relative(p.Dir, other.Dir))
			}
		}
	}
}

// mypySettings returns mypy's section from the first file that has one.
func mypySettings(r project.Dir) (string, bool) {
	for _, file := range []string{"mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"} {
		if match := mypySection.FindStringSubmatch(r.Read(file)); match != nil {
			return match[1], true
		}
	}
	return "", false
}

// unittestDiscovery is true only if unittest would find every test: it passes
// in silence over plain functions, and over folders that are not packages.
func unittestDiscovery(r project.Dir, tests []string) (arguments string, ok bool) {
	if len(tests) == 0 {
		return "", false
	}
	folder := path.Dir(tests[0])
	for _, file := range tests {
		if path.Dir(file) != folder || !strings.HasPrefix(path.Base(file), "test") ||
			!strings.Contains(r.Read(file), "TestCase") {
			return "", false
		}
	}
	reachable := folder
	for reachable != "." && r.HasAny(reachable+"/__init__.py") {
		reachable = path.Dir(reachable)
	}
	if reachable == "." {
		return "discover", true
	}
	return "discover -s " + folder, folder == "tests" || folder == "test"
}

var (
	requirementsFiles = []string{
		"requirements.txt", "requirements-dev.txt", "requirements_dev.txt", "dev-requirements.txt", "requirements/dev.txt",
		"requirements-test.txt", "requirements_test.txt", "test-requirements.txt", "requirements/test.txt",
	}
	checkingExtras = []string{"dev", "test", "tests", "testing", "lint", "typing"}
)

type pyproject struct {
	BuildSystem *struct{} `toml:"build-system"`
	Project     *struct {
		Name         string
		Dependencies []string
		Extras       map[string][]string `toml:"optional-dependencies"`
	}
	Groups map[string][]any `toml:"dependency-groups"` // a requirement, or a table that includes another group
	Tool   struct {
		UV *struct {
			Dev       []string `toml:"dev-dependencies"`
			Sources   dependencyTable
			Workspace struct{ Members, Exclude []string }
		}
		Poetry *struct {
			Name         string
			Packages     []struct{ Include string }
			Dependencies dependencyTable
			Dev          dependencyTable `toml:"dev-dependencies"`
			Group        map[string]struct{ Dependencies dependencyTable }
		}
	}
}

func readPyproject(r project.Dir) (p pyproject) {
	_ = toml.Unmarshal([]byte(r.Read("pyproject.toml")), &p) // if the file is broken, the tools say how
	return p
}

const hideFromGit = " && echo '*' >.venv/.gitignore"

// pipSetup makes a .venv with the project and the given tools.
func pipSetup(r project.Dir, tools []string, hasGates bool) string {
	if install := append(readPyproject(r).requirements(r), tools...); len(install) > 0 {
		return "python3 -m venv .venv" + hideFromGit + " && .venv/bin/python -m pip install " + strings.Join(install, " ")
	} else if hasGates {
		return "python3 -m venv --without-pip .venv" + hideFromGit
	}
	return ""
}

// requirements lists pip's arguments for the project and what it depends on.
func (p pyproject) requirements(r project.Dir) []string {
	var arguments []string
	for _, file := range r.Existing(requirementsFiles...) {
		arguments = append(arguments, "-r "+file)
	}
	hasExtra := func(name string) bool { return p.Project != nil && len(p.Project.Extras[name]) > 0 }
	if extras := collect.Filter(checkingExtras, hasExtra); len(extras) > 0 {
		return append(arguments, "-e '.["+strings.Join(extras, ",")+"]'")
	}
	if p.Project != nil || p.BuildSystem != nil || r.HasAny("setup.py") {
		return append(arguments, "-e .")
	}
	return arguments
}

// A dependencyGroup is a list of requirements, and the flag that has uv or Poetry install it.
type dependencyGroup struct{ name, flag, requirements string }

func (p pyproject) groups(groupFlag, extraFlag string) (all []dependencyGroup) {
	add := func(flag, name string, requirements any) {
		if flag == "" || project.SafeName.MatchString(name) {
			if flag != "" {
				flag = " " + flag + " " + project.Quote(name)
			}
			all = append(all, dependencyGroup{name, flag, strings.ToLower(fmt.Sprint(requirements))})
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Groups)) {
		add(groupFlag, name, p.Groups[name])
	}
	if uv := p.Tool.UV; uv != nil {
		add("", "", uv.Dev)
	}
	if poetry := p.Tool.Poetry; poetry != nil {
		add("", "", append(poetry.Dependencies.names(), poetry.Dev.names()...))
		for _, name := range slices.Sorted(maps.Keys(poetry.Group)) {
			add(groupFlag, name, poetry.Group[name].Dependencies.names())
		}
	}
	if p.Project != nil {
		add("", "", p.Project.Dependencies)
		for _, name := range slices.Sorted(maps.Keys(p.Project.Extras)) {
			add(extraFlag, name, p.Project.Extras[name])
		}
	}
	return all
}

// has is also true for a plugin, such as pytest-cov, which brings its tool along.
func (b dependencyGroup) has(tool string) bool {
	return regexp.MustCompile(`[\[ ]`+tool+`\b`).MatchString(b.requirements) &&
		(tool != "mypy" || strings.Count(b.requirements, "mypy") > strings.Count(b.requirements, "mypy-"))
}

func groupsProvide(groups []dependencyGroup, tool string) bool {
	return slices.ContainsFunc(groups, func(b dependencyGroup) bool { return b.has(tool) })
}

// installFlags picks the usual groups, and one more for each tool that those lack.
// All of them at once may conflict, or be huge.
func installFlags(groups []dependencyGroup, tools []string) string {
	chosen := collect.Filter(groups, func(b dependencyGroup) bool {
		return b.flag == "" || slices.Contains(checkingExtras, b.name)
	})
	for _, tool := range tools {
		i := slices.IndexFunc(groups, func(b dependencyGroup) bool { return b.has(tool) })
		if i >= 0 && !groupsProvide(chosen, tool) {
			chosen = append(chosen, groups[i])
		}
	}
	return strings.Join(collect.Distinct(chosen, func(b dependencyGroup) string { return b.flag }), "")
}

func uvSetup(r project.Dir, flags string, addPytest bool) string {
	setup := "uv sync --locked" + flags
	if !r.HasAny("uv.lock") {
		setup = "uv sync" + flags + " && rm -f uv.lock"
	}
	if addPytest {
		setup += " && uv pip install pytest"
	}
	return setup
}

func poetrySetup(r project.Dir, flags string, addPytest bool) string {
	const poetry = "POETRY_VIRTUALENVS_IN_PROJECT=true poetry "
	if !readPyproject(r).hasPackage(r) { // an application, which Poetry would refuse to install
		flags += " --no-root"
	}
	setup := poetry + "install --no-interaction" + flags + hideFromGit
	if !r.HasAny("poetry.lock") {
		setup += " && rm -f poetry.lock"
	}
	if addPytest {
		setup += " && " + poetry + "run pip install pytest"
	}
	return setup
}

func (p pyproject) hasPackage(r project.Dir) bool {
	module := strings.ReplaceAll(p.name(), "-", "_")
	return p.Tool.Poetry != nil && len(p.Tool.Poetry.Packages) > 0 ||
		len(r.Glob(module+".py", module+"/*", "src/"+module+".py", "src/"+module+"/*")) > 0
}

var nameSeparators = regexp.MustCompile(`[-_.]+`)

func pythonName(name string) string {
	return nameSeparators.ReplaceAllString(strings.ToLower(name), "-")
}

func (p pyproject) name() string {
	if p.Project != nil {
		return pythonName(p.Project.Name)
	} else if p.Tool.Poetry != nil {
		return pythonName(p.Tool.Poetry.Name)
	}
	return ""
}
