package detect

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

type packageJSON struct {
	Name, PackageManager string
	Scripts              map[string]string
	Workspaces           json.RawMessage

	Dependencies, DevDependencies, PeerDependencies, OptionalDependencies map[string]string
}

func readPackage(r root) (manifest packageJSON) {
	// What can be read is used. If the file is broken, the install says how.
	_ = json.Unmarshal([]byte(r.read("package.json")), &manifest)
	return manifest
}

// needs lists the folders that a package depends on, by path or by the name of a workspace's member.
func (m packageJSON) needs(r root, members map[string]string) (dirs []string) {
	for _, group := range []map[string]string{m.Dependencies, m.DevDependencies, m.PeerDependencies, m.OptionalDependencies} {
		for _, name := range slices.Sorted(maps.Keys(group)) {
			protocol, target, _ := strings.Cut(group[name], ":")
			if alias := strings.LastIndex(target, "@"); protocol == "workspace" && alias > 0 {
				name = target[:alias]
			}
			if dir, ok := members[name]; ok {
				dirs = append(dirs, dir)
			} else if slices.Contains([]string{"file", "link", "portal", "workspace"}, protocol) {
				dirs = append(dirs, r.join(target))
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
	npm         = packageManager{"npm", "--prefix", []string{"package-lock.json", "npm-shrinkwrap.json"}, "ci --no-audit --no-fund", "install --no-package-lock --no-audit --no-fund"}
	pnpm        = packageManager{"pnpm", "-C", []string{"pnpm-lock.yaml"}, "install --frozen-lockfile", "install --no-lockfile"}
	yarnClassic = packageManager{"yarn", "--cwd", []string{"yarn.lock"}, "install --frozen-lockfile", "install --no-lockfile"}
	yarnBerry   = packageManager{"yarn", "--cwd", []string{"yarn.lock"}, "install --immutable", "install --no-immutable"}
)

type script struct{ gate, name string }

// Each gate gets the first of its scripts that exists.
var (
	nodeScripts = []script{
		{build, "build"},
		{lint, "lint"},
		{typecheck, "typecheck"},
		{typecheck, "type-check"},
		{typecheck, "check-types"},
		{test, "test"},
	}
	workspaceScripts = append(slices.Clip(nodeScripts), script{typecheck, "types:check"}, script{typecheck, "check:types"})
)

func (m packageManager) gates(manifest packageJSON, scripts []script) (gates []evidence.Gate) {
	for _, candidate := range scripts {
		text := manifest.Scripts[candidate.name]
		if text != "" && !strings.Contains(text, "no test specified") && !has(gates, candidate.gate) {
			gates = append(gates, evidence.Gate{Name: candidate.gate, Command: m.program + " run " + candidate.name})
		}
	}
	return gates
}

func nodeProjects(r root) []*project {
	manifest := readPackage(r)
	manager, members := chooseManager(r, manifest.PackageManager), r.members("package.json", workspaceGlobs(r, manifest))
	if len(members) > 0 && r.hasAny("pnpm-workspace.yaml") {
		manager = pnpm
	}
	p := &project{
		dir: r.dir, title: "Node (" + manager.program + ")", setup: manager.program + " " + manager.unlocked,
		gates: manager.gates(manifest, nodeScripts), needs: manifest.needs(r, nil),
	}
	if r.hasAny(manager.lockfiles...) {
		p.setup = manager.program + " " + manager.locked
	}
	if len(members) == 0 {
		return []*project{p}
	}
	p.home = r.dir
	if len(where(members, func(dir string) bool { return !r.at(dir).isAside() })) >= maxProjects && has(p.gates, test) {
		return []*project{p} // its own scripts check them all
	}
	return splitWorkspace(r, p, manager, members)
}

func chooseManager(r root, declared string) packageManager {
	switch name, version, _ := strings.Cut(declared, "@"); {
	case name == "npm":
		return npm
	case name == "pnpm":
		return pnpm
	case name == "yarn" && strings.HasPrefix(version, "1."):
		return yarnClassic
	case name == "yarn":
		return yarnBerry
	case r.hasAny(pnpm.lockfiles...):
		return pnpm
	case strings.Contains(r.read("yarn.lock"), "__metadata:"):
		return yarnBerry
	case r.hasAny("yarn.lock"):
		return yarnClassic
	default:
		return npm
	}
}
