package language

import (
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
)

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

func rustProjects(r project.Dir) []*project.Project {
	locked := ""
	if r.HasAny("Cargo.lock") {
		locked = " --locked"
	}
	manifest := readCargo(r)
	crateAt := func(crate project.Dir, scope string) *project.Project {
		return &project.Project{
			Dir: crate.Path, Title: "Rust", Needs: crateNeeds(crate, r), Gates: cargoGates(crate, r, scope, locked),
		}
	}
	head := crateAt(r, "--workspace")
	head.Setup = "cargo fetch" + locked
	if !strings.Contains(r.Read("Cargo.toml"), "[workspace") {
		return []*project.Project{head}
	}
	head.Workspace = r.Path

	// A crate that a member depends on by path is a member too.
	allowed := r.Members("Cargo.toml", []string{"**"}, manifest.Workspace.Exclude...)
	pending := slices.Concat(r.Members("Cargo.toml", manifest.Workspace.Members), head.Needs)
	projects := []*project.Project{head}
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
		p := crateAt(crate, "-p "+project.Quote(name))
		p.Workspace = r.Path
		projects, pending = append(projects, p), append(pending, p.Needs...)
	}
	if name := manifest.Package.Name; len(projects) > 1 && project.SafeName.MatchString(name) {
		head.Gates = cargoGates(r, r, "-p "+project.Quote(name), locked)
	} else if len(projects) > 1 {
		head.Gates = nil
	}
	return projects
}

func cargoGates(crate, home project.Dir, scope, locked string) []evidence.Gate {
	gates := []evidence.Gate{
		{Name: project.Build, Command: "cargo build " + scope + locked},
		{Name: project.Test, Command: "cargo test " + scope + " --no-fail-fast" + locked},
	}
	if slices.ContainsFunc([]project.Dir{crate, home}, func(r project.Dir) bool {
		return r.HasAny("clippy.toml", ".clippy.toml") || strings.Contains(r.Read("Cargo.toml"), "lints.clippy")
	}) {
		gates = append(gates, evidence.Gate{Name: project.Lint, Command: "cargo clippy " + scope + locked})
	}
	return gates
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
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
