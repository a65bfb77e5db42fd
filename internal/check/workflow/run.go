package workflow

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// A draft gathers the statements of a gate or an install.
type draft struct {
	dir        string
	variables  []string
	statements []statement
	pipefail   bool
}

func (d draft) command() string { return join(d.variables, d.statements, d.pipefail) }

func (d draft) with(more ...statement) draft {
	d.statements = slices.Concat(d.statements, more)
	return d
}

// carried keeps what the next statements still need.
func (d draft) carried() draft {
	d.statements = collect.Filter(d.statements, func(s statement) bool { return s.role == state })
	return d
}

func (d draft) commands() (all []string) {
	for _, s := range d.statements {
		all = append(all, s.commands...)
	}
	return all
}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	usableShell  = regexp.MustCompile(`^(bash|sh)?( |$)`)
	strictPipes  = regexp.MustCompile(`^bash$|pipefail`)
	fromEnv      = regexp.MustCompile(`\$\{\{\s*env\.(\w+)\s*\}\}`)
	obstacles    = map[role]string{
		outward: "it deploys or publishes", needsContainer: "it needs containers", needsRoot: "it needs root",
		serves: "it starts a server, or waits for one",
	}
)

// withLasting leaves to the shell the variables that earlier steps have set.
func (c *cell) withLasting(script string) string {
	return fromEnv.ReplaceAllStringFunc(script, func(expression string) string {
		name := fromEnv.FindStringSubmatch(expression)[1]
		if slices.ContainsFunc(c.lasting, func(s statement) bool { return strings.Contains(s.text, name+"=") }) {
			return "${" + name + "}"
		}
		return expression
	})
}

// run sorts a step's script into installs and gates, or leaves it to CI.
func (c *cell) run(s step, where place) {
	script, dir := where.expand(c.withLasting(s.Run)), where.expand(cmp.Or(s.Dir, where.Dir))
	shell := where.expand(cmp.Or(s.Shell, where.Shell)).text
	d := draft{dir: c.inRepository(dir.text), statements: c.lasting, pipefail: strictPipes.MatchString(shell)}
	unusable := max(script.kind, dir.kind)
	for env, i := where.get("env"), 0; i < len(env.keys); i++ {
		switch name, v := env.keys[i], env.items[i]; {
		case v.known() && v.text == "":
		case v.known() && variableName.MatchString(name):
			d.variables = append(d.variables, assignment(name, v.text))
		case strings.Contains(script.text, name):
			unusable = max(unusable, v.kind)
		}
	}
	statements, err := statementsOf(cmp.Or(script.text, embedded.ReplaceAllString(s.Run, "x")))
	gravest := noise
	for _, st := range statements {
		gravest = max(gravest, st.role)
	}
	installing := where.onlyInstalls ||
		len(c.Gates) == 0 && commands().Installs.MatchString(s.Name) && !commands().Checks.MatchString(s.Name)
	reinstalls := slices.ContainsFunc(statements, func(st statement) bool {
		return st.role == dependencies && len(c.Gates) > 0 &&
			slices.ContainsFunc(c.Installs, Install{Dir: d.dir, Stack: stackOf(st.commands[0])}.Repeats)
	})
	switch {
	case script.known() && script.text == "", err == nil && gravest <= state && unusable >= unknown:
	case gravest == needsRoot && installing:
	case obstacles[gravest] != "":
		c.leave(s, obstacles[gravest])
		c.leadsUp = c.leadsUp || gravest == outward
	case unusable == secret:
		c.leave(s, needsSecret)
	case unusable == unknown,
		where.uncertain && gravest == unclear && !installing && kindOf(commands().Words, s.Name) == "":
		c.leave(s, "it uses a value that only CI's own run has")
	case err != nil || !usableShell.MatchString(shell) || !fs.ValidPath(d.dir):
		c.leave(s, "it is not a shell script that runs in the repository")
	case reinstalls:
		c.leave(s, "this step and those after it change the dependencies")
		c.ended = true
	default:
		c.sort(d, statements, []string{s.Name, where.label}, where, installing)
	}
}

var intoFolder = regexp.MustCompile(`^cd ([\w./-]+)$`)

// sort makes a gate or an install of each statement that is one, together with those that lead up to it.
func (c *cell) sort(d draft, statements []statement, names []string, where place, installing bool) {
	has := func(r role) bool {
		return slices.ContainsFunc(statements, func(s statement) bool { return s.role == r })
	}
	installing = installing || (has(tool) || has(dependencies)) && !has(checking) && !has(inspection) &&
		!commands().Checks.MatchString(names[0])
	pending, installs := false, len(c.Installs) // pending: d has more than it carries
	if lead := c.lead; lead != nil && !installing {
		before := collect.Filter(lead.statements, func(s statement) bool { return s.role == files })
		if lead.dir != d.dir {
			move := "cd " + project.Quote(project.Relative(lead.dir, d.dir))
			before = append(before, statement{text: move, role: state, plain: true})
		}
		d.dir, statements = lead.dir, append(before, statements...)
	}
	c.lead = nil
	for _, s := range statements {
		folder := intoFolder.FindStringSubmatch(s.text)
		switch {
		case s.role == noise || s.role == dropped:
		case folder != nil && len(d.statements) == len(c.lasting) && len(c.root.At(path.Join(d.dir, folder[1])).Files()) > 0:
			d.dir = path.Join(d.dir, folder[1])
		case s.role == state:
			if d = d.with(s); s.lasting {
				c.lasting = collect.Filter(d.carried().statements, func(s statement) bool { // it may refer to them
					return !commands().State.MatchString(s.text)
				})
			}
		case s.role == dependencies && len(c.Gates) == 0, s.role == tool && !installing:
			c.install(d.with(s), stackOf(s.commands[0]), where)
			d, pending = d.carried(), false
		case s.role == checking && (!installing || !where.onlyInstalls && slices.ContainsFunc(s.commands, judges)):
			c.gate(d.with(s), names, where)
			d, pending = d.carried(), false
		case s.role == inspection && !pending && c.last != nil && c.last.dir == d.dir:
			// A gate's edits are undone before the next, so this joins the last, and the others' edits are made again.
			c.Gates = c.Gates[:len(c.Gates)-1]
			c.gate(c.afterEdits().with(slices.Concat(d.statements[len(c.lasting):], []statement{s})...), names, where)
			c.editors = nil
		default:
			d, pending = d.with(s), true
		}
	}
	switch onlyFiles := !slices.ContainsFunc(d.statements, func(s statement) bool { return s.role > files }); {
	case !pending:
	case installing && (len(c.Gates) == 0 || !has(dependencies)), onlyFiles && len(c.Installs) > installs:
		c.install(d, "", where)
	case onlyFiles:
		c.lead = &d
	default:
		c.gate(d, names, where)
	}
}

// afterEdits is the latest gate, led by the earlier ones in its folder that may have changed files.
func (c *cell) afterEdits() draft {
	d := *c.last
	for _, earlier := range slices.Backward(c.editors) {
		if earlier != c.last && earlier.dir == d.dir {
			d.statements = slices.Concat(earlier.statements, d.statements)
		}
	}
	return d
}

var download = regexp.MustCompile(`^(curl|wget) `)

func (c *cell) install(d draft, stack string, where place) {
	in := Install{Dir: d.dir, Command: d.command(), Stack: stack}
	in.Python = slices.ContainsFunc(d.commands(), commands().Python.MatchString)
	in.Guessed = !where.onlyInstalls && slices.ContainsFunc(d.commands(), func(command string) bool {
		return roleOf(command) == unclear || download.MatchString(bare(command))
	})
	c.Installs = append(c.Installs, in)
}

func (c *cell) gate(d draft, names []string, where place) {
	g := evidence.Gate{Name: c.kindOf(d, names), Command: d.command(), Paths: where.paths, Job: c.Name}
	if d.dir != "." {
		g.Dir = d.dir
	}
	c.Gates, c.last = append(c.Gates, g), &d
	if collect.OneOf(g.Name, Check, project.Build, formatting) {
		c.editors = append(c.editors, &d)
	}
	for _, command := range d.commands() {
		if fetch := prefetch(command); fetch != "" {
			c.install(draft{dir: d.dir, variables: d.variables}.with(statement{text: fetch, plain: true}), "", where)
		}
	}
}

// Check is the kind of a gate that is none of the usual ones.
const Check = "check"

const formatting = "format"

// kindOf asks the commands, then the package scripts that they call, and then the step's and the job's names.
func (c *cell) kindOf(d draft, names []string) string {
	kinds := collect.Set{}
	for _, command := range d.commands() {
		if kind := kindOfCommand(command); kind != "" && roleOf(command) == checking {
			kinds.Add(kind)
		} else {
			kinds.Add(c.kindsInScript(d.dir, command, 0)...)
		}
	}
	for _, rule := range commands().Words {
		if kinds[rule.Name] {
			return rule.Name
		}
	}
	if slices.ContainsFunc(d.statements, func(s statement) bool { return s.role == unclear }) &&
		!slices.ContainsFunc(d.statements, func(s statement) bool { return s.role == inspection }) {
		if kind := kindOf(commands().Words, names[0]); kind != "" {
			return kind
		}
		if len(c.Gates) == 0 && slices.ContainsFunc(d.commands(), runsAnything.MatchString) &&
			kindOf(commands().Words, names[1]) == project.Test {
			return project.Test
		}
	}
	return Check
}

var (
	scriptCall   = regexp.MustCompile(`^(?:p?npm|yarn|bun) (?:run(?:-script)? )?([\w:.-]+)`)
	runsAnything = regexp.MustCompile(`^(make|just|task|bash|sh|\./|bundle exec rake|(\S+ ){0,4}(tox|nox)\b)`)
)

func (c *cell) kindsInScript(dir, command string, depth int) (kinds []string) {
	var manifest struct{ Scripts map[string]string }
	name := scriptCall.FindStringSubmatch(command)
	if name == nil || depth > 2 || json.Unmarshal([]byte(c.root.At(dir).Read("package.json")), &manifest) != nil {
		return nil
	}
	for _, inner := range collect.First(strings.Split(manifest.Scripts[name[1]], "&&"), 10) {
		inner = strings.TrimSpace(inner)
		if kind := kindOfCommand(inner); kind != "" {
			kinds = append(kinds, kind)
		} else {
			kinds = append(kinds, c.kindsInScript(dir, inner, depth+1)...)
		}
	}
	return kinds
}
