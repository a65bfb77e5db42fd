package workflow

import (
	"cmp"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/words"
)

// A Job is what one of CI's jobs comes to.
type Job struct {
	Name     string // with its file's
	Tools    []Tool
	Installs []Install
	Gates    []evidence.Gate // each named by its kind alone
	Left     []Omission
}

// A Tool is a toolchain that a job sets up.
type Tool struct {
	Name     string
	Versions []string // as they are written, from every cell of the matrix
	File     string   // that has the version, in their place
}

// An Install is a command that belongs in setup.
type Install struct {
	Dir, Command string
	Stack        string // whose dependencies it installs; empty for a tool
	Guessed      bool   // Colony does not know all of its commands, so it gets no credentials
	Python       bool   // it needs an interpreter that it may add to
}

// An Omission is a step, or a whole job, that only CI can run.
type Omission struct{ What, Why string }

// HasGate reports whether the job has one of a kind.
func (j Job) HasGate(kind string) bool { return project.HasGate(j.Gates, kind) }

const (
	folder      = ".github/workflows/"
	agentsSetup = "copilot-setup-steps"
	maxDepth    = 4    // of actions and workflows that use others
	maxParts    = 8    // of the tests, that a matrix divides
	maxSteps    = 5000 // in all the cells of all the jobs
)

// A reader goes through a repository's workflows.
type reader struct {
	root  project.Dir
	jobs  []Job
	steps int
}

// Read lists the jobs that run for a pull request. It returns apart the one that sets a machine up for coding agents.
func Read(root project.Dir) (jobs []Job, forAgents Job) {
	r := &reader{root: root}
	for _, name := range root.Glob(folder+"*.yml", folder+"*.yaml") {
		file, err := Parse(root.Read(name))
		filters, runs := file.On.forPulls()
		switch where := (place{file: path.Base(name), scope: start(), paths: filters.globs()}); {
		case err != nil:
			r.jobs = append(r.jobs, Job{Name: where.file, Left: []Omission{{Why: "Colony cannot read it"}}})
		case strings.TrimSuffix(where.file, path.Ext(name)) == agentsSetup:
			own := &reader{root: root}
			where.onlyInstalls = true
			own.workflow(file, where)
			forAgents = append(own.jobs, Job{})[0]
		case runs:
			r.workflow(file, where)
		}
	}
	return r.jobs, forAgents
}

// A place is where in the workflows something stands.
type place struct {
	scope
	shell

	file, job, label string
	paths            []string
	depth            int
	onlyInstalls     bool
	uncertain        bool // only CI's own run knows whether it runs
}

// start is what is true of any pull request on Linux. All else about it is unknown, and so is never put in a command.
func start() scope {
	fields := func(of kind, pairs ...string) value {
		v := value{kind: of}
		for pair := range slices.Chunk(pairs, 2) {
			v = v.with(pair[0], text(pair[1]))
		}
		return v
	}
	pull := value{kind: unknown}.with("draft", truth(false)).with("merged", truth(false)).with("labels", value{kind: list})
	github := fields(unknown, "event_name", "pull_request", "workspace", "${GITHUB_WORKSPACE}",
		"ref", "refs/pull/1/merge", "ref_name", "1/merge", "ref_type", "branch", "actor", "colony").
		with("token", value{kind: secret}).
		with("event", fields(unknown, "action", "synchronize").with("pull_request", pull).with("inputs", value{}))
	return scope{value{kind: unknown}.with("github", github).with("secrets", value{kind: secret}).
		with("runner", fields(unknown, "os", "Linux", "arch", "X64", "debug", "", "temp", "${RUNNER_TEMP}",
			"workspace", "${GITHUB_WORKSPACE}/.git")).
		with("true", truth(true)).with("false", truth(false)).
		with("null", value{}).with("env", value{}).with("inputs", value{}).with("matrix", value{})}
}

func (s scope) set(context string, v value) scope { return scope{s.with(context, v)} }

func (s scope) withEnv(env value) scope { return s.set("env", s.expandAll(env).over(s.get("env"))) }

// withInputs is the scope inside an action or a workflow that is used with some.
func (s scope) withInputs(declared inputs, given value) scope {
	var defaults value
	for name, input := range declared {
		defaults = defaults.with(name, s.expandAll(input.Default))
	}
	return s.set("inputs", s.expandAll(given).over(defaults))
}

func (r *reader) workflow(file File, where place) {
	where.scope, where.shell = where.withEnv(file.Env), file.Defaults.Run
	for _, j := range file.Jobs {
		if holds := where.condition(j.If); holds.known() && !holds.isTrue() {
			continue
		}
		inner := where
		inner.job, inner.label = j.id, j.id+" "+embedded.ReplaceAllString(j.Name, "")
		r.job(j, inner)
	}
}

var notLinux = regexp.MustCompile(`(?i)windows|macos|mac-|darwin|bsd`)

func (r *reader) job(j job, where place) {
	name := where.file + ", job " + j.id
	leave := func(why string) { r.jobs = append(r.jobs, Job{Name: name, Left: []Omission{{Why: why}}}) }
	var cells []place
	for _, cell := range cellsOf(where.expandAll(j.Strategy.get("matrix"))) {
		inner := where
		inner.scope = where.set("matrix", cell)
		machine := inner.expandAll(j.RunsOn).String() + " " + inner.expandAll(j.With).get("os").String()
		if !notLinux.MatchString(machine) {
			cells = append(cells, inner)
		}
	}
	optional := func(cell place) bool { may := cell.expandAll(j.MayFail); return may.known() && may.isTrue() }
	switch required := slices.DeleteFunc(slices.Clone(cells), optional); {
	case j.Environment.kind != null && !where.onlyInstalls || commands().Ships.MatchString(j.id):
		leave(obstacles[outward])
	case commands().Measures.MatchString(name):
		leave("it fuzzes, measures or cross-compiles")
	case len(cells) == 0:
		leave("it does not run on Linux")
	case len(required) == 0:
	case j.Services.kind != null && !where.onlyInstalls:
		leave("it needs service containers")
	case j.Uses != "":
		if why := r.reuse(j, required[0]); why != "" {
			leave(why)
		}
	default:
		r.jobs = append(r.jobs, r.matrix(name, j, required))
	}
}

// reuse reads the workflow that a job calls, or says why it cannot.
func (r *reader) reuse(j job, where place) (why string) {
	name, local := strings.CutPrefix(j.Uses, "./")
	file, err := Parse(r.root.Read(name))
	if !local || err != nil || where.depth == maxDepth {
		return "it calls " + j.Uses
	}
	where.scope = start().set("inputs", where.withInputs(file.On["workflow_call"].Inputs, j.With).get("inputs"))
	where.file, where.depth = path.Base(name), where.depth+1
	r.workflow(file, where)
	return ""
}

// matrix takes the first cell. It adds another for a folder or a kind of gate that those before it lack, or for other
// tests that it runs with the same toolchains, as a shard does.
func (r *reader) matrix(name string, j job, cells []place) Job {
	all, covered, parts, passedOver := Job{Name: name}, collect.Set{}, 0, 0
	var toolchains string // of the first
	for i, where := range cells {
		where.scope = where.withEnv(j.Env)
		where.shell = shell{cmp.Or(j.Defaults.Run.Shell, where.Shell), cmp.Or(j.Defaults.Run.Dir, where.Dir)}
		c := &cell{reader: r, Job: Job{Name: name}}
		c.walk(j.Steps, where)
		c.conclude()
		toolchains = cmp.Or(toolchains, fmt.Sprint(c.Tools))
		alike := toolchains == fmt.Sprint(c.Tools)
		all.addTools(c.Tools)
		differs := func(g evidence.Gate) bool { return !covered[g.Invocation()] }
		isNew := func(g evidence.Gate) bool {
			return !covered[g.Name+" "+g.Dir] || g.Name == project.Test && differs(g) && alike && parts < maxParts
		}
		if i > 0 && !slices.ContainsFunc(c.Gates, isNew) {
			if slices.ContainsFunc(c.Gates, differs) {
				passedOver++
			}
			continue
		}
		for _, g := range c.Gates {
			if parts > 0 { // like a job, it starts without another's files
				g.Job += fmt.Sprint(", cell ", parts+1)
			}
			if isNew(g) || g.Name == project.Build {
				all.Gates = append(all.Gates, g)
			}
		}
		parts++
		for _, g := range c.Gates {
			covered.Add(g.Name+" "+g.Dir, g.Invocation())
		}
		all.Installs = append(all.Installs, collect.Filter(c.Installs, func(in Install) bool {
			return i == 0 || !slices.ContainsFunc(all.Installs, in.Repeats)
		})...)
		all.Left = append(all.Left, collect.Filter(c.Left, func(o Omission) bool { return !slices.Contains(all.Left, o) })...)
	}
	if passedOver > 0 {
		all.Left = append(all.Left, Omission{words.Count(passedOver, "cell") + " of its matrix", "their commands differ"})
	}
	return all
}

// Repeats reports whether an install would only redo another, or undo it.
func (in Install) Repeats(earlier Install) bool {
	return in == earlier || in.Stack != "" && in.Stack == earlier.Stack && in.Dir == earlier.Dir
}

func (j *Job) addTools(tools []Tool) {
	for _, t := range tools {
		if i := slices.IndexFunc(j.Tools, func(other Tool) bool { return other.Name == t.Name }); i < 0 {
			j.Tools = append(j.Tools, t)
		} else {
			j.Tools[i].Versions = append(j.Tools[i].Versions, t.Versions...)
		}
	}
}

// ReadSetup takes a script as the one step of a job that only installs.
func ReadSetup(root project.Dir, script string) Job {
	c := &cell{reader: &reader{root: root}}
	c.run(step{Run: script}, place{scope: start(), onlyInstalls: true})
	return c.Job
}
