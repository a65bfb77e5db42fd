package language

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/language/testrun"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// javascript includes TypeScript.
var javascript = &Language{
	Name:   "JavaScript",
	Detect: nodeProjects,
	Parsers: func() []testrun.Parser {
		return []testrun.Parser{new(tap), new(nodeSpec), new(jest), new(vitest), new(mocha)}
	},
	Reader: &source.Reader{Lex: LexJavaScript, Parse: readJavaScript, CallMarks: jsSubtestMarks},
	Runners: []Runner{
		runner(`(?:npx )?jest`+jsFlags+`)(?: --coverage)?`, withoutCoverage("--coverage=false")),
		runner(`(?:npx )?vitest(?: run)?`+jsFlags+`)(?: --coverage)?`, withoutCoverage("--coverage.enabled=false")),
		runner(`(?:node --test|(?:npx )?(?:mocha|ava|tape))`+jsFlags+`)(?: ['"]?(?:\./)?(?:test|spec)[\w/*.'"-]*)*`,
			testFiles),
	},
}

// jsFlags are those that choose no tests.
const jsFlags = `(?: (?:--(?:verbose|ci|run|runInBand|check-leaks|recursive|exit)|` +
	`(?:--(?:test-reporter|reporter|require|import|timeout)|-[Rr])[= ][\w./@-]+))*`

// withoutCoverage keeps a threshold from failing a run of some of the tests.
func withoutCoverage(flag string) func([]*source.Unit) []string {
	return func(tests []*source.Unit) []string { return append([]string{flag}, testFiles(tests)...) }
}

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
	bun         = packageManager{"bun", "--cwd", []string{"bun.lock", "bun.lockb"}, frozenInstall, "install --no-save"}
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

func (m packageManager) setGates(p *project.Project, manifest packageJSON, scripts []nodeScript) {
	p.Gates = nil
	for _, candidate := range scripts {
		text := manifest.Scripts[candidate.name]
		if text != "" && !strings.Contains(text, "no test specified") && !p.HasGate(candidate.gate) {
			p.AddGate(candidate.gate, m.program+" run "+candidate.name)
		}
	}
}

func nodeProjects(r project.Dir) project.List {
	manifest := readPackageJSON(r)
	manager := choosePackageManager(r, manifest.PackageManager)
	members := r.Members("package.json", nodeWorkspaceGlobs(r, manifest))
	if len(members) > 0 && r.HasAny("pnpm-workspace.yaml") {
		manager = pnpm
	}
	p := &project.Project{
		Dir: r.Path, Title: "Node (" + manager.program + ")", Setup: manager.program + " " + manager.unlocked,
		Needs: manifest.needs(r, nil),
	}
	manager.setGates(p, manifest, nodeScripts)
	if r.HasAny(manager.lockfiles...) {
		p.Setup = manager.program + " " + manager.locked
	}
	if len(members) == 0 {
		return project.List{p}
	}
	p.Workspace = r.Path
	packages := collect.Filter(members, func(dir string) bool { return !r.At(dir).IsAuxiliary() })
	if len(packages) >= project.Limit && p.HasGate(project.Test) {
		return project.List{p} // its own scripts check them all
	}
	return nodeWorkspace{manager, project.List{p}, map[string]packageJSON{}}.split(r, members)
}

func choosePackageManager(r project.Dir, declared string) packageManager {
	switch name, version, _ := strings.Cut(declared, "@"); {
	case name == "npm":
		return npm
	case name == "pnpm":
		return pnpm
	case name == "bun":
		return bun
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
	case r.HasAny(bun.lockfiles...) && !r.HasAny(npm.lockfiles...):
		return bun
	default:
		return npm
	}
}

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
	projects  project.List           // the head, then the members
	manifests map[string]packageJSON // by folder
}

func (w nodeWorkspace) split(r project.Dir, members []string) project.List {
	head, dirs := w.projects[0], map[string]string{}
	for _, dir := range members {
		w.projects = append(w.projects, &project.Project{Dir: dir, Title: head.Title, Workspace: r.Path})
	}
	for _, p := range w.projects {
		w.manifests[p.Dir] = readPackageJSON(r.At(p.Dir))
		dirs[w.manifests[p.Dir].Name] = p.Dir
	}
	for _, p := range w.projects {
		p.Needs = w.manifests[p.Dir].needs(r.At(p.Dir), dirs)
		if p == head || !r.At(p.Dir).IsAuxiliary() || r.IsAuxiliary() {
			w.manager.setGates(p, w.manifests[p.Dir], workspaceScripts)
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
	for _, checked := range w.projects.CheckedBy(p, kind) {
		if checked == p || !project.Examples.MatchString(checked.Dir) {
			uses.Add(checked.Needs...)
		}
	}
	used := collect.Filter(w.projects, func(q *project.Project) bool { return uses[q.Dir] })
	needed := collect.Filter(w.projects.Closure(used), func(q *project.Project) bool {
		return q != p && q != head
	})
	builders := collect.Filter(needed, func(q *project.Project) bool { return w.manifests[q.Dir].Scripts["build"] != "" })
	if len(builders) == 0 && len(needed) > 0 && p != head && head.HasGate(project.Build) {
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
	hasIt := func(p *project.Project) bool { return p.HasGate(g.Name) }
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
