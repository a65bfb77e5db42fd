package detect

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/run/evidence"
)

func workspaceGlobs(r root, manifest packageJSON) []string {
	var workspace struct{ Packages []string }
	if r.hasAny("pnpm-workspace.yaml") {
		_ = yaml.Unmarshal([]byte(r.read("pnpm-workspace.yaml")), &workspace)
	} else if json.Unmarshal(manifest.Workspaces, &workspace.Packages) != nil {
		_ = json.Unmarshal(manifest.Workspaces, &workspace) // Yarn's other form
	}
	return workspace.Packages
}

// splitWorkspace gives the members of a workspace their own gates.
func splitWorkspace(r root, head *project, manager packageManager, members []string) []*project {
	projects, manifests, dirs := []*project{head}, map[*project]packageJSON{}, map[string]string{}
	for _, dir := range members {
		projects = append(projects, &project{dir: dir, title: head.title, home: r.dir})
	}
	for _, p := range projects {
		manifests[p] = readPackage(r.at(p.dir))
		dirs[manifests[p].Name] = p.dir
	}
	for _, p := range projects {
		p.stack, p.needs = "node", manifests[p].needs(r.at(p.dir), dirs)
		if p == head || !r.at(p.dir).isAside() || r.isAside() {
			p.gates = manager.gates(manifests[p], workspaceScripts)
		}
	}
	head.gates = where(head.gates, func(g evidence.Gate) bool { return settleRootScript(g, manifests[head], projects[1:]) })

	for _, p := range projects {
		for i, g := range p.gates {
			p.gates[i].Command = strings.Join(append(buildsBefore(p, g.Name, projects, manifests, manager), g.Command), " && ")
		}
	}
	return projects
}

// buildsBefore lists the builds that a gate relies on. It cannot count on their
// own gates, which do not run for a package that has not changed.
func buildsBefore(p *project, kind string, all []*project, manifests map[*project]packageJSON, manager packageManager) (commands []string) {
	head := all[0]
	if p == head && kind == build {
		return nil
	}
	checked := where(checkedBy(p, kind, all), func(c *project) bool { return c == p || !showcase.MatchString(c.dir) })
	used := where(all, func(other *project) bool {
		return slices.ContainsFunc(checked, func(c *project) bool { return slices.Contains(c.needs, other.dir) })
	})
	needed := where(closure(all, used...), func(other *project) bool { return other != p && other != head })
	builders := where(needed, func(other *project) bool { return manifests[other].Scripts[build] != "" })
	if len(builders) == 0 && len(needed) > 0 && p != head && has(head.gates, build) { // one build at the root makes them all
		builders = []*project{head}
	}
	for _, builder := range builders {
		commands = append(commands, manager.program+" "+manager.dirFlag+" "+quote(relative(p.dir, builder.dir))+" run build")
	}
	return commands
}

var (
	fanOut     = regexp.MustCompile(`\b(turbo|lerna|nx|wsrun)\s|\b(p?npm|yarn|bun)\b.*\s(-r|--recursive|-F|--filter|-C|-w|-ws|--workspaces?|workspaces?)(\s|=|$)`)
	scriptCall = regexp.MustCompile(`^(?:p?npm|yarn) (?:run )?([\w:.-]+)$`)
)

// settleRootScript keeps a check from running twice, and reports whether the
// root keeps its gate. A script that only runs the members' scripts gives way to
// them. One that runs them and does more besides takes their place.
func settleRootScript(g evidence.Gate, manifest packageJSON, members []*project) bool {
	script := g.Command[strings.LastIndex(g.Command, " ")+1:]
	steps := manifest.steps(script, map[string]bool{})
	fans := where(steps, fanOut.MatchString)
	runsMembers := slices.ContainsFunc(fans, func(step string) bool { return slices.Contains(strings.Fields(step), script) })
	switch {
	case !runsMembers || !slices.ContainsFunc(members, func(p *project) bool { return has(p.gates, g.Name) }):
		return true
	case len(fans) == len(steps):
		return false
	}
	for _, p := range members {
		p.gates = where(p.gates, func(other evidence.Gate) bool { return other.Name != g.Name })
	}
	return true
}

// steps lists a script's commands, with those of the scripts that it calls in their place.
func (m packageJSON) steps(script string, seen map[string]bool) (steps []string) {
	seen[script] = true
	for step := range strings.SplitSeq(m.Scripts[script], "&&") {
		step = strings.TrimSpace(step)
		if call := scriptCall.FindStringSubmatch(step); call == nil || m.Scripts[call[1]] == "" {
			steps = append(steps, step)
		} else if !seen[call[1]] {
			steps = append(steps, m.steps(call[1], seen)...)
		}
	}
	return steps
}
