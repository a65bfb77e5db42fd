package detect

import (
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"colony.example/colony/internal/run/evidence"
)

// sources maps the names of dependencies to a version, or to a table that may say where each is.
type sources map[string]any

// local returns a dependency's path, if it has one.
func (s sources) local(name string) (dir string, ok bool) {
	table, _ := s[name].(map[string]any)
	dir, ok = table["path"].(string)
	return dir, ok
}

func (s sources) names() []string { return slices.Sorted(maps.Keys(s)) }

type cargoDependencies struct {
	Normal sources `toml:"dependencies"`
	Dev    sources `toml:"dev-dependencies"`
	Build  sources `toml:"build-dependencies"`
}

type cargoManifest struct {
	cargoDependencies
	Package   struct{ Name string }
	Target    map[string]cargoDependencies
	Patch     map[string]sources
	Workspace struct {
		Members, Exclude []string
		Dependencies     sources
	}
}

func readCargo(r root) (manifest cargoManifest) {
	_ = toml.Unmarshal([]byte(r.read("Cargo.toml")), &manifest) // if the file is broken, Cargo says how
	return manifest
}

func rustProjects(r root) []*project {
	locked := ""
	if r.hasAny("Cargo.lock") {
		locked = " --locked"
	}
	manifest := readCargo(r)
	head := &project{dir: r.dir, title: "Rust", setup: "cargo fetch" + locked, needs: crateNeeds(r, r), gates: cargoGates(r, r, "--workspace", locked)}
	if !strings.Contains(r.read("Cargo.toml"), "[workspace") {
		return []*project{head}
	}
	head.home = r.dir

	// A crate that a member depends on by path is a member too.
	allowed := r.members("Cargo.toml", append(negated(manifest.Workspace.Exclude), "**"))
	pending := slices.Concat(r.members("Cargo.toml", manifest.Workspace.Members), head.needs)
	projects := []*project{head}
	for ; len(pending) > 0; pending = pending[1:] {
		crate := r.at(pending[0])
		if !slices.Contains(allowed, crate.dir) || slices.ContainsFunc(projects, func(p *project) bool { return p.dir == crate.dir }) {
			continue
		}
		name := readCargo(crate).Package.Name
		if len(projects) == maxProjects || !usable.MatchString(name) { // Cargo can check them all as one
			return projects[:1]
		}
		p := &project{dir: crate.dir, title: "Rust", home: r.dir, needs: crateNeeds(crate, r), gates: cargoGates(crate, r, "-p "+quote(name), locked)}
		projects, pending = append(projects, p), append(pending, p.needs...)
	}
	if name := manifest.Package.Name; len(projects) > 1 && usable.MatchString(name) {
		head.gates = cargoGates(r, r, "-p "+quote(name), locked)
	} else if len(projects) > 1 {
		head.gates = nil
	}
	return projects
}

func cargoGates(crate, home root, scope, locked string) []evidence.Gate {
	gates := []evidence.Gate{
		{Name: build, Command: "cargo build " + scope + locked},
		{Name: test, Command: "cargo test " + scope + " --no-fail-fast" + locked},
	}
	if slices.ContainsFunc([]root{crate, home}, func(r root) bool {
		return r.hasAny("clippy.toml", ".clippy.toml") || strings.Contains(r.read("Cargo.toml"), "lints.clippy")
	}) {
		gates = append(gates, evidence.Gate{Name: lint, Command: "cargo clippy " + scope + locked})
	}
	return gates
}

func crateNeeds(crate, home root) (dirs []string) {
	manifest, common := readCargo(crate), readCargo(home)
	inherited := append(slices.Collect(maps.Values(common.Patch)), common.Workspace.Dependencies)
	for _, group := range append(slices.Collect(maps.Values(manifest.Target)), manifest.cargoDependencies) {
		for _, dependencies := range []sources{group.Normal, group.Dev, group.Build} {
			for name := range dependencies {
				if dir, ok := dependencies.local(name); ok {
					dirs = append(dirs, crate.join(dir))
				}
				for _, table := range inherited {
					if dir, ok := table.local(name); ok {
						dirs = append(dirs, home.join(dir))
					}
				}
			}
		}
	}
	slices.Sort(dirs)
	return slices.Compact(dirs)
}
