package workflow

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/text/collect"
)

// A statement is one part of a step's script.
type statement struct {
	text     string
	commands []string // the simple ones in it
	role     role
	plain    bool // any shell runs it alike, and && can join it to the next
	lasting  bool // it sets a variable for the job's later steps too
}

// inseparable scripts decide for themselves what a failure means.
var inseparable = regexp.MustCompile(`(?m)\$\?|^\s*(set \+e|trap )|\bexit (0\b|"?\$)|\|\| *\w+=`)

// goHome is where a runner has what go install makes.
var goHome = regexp.MustCompile(`(~|\$HOME|\$\{HOME\})/go\b`)

// statementsOf cuts a script into the parts that could each be a step.
func statementsOf(script string) (all []statement, err error) {
	script = goHome.ReplaceAllLiteralString(script, "$GOPATH")
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil, err
	}
	var add func(*syntax.Stmt)
	add = func(s *syntax.Stmt) {
		if chain, ok := s.Cmd.(*syntax.BinaryCmd); ok && chain.Op == syntax.AndStmt && !isTest(chain.X) && !s.Negated {
			add(chain.X)
			add(chain.Y)
		} else {
			all = append(all, statementOf(s))
		}
	}
	for _, s := range file.Stmts {
		add(s)
	}
	if len(all) > 1 && inseparable.MatchString(script) {
		whole := statement{text: strings.TrimSpace(script), role: unclear}
		for _, s := range all {
			whole.commands, whole.role = append(whole.commands, s.commands...), max(whole.role, s.role)
		}
		return []statement{whole.judging()}, nil
	}
	return all, nil
}

// judging keeps a statement that runs tests from being taken for the lesser things that it also does.
func (s statement) judging() statement {
	if s.role > checking && s.role <= dropped && slices.ContainsFunc(s.commands, judges) {
		s.role = checking
	}
	return s
}

var test = regexp.MustCompile(`^(\[|test |! |grep |command -v )`)

func isTest(s *syntax.Stmt) bool { return test.MatchString(printed(s)) }

func printed(node syntax.Node) string {
	var text strings.Builder
	_ = syntax.NewPrinter(syntax.SingleLine(true)).Print(&text, node) // a Builder takes all that it is given
	return strings.TrimSpace(text.String())
}

var (
	bashism = regexp.MustCompile(`\{\S*(,|\.\.)\S*\}|\$\{\w+[^\w}:]|\$'|[<>]\(|&>|<<|=\(|` +
		`^(source|pushd|popd|shopt|set|declare) `)
	remembers = regexp.MustCompile(`^echo ("[^"]*"|'[^']*'|\S+) >>"?\$\{?GITHUB_(ENV|PATH)\}?"?$`)
)

func statementOf(node *syntax.Stmt) statement {
	s := statement{text: printed(node)}
	if match := remembers.FindStringSubmatch(s.text); match != nil {
		s = statement{text: "export " + match[1], role: state, plain: true, lasting: true}
		if match[2] == "PATH" {
			s.text = "export PATH=" + match[1] + `:"$PATH"`
		}
		return s
	}
	syntax.Walk(node, func(n syntax.Node) bool {
		if c, ok := n.(*syntax.CallExpr); ok && len(c.Args) > 0 {
			command := strings.Join(collect.Texts(c.Args, func(w *syntax.Word) string { return printed(w) }), " ")
			s.commands, s.role = append(s.commands, command), max(s.role, roleOf(command))
		} else if inner, ok := n.(*syntax.Stmt); ok && inner.Background {
			s.role = max(s.role, serves)
		} else if loop, ok := n.(*syntax.WhileClause); ok && strings.Contains(printed(loop), "sleep ") {
			s.role = max(s.role, serves)
		}
		return true
	})
	switch c := node.Cmd.(type) {
	case *syntax.CallExpr:
		s.plain = !bashism.MatchString(s.text)
		if len(c.Args) == 0 && s.role < dropped && !slices.ContainsFunc(s.commands, runsTests) {
			s.role = state
		}
	case *syntax.DeclClause, *syntax.FuncDecl:
		if s.plain = strings.HasPrefix(s.text, "export ") && !bashism.MatchString(s.text); s.role < dropped {
			s.role = state
		}
	}
	if s.role == noise && writesFile.MatchString(s.text) {
		s.role = files
	} else if s.role == unclear && slices.ContainsFunc(s.commands, commands().Inspection.MatchString) {
		s.role = inspection // as in a test of what git status prints
	}
	return s.judging()
}

var writesFile = regexp.MustCompile(`>\s*["']?[\w.~]`)

// runnerVariables stand in for those that a job has on GitHub.
var runnerVariables = []string{
	`GITHUB_WORKSPACE="$(git rev-parse --show-toplevel)"`, `RUNNER_TEMP="$TMPDIR"`, "RUNNER_OS=Linux", "RUNNER_ARCH=X64",
	"GITHUB_ENV=/dev/null", "GITHUB_PATH=/dev/null", "GITHUB_OUTPUT=/dev/null", "GITHUB_STEP_SUMMARY=/dev/null",
}

// join makes one command for sh of some statements, with the variables that they need.
func join(variables []string, statements []statement, pipefail bool) string {
	texts := collect.Texts(statements, func(s statement) string { return s.text })
	all := strings.Join(slices.Concat(variables, texts), "\n")
	for _, variable := range slices.Backward(runnerVariables) {
		if name, _, _ := strings.Cut(variable, "="); strings.Contains(all, name) {
			variables = slices.Insert(slices.Clone(variables), 0, variable)
		}
	}
	plain := !slices.ContainsFunc(statements, func(s statement) bool { return !s.plain })
	switch {
	case plain && len(texts) == 1 && !strings.Contains(all, "$"):
		return strings.Join(append(slices.Clip(variables), texts...), " ")
	case plain:
		return strings.Join(append(exports(variables), texts...), " && ")
	case pipefail && strings.Contains(all, " | "):
		texts = slices.Insert(texts, 0, "set -o pipefail")
	}
	return "bash -ec " + project.Quote(strings.Join(append(exports(variables), texts...), "\n"))
}

// exports gives the runner's variables a command each, since the others may refer to them.
func exports(variables []string) []string {
	own := collect.Filter(variables, func(v string) bool { return !slices.Contains(runnerVariables, v) })
	all := collect.Texts(variables[:len(variables)-len(own)], func(v string) string { return "export " + v })
	if own != nil {
		all = append(all, "export "+strings.Join(own, " "))
	}
	return all
}

var runnerVariable = regexp.MustCompile(`\$\{(GITHUB_WORKSPACE|RUNNER_TEMP)\}`)

// assignment keeps a value as text, but for the folders that only the shell knows.
func assignment(name, value string) string {
	folders, quoted := runnerVariable.FindAllString(value, -1), ""
	for i, piece := range runnerVariable.Split(value, -1) {
		if piece != "" {
			quoted += project.Quote(piece)
		}
		if i < len(folders) {
			quoted += `"` + folders[i] + `"`
		}
	}
	return name + "=" + cmp.Or(quoted, "''")
}
