package workflow

import (
	"cmp"
	_ "embed"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// A cell is a job as one combination of its matrix runs it.
type cell struct {
	*reader
	Job

	checkedOutIn string      // under the workspace
	lasting      []statement // that set variables for every later step
	last         *draft      // of the latest gate
	editors      []*draft    // of those since the files were last compared that may have changed them
	lead         *draft      // a step that only readied files, for the next
	leadsUp      bool        // its gates may only lead up to a step that is left to CI
	ended        bool        // the rest needs what only CI has
}

func (c *cell) leave(s step, why string) {
	what := cmp.Or(strings.TrimSpace(embedded.ReplaceAllString(s.Name, "")), s.Uses, s.Run)
	c.Left = append(c.Left, Omission{markup.Cut(markup.OneLine(what), 80), why})
}

func (c *cell) walk(steps []step, where place) {
	for _, s := range steps {
		inner := where
		inner.scope = where.withEnv(s.Env)
		holds, mayFail := inner.condition(s.If), inner.expandAll(s.MayFail)
		inner.uncertain = where.uncertain || !holds.known()
		switch c.steps++; {
		case c.ended, holds.known() && !holds.isTrue(), mayFail.known() && mayFail.isTrue():
		case c.steps > maxSteps || where.depth > maxDepth:
			c.leave(s, "the workflows have too many steps to read")
			c.ended = true
		case commands().Ships.MatchString(s.Name):
			c.leave(s, obstacles[outward])
			c.leadsUp = true
		case strings.HasPrefix(s.Uses, "./"):
			c.composite(s, inner, holds)
		case s.Uses != "":
			c.action(s, inner)
		case holds.kind == secret || hasSecret(inner.expandAll(s.Env)):
			c.leave(s, needsSecret)
		default:
			c.run(s, inner)
		}
	}
}

// conclude leaves the whole job to CI if it only leads up to such a step: to analyse, to publish or to commit fixes.
func (c *cell) conclude() {
	if c.leadsUp && !c.HasGate(project.Test) && !slices.ContainsFunc(c.Gates, onlyJudges) {
		c.Gates = nil
	}
	if len(c.Gates) == 0 && len(c.Left) > 0 {
		c.Left = c.Left[len(c.Left)-1:]
	}
}

var rewrites = regexp.MustCompile(`fix|--write`)

func onlyJudges(g evidence.Gate) bool {
	return collect.OneOf(g.Name, project.Lint, "typecheck") && !rewrites.MatchString(g.Command) ||
		g.Name == formatting && strings.Contains(g.Command, "check")
}

const needsSecret = "it needs a secret"

func hasSecret(env value) bool {
	return slices.ContainsFunc(env.items, func(v value) bool { return v.kind == secret })
}

// composite follows an action that is in the repository.
func (c *cell) composite(s step, where place, holds value) {
	dir := c.root.At(c.inRepository(s.Uses))
	file, err := Parse(dir.Read(dir.Existing("action.yml", "action.yaml")...))
	switch {
	case holds.kind == secret:
		c.leave(s, needsSecret)
	case err != nil || file.Runs.Using != "composite":
		c.leave(s, "it is an action that only GitHub can run")
	default:
		github := where.get("github").with("action_path", text("${GITHUB_WORKSPACE}/"+dir.Path))
		where.scope, where.shell = where.withInputs(file.Inputs, s.With).set("github", github), shell{}
		where.depth++
		c.walk(file.Runs.Steps, where)
	}
}

// inRepository takes a path in the workspace.
func (c *cell) inRepository(name string) string {
	name = path.Clean("./" + strings.TrimPrefix(name, "${GITHUB_WORKSPACE}"))
	if rest, ok := strings.CutPrefix(name+"/", c.checkedOutIn+"/"); ok && c.checkedOutIn != "" {
		return path.Clean(rest)
	}
	return name
}

//go:embed actions.yml
var actionsFile []byte

var usual = sync.OnceValue(func() (table struct {
	Plumbing string
	plumbing *regexp.Regexp
	Actions  map[string]struct {
		step `yaml:",inline"`

		Tool, Version, File string
	}
},
) {
	if err := yaml.Unmarshal(actionsFile, &table); err != nil {
		panic(err)
	}
	table.plumbing = regexp.MustCompile(strings.ReplaceAll(table.Plumbing, " ", ""))
	return table
})

// action stands in for one from elsewhere, if it is one of the usual ones.
func (c *cell) action(s step, where place) {
	name, ref, _ := strings.Cut(strings.ToLower(s.Uses), "@")
	where.scope = where.withInputs(nil, s.With).set("ref", text(ref))
	given := where.get("inputs")
	switch a, isUsual := usual().Actions[name]; {
	case name == "actions/checkout" && given.get("repository").text+given.get("ref").text == "":
		c.checkedOutIn = c.inRepository(given.get("path").text)
	case name == "actions/checkout" || name == "actions/download-artifact":
		c.leave(s, "this step and those after it need files from elsewhere")
		c.ended = true
	case isUsual:
		if a.Tool != "" {
			versions := strings.Split(where.expand(a.Version).text, "\n")
			c.addTools([]Tool{{a.Tool, versions, strings.TrimPrefix(c.inRepository(where.expand(a.File).text), "./")}})
		}
		a.Name, where.shell = cmp.Or(s.Name, name), shell{}
		c.run(a.step, where)
	case !usual().plumbing.MatchString(name):
		s.Name, c.leadsUp = name, len(c.Gates) > 0
		c.leave(s, "it is an action that only GitHub can run")
	}
}
