package language

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// pythonModule uses the project's .venv, or the system's Python if a configured setup made none.
const pythonModule = `PATH="$PWD/.venv/bin:$PATH" python3 -m `

var (
	mypySection = regexp.MustCompile(`(?ms)^\[(?:tool\.)?mypy\](.*?)(?:^\[|\z)`)
	mypyTargets = regexp.MustCompile(`(?m)^(files|packages|modules)\s*=`)
	pythonTest  = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test)\.py$`)
	requirement = regexp.MustCompile(`[\[ ](\w[\w.-]*)`)
)

func pythonProjects(r project.Dir) []*project.Project {
	manifest := readPyproject(r)
	switch uv := manifest.Tool.UV; {
	case r.HasAny("uv.lock") || uv != nil && !r.HasAny("poetry.lock") &&
		(manifest.Project != nil || len(uv.Workspace.Members) > 0):
		return uvProjects(r, manifest)
	case r.HasAny("poetry.lock") || manifest.Tool.Poetry != nil:
		groups := manifest.groups("--with", "--extras")
		p, tools := lockedProject(r, r, "Python (Poetry)", groups)
		p.Setup = poetrySetup(r, installFlags(groups, tools), lacksPytest(groups, tools))
		return []*project.Project{p}
	case r.Path != "." && r.HasAny("__init__.py") && !r.HasAny("pyproject.toml"): // a package with a module named setup
		return nil
	}
	gates, tools := pythonGates(r, r, func(string) bool { return true })
	return []*project.Project{{Dir: r.Path, Title: "Python", Gates: gates, Setup: pipSetup(r, tools, len(gates) > 0)}}
}

func uvProjects(r project.Dir, manifest pyproject) (projects []*project.Project) {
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
	p.Gates, tools = pythonGates(r, home, func(tool string) bool { return groupsProvide(groups, tool) })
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

// pythonGates also lists the tools that the gates need in the .venv, which is in home.
func pythonGates(r, home project.Dir, available func(tool string) bool) (gates []evidence.Gate, tools []string) {
	python := strings.Replace(pythonModule, ".venv", path.Join(project.Relative(r.Path, home.Path), ".venv"), 1)
	use := func(gate, tool, arguments string) {
		if gate == project.Test || available(tool) {
			gates, tools = append(gates, evidence.Gate{Name: gate, Command: python + tool + arguments}), append(tools, tool)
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
		return gates, tools
	}
	named := namesPytest(r) || namesPytest(home)
	tests := r.Glob("test_*.py", "test*/test_*.py", "test*/*_test.py", "test*/*/test_*.py", "*/tests/test_*.py")
	if !named {
		if discover, ok := unittestDiscovery(r, tests); ok {
			return append(gates, evidence.Gate{Name: project.Test, Command: python + "unittest " + discover + " -v"}), tools
		}
	}
	if named || len(tests) > 0 && len(tools)+len(readPyproject(r).requirements(r)) > 0 {
		use(project.Test, "pytest", " --verbosity=1 -rfE --maxfail=0 --continue-on-collection-errors")
	}
	return gates, tools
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
func leaveTestsToInnerProjects(r project.Dir, projects []*project.Project) {
	for _, p := range projects {
		inner := collect.Filter(projects, func(other *project.Project) bool {
			return p.Contains(other) && project.HasGate(other.Gates, project.Test)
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
