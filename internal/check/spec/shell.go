package spec

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var (
	shellPrompt = regexp.MustCompile(`(?m)^\$ (.*)$`)
	indent      = regexp.MustCompile(`(?m)^[ \t]+`)
	checkLine   = regexp.MustCompile(`(?m)^[^#\s](?:.*\\\n)*.*`)
	firstWord   = regexp.MustCompile(`^[!(\s]*(?:\w+=\S*\s+)*([^\s;|&)]*)`)
	programName = regexp.MustCompile(`^[a-z0-9][a-z0-9_+-]*(\.\d+)?$`)
)

func parseShell(command string) (*syntax.File, error) {
	return syntax.NewParser(syntax.Variant(syntax.LangPOSIX)).Parse(strings.NewReader(command), "")
}

// programs lists what a command runs. A name that is computed is empty.
func programs(node syntax.Node) []string {
	var names []string
	for node := range syntax.Preorder(node) {
		if call, ok := node.(*syntax.CallExpr); ok && len(call.Args) > 0 {
			names = append(names, call.Args[0].Lit())
		}
	}
	return names
}

// splitScript returns a block's commands. It keeps them together when one
// prepares the shell for the others, since each gets a shell of its own.
func splitScript(script string) []string {
	if prompted := shellPrompt.FindAllStringSubmatch(script, -1); prompted != nil {
		script = ""
		for _, match := range prompted {
			script += match[1] + "\n"
		}
	}
	if cutArrow(script).hasArrow { // not shell, but a check on each line
		return checkLine.FindAllString(indent.ReplaceAllString(script, ""), -1)
	}
	file, err := parseShell(script)
	if err != nil {
		return []string{script} // for the linter to reject
	}
	var commands []string
	for _, statement := range file.Stmts {
		if len(file.Stmts) > 1 && preparesShell(statement) || strings.Contains(script, "<<") {
			return []string{"set -e\n" + strings.TrimSpace(script)}
		}
		commands = append(commands, script[statement.Pos().Offset():statement.End().Offset()])
	}
	return commands
}

func preparesShell(statement *syntax.Stmt) bool {
	names := programs(statement)
	call, isCall := statement.Cmd.(*syntax.CallExpr)
	_, isFunction := statement.Cmd.(*syntax.FuncDecl)
	return statement.Background || isFunction || isCall && len(call.Args) == 0 ||
		len(names) > 0 && words().Stateful[names[0]]
}

func (b *builder) canRun(program string) bool {
	return program != "" && (words().Builtins[program] || words().Stateful[program] || b.exists(program))
}

func (b *builder) startsWithProgram(text string) bool {
	return b.canRun(firstWord.FindStringSubmatch(text)[1])
}

func (b *builder) lintCommand(item, command string) {
	file, err := parseShell(command)
	if err != nil {
		b.reject(item, "The command is not POSIX shell: %v.", err)
		return
	}
	if strings.ContainsAny(quoted.ReplaceAllString(command, ""), "“”‘’") {
		b.reject(item, "The command has curly quotes, which the shell takes for letters. Use straight ones.")
	}
	names := programs(file)
	if len(names) == 0 {
		b.reject(item, "This runs no program. Write a command, or a sentence for the reviewers.")
	}
	for i, name := range names {
		switch {
		case name == "" || strings.Contains(name, "/") || b.canRun(name): // the change may add a script
		case i == 0 && !programName.MatchString(name):
			b.reject(item, "%q is not a program. Write a command, or a sentence for the reviewers.", name)
		default:
			b.warn(item, "The program %q was not found. Setup or the change must provide it.", name)
		}
	}
}
