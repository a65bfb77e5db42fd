package detect

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gosimple/slug"

	"colony.example/colony/internal/check/workflow"
	"colony.example/colony/internal/language"
	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
)

const maxWorkflowGates, maxOmissions = 40, 40

// ci is what a repository says about how it is set up and tested.
type ci struct {
	root      project.Dir
	jobs      []workflow.Job // that have gates, those with tests first
	forAgents workflow.Job
	container devContainer
	omitted   []evidence.Omission
}

func readCI(r project.Dir) ci {
	c := ci{root: r, container: devContainerOf(r)}
	all, forAgents := workflow.Read(r)
	for _, job := range all {
		for _, left := range job.Left {
			c.omit(job.Name, left.What, left.Why)
		}
	}
	rank := func(j workflow.Job) int {
		if !j.HasGate(project.Test) {
			return 2
		} else if slow.MatchString(j.Name) || sideline.MatchString(j.Name) {
			return 1
		}
		return 0
	}
	c.forAgents, c.jobs = forAgents, collect.Filter(all, func(j workflow.Job) bool { return len(j.Gates) > 0 })
	slices.SortStableFunc(c.jobs, func(a, b workflow.Job) int { return rank(a) - rank(b) })
	c.dropRepeats()
	return c
}

// sideline jobs do not say which versions and dependencies are the usual ones.
var sideline = words(
	`msrv|min(imal|imum)?|nightly|beta|old(est)?|legacy|compat\w*|downstream|docs?|examples?|cov(erage)?`)

func (c *ci) omit(job, step, why string) {
	o := evidence.Omission{What: strings.TrimSuffix(job+", "+step, ", "), Why: why}
	if len(c.omitted) < maxOmissions && !slices.Contains(c.omitted, o) {
		c.omitted = append(c.omitted, o)
	} else if len(c.omitted) == maxOmissions {
		c.omitted = append(c.omitted, evidence.Omission{What: "More steps", Why: "they are too many to list"})
	}
}

// dropRepeats leaves each command to the first job that has it, unless a later gate of another may need its files.
func (c *ci) dropRepeats() {
	first, total := map[string]*evidence.Gate{}, 0
	for i, job := range c.jobs {
		var kept []evidence.Gate
		for _, g := range slices.Backward(job.Gates) {
			earlier := first[g.Invocation()]
			if earlier == nil || len(kept) > 0 && g.MayLeaveFiles() {
				kept = slices.Insert(kept, 0, g)
			} else if !slices.Equal(earlier.Paths, g.Paths) {
				earlier.Paths = nil
			}
		}
		if total += len(kept); total > maxWorkflowGates && i > 0 {
			c.omit(job.Name, "", "Colony takes at most "+strconv.Itoa(maxWorkflowGates)+" gates from the workflows")
			total, kept = total-len(kept), nil
		}
		c.jobs[i].Gates = kept
		for k := range kept {
			first[kept[k].Invocation()] = cmp.Or(first[kept[k].Invocation()], &kept[k])
		}
	}
	c.jobs = collect.Filter(c.jobs, func(j workflow.Job) bool { return len(j.Gates) > 0 })
}

// builds lists the ways to test the repository that come from what it says, the best first.
func (c ci) builds(m manifests) (all []evidence.Build) {
	if len(c.jobs)+len(c.forAgents.Installs) == 0 && c.container.Image+c.container.script() == "" {
		return nil
	}
	if len(c.jobs) > 0 && c.jobs[0].HasGate(project.Test) { // CI does without the image, so perhaps this machine can
		all = append(all, c.build(m, true, false))
	}
	if c.container.Image != "" {
		all = append(all, c.build(m, true, true))
	}
	return append(all, c.build(m, false, false))
}

func (c ci) build(m manifests, withTests, inContainer bool) evidence.Build {
	b := evidence.Build{LeftToCI: c.omitted}
	jobs := collect.Filter(c.jobs, func(j workflow.Job) bool { return withTests || !j.HasGate(project.Test) })
	for _, job := range jobs {
		for _, g := range job.Gates {
			if g.Name == project.Test {
				g.Command = language.ListingTests(c.root.At(path.Clean(g.Dir)), g.Command)
			}
			b.Gates = append(b.Gates, g)
		}
	}
	runsTests := hasKind(b.Gates, project.Test)
	if !runsTests { // so this is not all of its CI
		b.Gates = append(collect.Filter(m.gates, func(g evidence.Gate) bool {
			return kind(g) == project.Build || !hasKind(b.Gates, kind(g))
		}), b.Gates...)
	}
	nameApart(b.Gates)

	jobs = slices.Insert(jobs, 0, c.forAgents)
	if inContainer {
		b.Image = c.container.Image
	}
	if inContainer || len(c.jobs)+len(c.forAgents.Installs) == 0 {
		jobs = slices.Insert(jobs, 1, workflow.ReadSetup(c.root, c.container.script()))
	}
	b.Setup = setupOf(jobs, m, runsTests)
	return b
}

// setupOf joins the jobs' installs. Only the dependencies of the first job to have any must succeed: where a linter
// cannot be had, its gate is left to CI.
func setupOf(jobs []workflow.Job, m manifests, runsTests bool) string {
	var installs []workflow.Install
	var commands []string
	needsPython := false
	for _, job := range jobs {
		earlier := installs
		for _, in := range job.Installs {
			if slices.Contains(installs, in) || slices.ContainsFunc(earlier, in.Repeats) {
				continue
			}
			command := inFolder(in.Dir, in.Command)
			if in.Guessed {
				command = "(unset $" + sandbox.CredentialNames + "; " + command + ")"
			}
			if in.Stack == "" || slices.ContainsFunc(earlier, func(e workflow.Install) bool { return e.Stack != "" }) {
				command = "{ " + command + " || true; }"
			}
			installs, commands, needsPython = append(installs, in), append(commands, command), needsPython || in.Python
		}
	}
	var rest []string
	for _, p := range m.projects {
		own := workflow.Install{Dir: p.Dir, Stack: p.Stack}
		covered := slices.ContainsFunc(installs, own.Repeats) || p.Stack == "python" && needsPython
		if p.Setup != "" && (!covered || !runsTests && p.Stack == "python") { // whose gates need its own .venv
			rest = append(rest, inFolder(p.Dir, p.Setup))
		}
	}
	if needsPython {
		rest = append(rest, "(python3 -m venv "+sandbox.ToolsFolder+")")
	}
	return strings.Join(append(rest, commands...), " && ")
}

func inFolder(dir, command string) string {
	switch {
	case dir != ".": // an older branch may not have it
		return "(cd " + project.Quote(dir) + " || exit 0; " + command + ")"
	case movesOn.MatchString(command):
		return "(" + command + ")"
	}
	return command
}

var movesOn = regexp.MustCompile(`(^|&& )(cd|export|\.) `)

// nameApart tells a workflow's gates from the others of their kind: by their job, and failing that by a number.
func nameApart(gates []evidence.Gate) {
	byKind := slices.Clone(gates)
	for i, g := range byKind {
		elsewhere := func(other evidence.Gate) bool { return other.Name == g.Name && other.Job != g.Job }
		_, id, _ := strings.Cut(g.Job, ", job ")
		if id = slug.Make(id); id != "" && id != g.Name && slices.ContainsFunc(byKind, elsewhere) {
			gates[i].Name += ":" + id
		}
	}
	uses := collect.Counts{}
	for i, g := range gates {
		if uses[g.Name]++; uses[g.Name] > 1 {
			gates[i].Name += ":" + strconv.Itoa(uses[g.Name])
		}
	}
}
