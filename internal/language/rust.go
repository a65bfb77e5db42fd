package language

import (
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/text/collect"
)

var rust = &Language{
	Name:    "Rust",
	Detect:  rustProjects,
	Parsers: func() []testrun.Parser { return []testrun.Parser{new(cargo)} },
	Reader:  &source.Reader{Lex: rustSyntax.Lex, Parse: readRust},
	Splice:  spliceRustTests,
	Runners: []Runner{runner(
		`cargo test(?: -p [\w-]+| --(?:workspace|all|no-fail-fast|locked|offline|all-features))*)`,
		func(tests []*source.Unit) []string { return append([]string{"--"}, shortNames(tests)...) },
	)},
}

// dependencyTable maps the names of dependencies to a version, or to a table that may say where each is.
type dependencyTable map[string]any

// local returns a dependency's path, if it has one.
func (s dependencyTable) local(name string) (dir string, ok bool) {
	table, _ := s[name].(map[string]any)
	dir, ok = table["path"].(string)
	return dir, ok
}

func (s dependencyTable) names() []string { return slices.Sorted(maps.Keys(s)) }

type cargoDependencies struct {
	Normal dependencyTable `toml:"dependencies"`
	Dev    dependencyTable `toml:"dev-dependencies"`
	Build  dependencyTable `toml:"build-dependencies"`
}

type cargoManifest struct {
	cargoDependencies
	Package   struct{ Name string }
	Target    map[string]cargoDependencies
	Patch     map[string]dependencyTable
	Workspace struct {
		Members, Exclude []string
		Dependencies     dependencyTable
	}
}

func readCargo(r project.Dir) (manifest cargoManifest) {
	_ = toml.Unmarshal([]byte(r.Read("Cargo.toml")), &manifest) // if the file is broken, Cargo says how
	return manifest
}

func rustProjects(r project.Dir) project.List {
	locked := ""
	if r.HasAny("Cargo.lock") {
		locked = " --locked"
	}
	manifest := readCargo(r)
	head := cargoProject(r, r, "--workspace", locked)
	head.Setup = "cargo fetch" + locked
	if !strings.Contains(r.Read("Cargo.toml"), "[workspace") {
		return project.List{head}
	}
	head.Workspace = r.Path

	// A crate that a member depends on by path is a member too.
	allowed := r.Members("Cargo.toml", []string{"**"}, manifest.Workspace.Exclude...)
	pending := slices.Concat(r.Members("Cargo.toml", manifest.Workspace.Members), head.Needs)
	projects := project.List{head}
	for ; len(pending) > 0; pending = pending[1:] {
		crate := r.At(pending[0])
		known := slices.ContainsFunc(projects, func(p *project.Project) bool { return p.Dir == crate.Path })
		if known || !slices.Contains(allowed, crate.Path) {
			continue
		}
		name := readCargo(crate).Package.Name
		if len(projects) == project.Limit || !project.SafeName.MatchString(name) { // Cargo can check them all as one
			return projects[:1]
		}
		p := cargoProject(crate, r, "-p "+project.Quote(name), locked)
		p.Workspace = r.Path
		projects, pending = append(projects, p), append(pending, p.Needs...)
	}
	if name := manifest.Package.Name; len(projects) > 1 && project.SafeName.MatchString(name) {
		head.Gates = cargoProject(r, r, "-p "+project.Quote(name), locked).Gates
	} else if len(projects) > 1 {
		head.Gates = nil
	}
	return projects
}

func cargoProject(crate, home project.Dir, scope, locked string) *project.Project {
	p := &project.Project{Dir: crate.Path, Title: "Rust", Needs: crateNeeds(crate, home)}
	p.AddGate(project.Build, "cargo build "+scope+locked)
	p.AddGate(project.Test, "cargo test "+scope+" --no-fail-fast"+locked)
	if usesClippy(crate) || usesClippy(home) {
		p.AddGate(project.Lint, "cargo clippy "+scope+locked)
	}
	return p
}

func usesClippy(r project.Dir) bool {
	return r.HasAny("clippy.toml", ".clippy.toml") || strings.Contains(r.Read("Cargo.toml"), "lints.clippy")
}

func crateNeeds(crate, home project.Dir) (dirs []string) {
	manifest, common := readCargo(crate), readCargo(home)
	inherited := append(slices.Collect(maps.Values(common.Patch)), common.Workspace.Dependencies)
	for _, group := range append(slices.Collect(maps.Values(manifest.Target)), manifest.cargoDependencies) {
		for _, dependencies := range []dependencyTable{group.Normal, group.Dev, group.Build} {
			for name := range dependencies {
				if dir, ok := dependencies.local(name); ok {
					dirs = append(dirs, crate.Join(dir))
				}
				for _, table := range inherited {
					if dir, ok := table.local(name); ok {
						dirs = append(dirs, home.Join(dir))
					}
				}
			}
		}
	}
	return collect.Unique(dirs)
}
