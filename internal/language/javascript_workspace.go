package language

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

func nodeWorkspaceGlobs(r project.Dir, manifest packageJSON) []string {
	var workspace struct{ Packages []string }
	if r.HasAny("pnpm-workspace.yaml") {
		_ = yaml.Unmarshal([]byte(r.Read("pnpm-workspace.yaml")), &workspace)
	} else if json.Unmarshal(manifest.Workspaces, &workspace.Packages) != nil {
		_ = json.Unmarshal(manifest.Workspaces, &workspace) // Yarn's other form
	}
	return workspace.Packages
}

// A nodeWorkspace gives the members of a workspace their own gates.
type nodeWorkspace struct {
	manager   packageManager
	projects  []*project.Project     // the head, then the members
	manifests map[string]packageJSON // by folder
}

func (w nodeWorkspace) split(r project.Dir, members []string) []*project.Project {
	head, dirs := w.projects[0], map[string]string{}
	for _, dir := range members {
		w.projects = append(w.projects, &project.Project{Dir: dir, Title: head.Title, Workspace: r.Path})
	}
	for _, p := range w.projects {
		w.manifests[p.Dir] = readPackageJSON(r.At(p.Dir))
		dirs[w.manifests[p.Dir].Name] = p.Dir
	}
	for _, p := range w.projects {
		p.Stack, p.Needs = nodeStack, w.manifests[p.Dir].needs(r.At(p.Dir), dirs)
		if p == head || !r.At(p.Dir).IsAuxiliary() || r.IsAuxiliary() {
			p.Gates = w.manager.gates(w.manifests[p.Dir], workspaceScripts)
		}
	}
	head.Gates = collect.Filter(head.Gates, w.keepRootScript)
	for _, p := range w.projects {
		for i, g := range p.Gates {
			p.Gates[i].Command = w.buildsBefore(p, g.Name) + g.Command
		}
	}
	return w.projects
}

// buildsBefore chains the builds that a gate relies on. It cannot count on their
// own gates, which do not run for a package that has not changed.
func (w nodeWorkspace) buildsBefore(p *project.Project, kind string) (commands string) {
	head, uses := w.projects[0], collect.Set{}
	if p == head && kind == project.Build {
		return ""
	}
	for _, checked := range project.CheckedBy(p, kind, w.projects) {
		if checked == p || !project.Examples.MatchString(checked.Dir) {
			uses.Add(checked.Needs...)
		}
	}
	used := collect.Filter(w.projects, func(q *project.Project) bool { return uses[q.Dir] })
	needed := collect.Filter(project.Closure(w.projects, used...), func(q *project.Project) bool {
		return q != p && q != head
	})
	builders := collect.Filter(needed, func(q *project.Project) bool { return w.manifests[q.Dir].Scripts["build"] != "" })
	if len(builders) == 0 && len(needed) > 0 && p != head && project.HasGate(head.Gates, project.Build) {
		builders = w.projects[:1] // one build at the root makes them all
	}
	for _, builder := range builders {
		dir := project.Quote(project.Relative(p.Dir, builder.Dir))
		commands += w.manager.program + " " + w.manager.dirFlag + " " + dir + " run build && "
	}
	return commands
}

var (
	fanOut = regexp.MustCompile(`\b(turbo|lerna|nx|wsrun)\s|` +
		`\b(p?npm|yarn|bun)\b.*\s(-r|--recursive|-F|--filter|-C|-w|-ws|--workspaces?|workspaces?)(\s|=|$)`)
	scriptCall = regexp.MustCompile(`^(?:p?npm|yarn) (?:run )?([\w:.-]+)$`)
)

// keepRootScript keeps a check from running twice, and reports whether the
// root keeps its gate. A script that only runs the members' scripts gives way to
// them. One that runs them and does more besides takes their place.
func (w nodeWorkspace) keepRootScript(g evidence.Gate) bool {
	manifest, members := w.manifests[w.projects[0].Dir], w.projects[1:]
	script := g.Command[strings.LastIndex(g.Command, " ")+1:]
	steps := manifest.steps(script, map[string]bool{})
	fans := collect.Filter(steps, fanOut.MatchString)
	runsMembers := slices.ContainsFunc(fans, func(step string) bool {
		return slices.Contains(strings.Fields(step), script)
	})
	hasIt := func(p *project.Project) bool { return project.HasGate(p.Gates, g.Name) }
	switch {
	case !runsMembers || !slices.ContainsFunc(members, hasIt):
		return true
	case len(fans) == len(steps):
		return false
	}
	for _, p := range members {
		p.Gates = collect.Filter(p.Gates, func(other evidence.Gate) bool { return other.Name != g.Name })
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
