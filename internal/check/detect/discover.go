package detect

import (
	"cmp"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	maxDepth    = 4  // of a project that no workspace names
	maxProjects = 50 // with gates of their own
)

// A detector returns the project in a folder, followed by its workspace's members.
type detector struct {
	stack     string
	manifests []string
	detect    func(root) []*project
}

var detectors = []detector{
	{"go", []string{"go.mod", "go.work"}, goProjects},
	{"node", []string{"package.json", "pnpm-workspace.yaml"}, nodeProjects},
	{"python", []string{"pyproject.toml", "setup.py", "requirements.txt"}, pythonProjects},
	{"rust", []string{"Cargo.toml"}, rustProjects},
	{"java", append([]string{"pom.xml"}, gradleFiles...), javaProjects},
}

func folders(names string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^|/)(` + names + `)(/|$)`)
}

var (
	// foreign folders never hold a project.
	foreign = folders(`node_modules|vendor|vendored|third[_-]?party|testdata|test[_-]data|([\w-]*[_-])?fixtures?_*`)
	// showcases are projects only in a repository that has no other.
	showcase = folders(`([\w-]*[_-])?(examples?|samples?|playground)|examples?[_-][\w-]*|demos?|docs?|documentation`)
	// helpers are left alone too, unless a workspace names them.
	helper = folders(`[._][^/]*|tools|scripts|hack|templates?|fuzz|bench(es|marks?)?|e2e|external|deps|dist|build|target|venv`)
	// A manifest among tests is usually theirs. A Go module there is the exception, since no other module runs it.
	amongTests = folders(`tests?`)
	// A site beside a project at the root is about that project.
	site = folders(`site|website|www`)
)

// isAside reports whether a folder only shows or documents the real projects.
func (r root) isAside() bool {
	for dir := r.dir; dir != "."; dir = path.Dir(dir) {
		if r.at(dir).hasAny("docusaurus.config.js", "docusaurus.config.ts", "docusaurus.config.mjs") || len(r.at(dir+"/.vitepress").files()) > 0 {
			return true
		}
	}
	return foreign.MatchString(r.dir) || showcase.MatchString(r.dir)
}

// discover finds a tree's projects, the outermost first. It is false if it had to leave some out.
func discover(r root) (projects []*project, complete bool) {
	projects = detectIn(r, nil)
	rooted := slices.ContainsFunc(projects, (*project).hasGates)
	var asides []string
	search := func(dir string) {
		if len(where(projects, (*project).hasGates)) <= maxProjects {
			projects = append(projects, detectIn(r.at(dir), projects)...)
		}
	}
	for _, dir := range candidates(r) {
		if r.at(dir).isAside() {
			asides = append(asides, dir)
		} else if !rooted || !site.MatchString(dir) {
			search(dir)
		}
	}
	if !slices.ContainsFunc(projects, (*project).hasGates) && len(makeGates(r)) == 0 && !hasOtherCode(r, projects) {
		for _, dir := range asides {
			search(dir)
		}
	}
	leaveTestsToInnerProjects(r, projects)

	gated := where(projects, (*project).hasGates)
	for _, p := range gated[min(len(gated), maxProjects):] {
		p.gates = nil
	}
	return withoutIdle(projects), len(gated) <= maxProjects && !r.exhausted()
}

// candidates lists the subfolders that have a manifest, the shallowest first.
func candidates(r root) []string {
	found := map[string]bool{}
	for _, file := range r.files() {
		dir, name := path.Dir(file), path.Base(file)
		if dir != "." && depth(dir) <= maxDepth && slices.ContainsFunc(detectors, func(d detector) bool { return slices.Contains(d.manifests, name) }) &&
			usable.MatchString(dir) && !foreign.MatchString(dir) && !helper.MatchString(dir) && (name == "go.mod" || !amongTests.MatchString(dir)) {
			found[dir] = true
		}
	}
	return slices.SortedFunc(maps.Keys(found), func(a, b string) int { return cmp.Or(depth(a)-depth(b), cmp.Compare(a, b)) })
}

func depth(dir string) int { return strings.Count(dir, "/") + 1 }

func detectIn(r root, known []*project) (found []*project) {
	for _, d := range detectors {
		claimed := slices.ContainsFunc(known, func(p *project) bool {
			return p.stack == d.stack && (p.dir == r.dir || p.home != "" && within(r.dir, p.home))
		})
		// At the root, Python's tests are a project even with no manifest.
		if claimed || !r.hasAny(d.manifests...) && (r.dir != "." || d.stack != "python") {
			continue
		}
		for _, p := range d.detect(r) {
			if p.stack = d.stack; p.isMember() && r.at(p.dir).isAside() && !r.isAside() {
				p.gates = nil
			}
			found = append(found, p)
		}
	}
	return found
}

// withoutIdle drops the manifests that have nothing to check: beside a real project, they are for hooks or docs.
func withoutIdle(projects []*project) []*project {
	gated := where(projects, (*project).hasGates)
	if len(gated) == 0 {
		return where(projects, func(p *project) bool { return p.dir == "." && p.setup != "" })
	}
	needed := closure(projects, gated...)
	return where(projects, func(p *project) bool {
		return slices.Contains(needed, p) || slices.ContainsFunc(gated, func(g *project) bool { return g.home != "" && g.home == p.home && g.stack == p.stack })
	})
}
