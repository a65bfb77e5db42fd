package language

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/text/collect"
)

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
			flag = strings.TrimRight(" "+flag+" "+project.Quote(name), " ")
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
	var flags []string
	for _, b := range chosen {
		flags = append(flags, b.flag)
	}
	slices.Sort(flags)
	return strings.Join(slices.Compact(flags), "")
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
