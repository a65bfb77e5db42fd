package language

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

type packageJSON struct {
	Name, PackageManager string
	Scripts              map[string]string
	Workspaces           json.RawMessage

	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]string
}

func readPackageJSON(r project.Dir) (manifest packageJSON) {
	// What can be read is used. If the file is broken, the install says how.
	_ = json.Unmarshal([]byte(r.Read("package.json")), &manifest)
	return manifest
}

// needs lists the folders that a package depends on, by path or by the name of a workspace's member.
func (m packageJSON) needs(r project.Dir, members map[string]string) (dirs []string) {
	groups := []map[string]string{m.Dependencies, m.DevDependencies, m.PeerDependencies, m.OptionalDependencies}
	for _, group := range groups {
		for _, name := range slices.Sorted(maps.Keys(group)) {
			protocol, target, _ := strings.Cut(group[name], ":")
			if alias := strings.LastIndex(target, "@"); protocol == "workspace" && alias > 0 {
				name = target[:alias]
			}
			if dir, ok := members[name]; ok {
				dirs = append(dirs, dir)
			} else if slices.Contains([]string{"file", "link", "portal", "workspace"}, protocol) {
				dirs = append(dirs, r.Join(target))
			}
		}
	}
	return dirs
}

// A packageManager installs in one of two ways, so as not to rewrite a lockfile.
type packageManager struct {
	program, dirFlag string
	lockfiles        []string
	locked, unlocked string
}

var (
	npm = packageManager{"npm", "--prefix", []string{"package-lock.json", "npm-shrinkwrap.json"},
		"ci --no-audit --no-fund", "install --no-package-lock --no-audit --no-fund"}
	pnpm        = packageManager{"pnpm", "-C", []string{"pnpm-lock.yaml"}, frozenInstall, "install --no-lockfile"}
	yarnClassic = packageManager{"yarn", "--cwd", []string{"yarn.lock"}, frozenInstall, "install --no-lockfile"}
	yarnBerry   = packageManager{"yarn", "--cwd", []string{"yarn.lock"}, "install --immutable", "install --no-immutable"}
)

const frozenInstall = "install --frozen-lockfile"

type nodeScript struct{ gate, name string }

// Each gate gets the first of its scripts that exists.
var (
	nodeScripts = []nodeScript{
		{project.Build, "build"},
		{project.Lint, "lint"},
		{project.Typecheck, "typecheck"},
		{project.Typecheck, "type-check"},
		{project.Typecheck, "check-types"},
		{project.Test, "test"},
	}
	workspaceScripts = append(slices.Clip(nodeScripts),
		nodeScript{project.Typecheck, "types:check"}, nodeScript{project.Typecheck, "check:types"})
)

func (m packageManager) gates(manifest packageJSON, scripts []nodeScript) (gates []evidence.Gate) {
	for _, candidate := range scripts {
		text := manifest.Scripts[candidate.name]
		if text != "" && !strings.Contains(text, "no test specified") && !project.HasGate(gates, candidate.gate) {
			gates = append(gates, evidence.Gate{Name: candidate.gate, Command: m.program + " run " + candidate.name})
		}
	}
	return gates
}

func nodeProjects(r project.Dir) []*project.Project {
	manifest := readPackageJSON(r)
	manager := choosePackageManager(r, manifest.PackageManager)
	members := r.Members("package.json", nodeWorkspaceGlobs(r, manifest))
	if len(members) > 0 && r.HasAny("pnpm-workspace.yaml") {
		manager = pnpm
	}
	p := &project.Project{
		Dir: r.Path, Title: "Node (" + manager.program + ")", Setup: manager.program + " " + manager.unlocked,
		Gates: manager.gates(manifest, nodeScripts), Needs: manifest.needs(r, nil),
	}
	if r.HasAny(manager.lockfiles...) {
		p.Setup = manager.program + " " + manager.locked
	}
	if len(members) == 0 {
		return []*project.Project{p}
	}
	p.Workspace = r.Path
	packages := collect.Filter(members, func(dir string) bool { return !r.At(dir).IsAuxiliary() })
	if len(packages) >= project.Limit && project.HasGate(p.Gates, project.Test) {
		return []*project.Project{p} // its own scripts check them all
	}
	return nodeWorkspace{manager, []*project.Project{p}, map[string]packageJSON{}}.split(r, members)
}

func choosePackageManager(r project.Dir, declared string) packageManager {
	switch name, version, _ := strings.Cut(declared, "@"); {
	case name == "npm":
		return npm
	case name == "pnpm":
		return pnpm
	case name == "yarn" && strings.HasPrefix(version, "1."):
		return yarnClassic
	case name == "yarn":
		return yarnBerry
	case r.HasAny(pnpm.lockfiles...):
		return pnpm
	case strings.Contains(r.Read("yarn.lock"), "__metadata:"):
		return yarnBerry
	case r.HasAny("yarn.lock"):
		return yarnClassic
	default:
		return npm
	}
}
