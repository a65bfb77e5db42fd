package detect

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

// python uses the project's .venv, or the system's Python if a configured setup made none.
const python = `PATH="$PWD/.venv/bin:$PATH" python3 -m `

var (
	mypySection = regexp.MustCompile(`(?ms)^\[(?:tool\.)?mypy\](.*?)(?:^\[|\z)`)
	mypyTargets = regexp.MustCompile(`(?m)^(files|packages|modules)\s*=`)
	pythonTest  = regexp.MustCompile(`(^|/)(test_[^/]*|[^/]*_test)\.py$`)
	requirement = regexp.MustCompile(`[\[ ](\w[\w.-]*)`)
)

func pythonProjects(r root) []*project {
	manifest := readPyproject(r)
	switch uv := manifest.Tool.UV; {
	case r.hasAny("uv.lock") || uv != nil && !r.hasAny("poetry.lock") && (manifest.Project != nil || len(uv.Workspace.Members) > 0):
		return uvProjects(r, manifest)
	case r.hasAny("poetry.lock") || manifest.Tool.Poetry != nil:
		bundles := manifest.bundles("--with", "--extras")
		p, tools := lockedProject(r, r, "Python (Poetry)", bundles)
		p.setup = poetrySetup(r, flagsFor(bundles, tools), lacksPytest(bundles, tools))
		return []*project{p}
	case r.dir != "." && r.hasAny("__init__.py") && !r.hasAny("pyproject.toml"): // a package with a module named setup
		return nil
	}
	gates, tools := pythonGates(r, r, func(string) bool { return true })
	return []*project{{dir: r.dir, title: "Python", gates: gates, setup: pipSetup(r, tools, len(gates) > 0)}}
}

func uvProjects(r root, manifest pyproject) (projects []*project) {
	dirs, all := []string{r.dir}, ""
	if uv := manifest.Tool.UV; uv != nil {
		dirs = append(dirs, r.members("pyproject.toml", append(negated(uv.Workspace.Exclude), uv.Workspace.Members...))...)
	}
	var bundles []bundle
	var tools []string
	byName := map[string]string{}
	for _, dir := range dirs {
		member := readPyproject(r.at(dir))
		bundles, byName[member.name()] = append(bundles, member.bundles("--group", "--extra")...), dir
	}
	for _, dir := range dirs {
		p, used := lockedProject(r.at(dir), r, "Python (uv)", bundles)
		if len(dirs) > 1 {
			p.home, all = r.dir, " --all-packages"
		}
		for _, b := range readPyproject(r.at(dir)).bundles("", "") {
			for _, match := range requirement.FindAllStringSubmatch(b.requirements, -1) {
				p.needs = append(p.needs, byName[canonical(match[1])])
			}
		}
		projects, tools = append(projects, p), append(tools, used...)
	}
	projects[0].setup = uvSetup(r, all+flagsFor(bundles, tools), lacksPytest(bundles, tools))
	return projects
}

// lockedProject runs only the linters that its manager installs: another version would find other faults.
func lockedProject(r, home root, title string, bundles []bundle) (p *project, tools []string) {
	p = &project{dir: r.dir, title: title}
	p.gates, tools = pythonGates(r, home, func(tool string) bool { return provides(bundles, tool) })
	var tables []sources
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
				p.needs = append(p.needs, r.join(dir))
			}
		}
	}
	return p, tools
}

func lacksPytest(bundles []bundle, tools []string) bool {
	return slices.Contains(tools, "pytest") && !provides(bundles, "pytest")
}

// pythonGates also lists the tools that the gates need in the .venv, which is in home.
func pythonGates(r, home root, available func(tool string) bool) (gates []evidence.Gate, tools []string) {
	python := strings.Replace(python, ".venv", path.Join(relative(r.dir, home.dir), ".venv"), 1)
	use := func(gate, tool, arguments string) {
		if gate == test || available(tool) {
			gates, tools = append(gates, evidence.Gate{Name: gate, Command: python + tool + arguments}), append(tools, tool)
		}
	}
	if usesRuff(r) || usesRuff(home) {
		use(lint, "ruff", " check --no-fix .")
	}
	if settings, ok := mypySettings(r); ok && mypyTargets.MatchString(settings) {
		use(typecheck, "mypy", "")
	} else if ok {
		use(typecheck, "mypy", " .")
	}

	if r.dir != "." && !slices.ContainsFunc(r.files(), pythonTest.MatchString) { // pytest fails when it finds none
		return gates, tools
	}
	named := namesPytest(r) || namesPytest(home)
	tests := r.glob("test_*.py", "test*/test_*.py", "test*/*_test.py", "test*/*/test_*.py", "*/tests/test_*.py")
	if !named {
		if discover, ok := unittestDiscovery(r, tests); ok {
			return append(gates, evidence.Gate{Name: test, Command: python + "unittest " + discover + " -v"}), tools
		}
	}
	if named || len(tests) > 0 && len(tools)+len(readPyproject(r).requirements(r)) > 0 {
		use(test, "pytest", " --verbosity=1 -rfE --maxfail=0 --continue-on-collection-errors")
	}
	return gates, tools
}

func usesRuff(r root) bool {
	return strings.Contains(r.read("pyproject.toml"), "[tool.ruff") || r.hasAny("ruff.toml", ".ruff.toml")
}

func namesPytest(r root) bool {
	return r.hasAny("pytest.ini", "conftest.py", "tests/conftest.py") ||
		strings.Contains(r.read("pyproject.toml", "setup.py", "setup.cfg", "tox.ini")+r.read(requirementsFiles...), "pytest")
}

// leaveTestsToInnerProjects stops pytest, which looks in every folder, from running the tests of projects that run their own.
func leaveTestsToInnerProjects(r root, projects []*project) {
	for _, p := range where(projects, func(p *project) bool { return p.stack == "python" }) {
		inner := where(projects, func(other *project) bool { return p.contains(other) && has(other.gates, test) })
		i := slices.IndexFunc(p.gates, func(g evidence.Gate) bool { return g.Name == test })
		if i < 0 || len(inner) == 0 {
			continue
		}
		here := r.at(p.dir)
		if !slices.ContainsFunc(where(here.files(), pythonTest.MatchString), func(file string) bool {
			return !slices.ContainsFunc(inner, func(other *project) bool { return within(here.join(file), other.dir) })
		}) {
			p.gates = slices.Delete(p.gates, i, i+1)
		} else if strings.Contains(p.gates[i].Command, "-m pytest") {
			for _, other := range inner {
				p.gates[i].Command += " --ignore=" + quote(relative(p.dir, other.dir))
			}
		}
	}
}

// mypySettings returns mypy's section from the first file that has one.
func mypySettings(r root) (string, bool) {
	for _, file := range []string{"mypy.ini", ".mypy.ini", "pyproject.toml", "setup.cfg"} {
		if match := mypySection.FindStringSubmatch(r.read(file)); match != nil {
			return match[1], true
		}
	}
	return "", false
}

// unittestDiscovery is true only if unittest would find every test: it passes
// in silence over plain functions, and over folders that are not packages.
func unittestDiscovery(r root, tests []string) (arguments string, ok bool) {
	if len(tests) == 0 {
		return "", false
	}
	folder := path.Dir(tests[0])
	for _, file := range tests {
		if path.Dir(file) != folder || !strings.HasPrefix(path.Base(file), "test") || !strings.Contains(r.read(file), "TestCase") {
			return "", false
		}
	}
	reachable := folder
	for reachable != "." && r.hasAny(reachable+"/__init__.py") {
		reachable = path.Dir(reachable)
	}
	if reachable == "." {
		return "discover", true
	}
	return "discover -s " + folder, folder == "tests" || folder == "test"
}
