package cli

import (
	"bufio"
	"cmp"
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"text/template"

	"github.com/charmbracelet/x/ansi"
	"github.com/spf13/cobra"
	"golang.org/x/term"
	"mvdan.cc/sh/v3/syntax"

	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/datafile"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/text/secret"
	"colony.example/colony/internal/text/words"
	"colony.example/colony/internal/ui/report"
)

// terminal is a command's way to a person, or to a program. Nothing that an issue or an agent wrote can steer it.
type terminal struct {
	json    bool
	secrets secret.Scanner
	input   *bufio.Reader
}

func (t *terminal) addJSONFlag(cmd *cobra.Command) {
	cmd.PersistentFlags().BoolVar(&t.json, "json", false, "")
}

// interactive reports whether a person is there to be asked, and to watch.
func (t *terminal) interactive() bool {
	return !t.json && term.IsTerminal(int(os.Stdin.Fd())) && term.IsTerminal(int(os.Stdout.Fd()))
}

// width is zero unless the output is a terminal.
func width() int {
	columns, _, _ := term.GetSize(int(os.Stdout.Fd()))
	return columns
}

// print writes lines for people. On a narrow terminal each breaks between words, under its own indentation.
func (t *terminal) print(format string, args ...any) {
	if t.json {
		return
	}
	for line := range strings.SplitSeq(markup.VisibleCharacters(t.secrets.Redact(fmt.Sprintf(format, args...))), "\n") {
		text := strings.TrimLeft(line, " ")
		indent := line[:len(line)-len(text)]
		// A command stays whole, to be copied.
		isCommand := strings.HasPrefix(text, "colony ") || strings.HasPrefix(text, "git ")
		if room := width() - len(indent); room > 10 && !isCommand {
			text = strings.Join(wrap(text, room), "\n"+indent)
		}
		fmt.Println(indent + text)
	}
}

// wrap breaks only at spaces, so that a path or a flag can be copied.
func wrap(text string, room int) (lines []string) {
	for word := range strings.SplitSeq(text, " ") {
		if last := len(lines) - 1; last >= 0 && ansi.StringWidth(lines[last]+" "+word) <= room {
			lines[last] += " " + word
		} else {
			lines = append(lines, word)
		}
	}
	return lines
}

// say is print for one line.
func (t *terminal) say(format string, args ...any) {
	t.print("%s", markup.OneLine(fmt.Sprintf(format, args...)))
}

// quote prints someone else's text, indented.
func (t *terminal) quote(text string) { t.print("%s", quoted(text)) }

func quoted(text string) string {
	return "  " + strings.ReplaceAll(markup.Unfence(strings.TrimSpace(text)), "\n", "\n  ")
}

//go:embed output.tmpl
var outputFile string

var output = datafile.Templates(outputFile, template.FuncMap{
	"line": markup.OneLine, "quote": quoted, "shell": shellWords, "abridge": abridge, "count": words.Count,
	"head": func(n int, s string) string { return strings.Join(collect.First(strings.Split(s, "\n"), n), "\n") },
	"cost": func(m money.Amount, reported bool) string {
		return message.Cost(run.Spend{Cost: m, Reported: reported})
	},
})

// tell prints a part of output.tmpl.
func (t *terminal) tell(part string, data any) {
	if text, ok := strings.CutSuffix(output(part, data), "\n"); ok {
		t.print("%s", text)
	}
}

// shellWords are as they must be typed.
func shellWords(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i], _ = syntax.Quote(word, syntax.LangBash) // it refuses only a null byte
	}
	return strings.Join(quoted, " ")
}

func (t *terminal) tables(tables ...report.Table) {
	var out strings.Builder
	_ = report.WriteText(&out, width(), tables...) // a builder does not fail
	if out.Len() > 0 {
		t.print("%s", strings.TrimSuffix(out.String(), "\n"))
	}
}

// result prints a value for programs.
func (t *terminal) result(value any) error {
	if !t.json {
		return nil
	}
	encoded, err := json.Marshal(value)
	if err == nil {
		_, err = fmt.Println(t.secrets.Redact(string(encoded)))
	}
	return err
}

var errNoAnswer = errors.New("there was no answer, so nothing was done")

// ask returns a line, or the default for an empty one.
func (t *terminal) ask(ctx context.Context, question, fallback string) (string, error) {
	if fallback != "" {
		question += " [" + fallback + "]"
	}
	if question = markup.OneLine(question); width() > 0 && len(question) > width()-12 {
		t.print("%s", question)
		question = ">"
	}
	fmt.Print(question + " ")
	if t.input == nil {
		t.input = bufio.NewReader(os.Stdin)
	}
	answers := make(chan string, 1)
	go func() {
		defer close(answers)
		if line, err := t.input.ReadString('\n'); err == nil || (errors.Is(err, io.EOF) && line != "") {
			answers <- line
		}
	}()
	select {
	case line, answered := <-answers:
		if answered {
			return cmp.Or(strings.TrimSpace(line), fallback), nil
		}
	case <-ctx.Done():
	}
	fmt.Println()
	return "", errNoAnswer
}

// confirm asks until it has a yes or a no.
func (t *terminal) confirm(ctx context.Context, question string, fallback bool) (bool, error) {
	for {
		answer, err := t.ask(ctx, question+map[bool]string{true: " [Y/n]", false: " [y/N]"}[fallback], "")
		switch answer = strings.ToLower(answer); {
		case err != nil:
			return false, err
		case answer == "":
			return fallback, nil
		case answer == "y" || answer == "yes" || answer == "n" || answer == "no":
			return answer[0] == 'y', nil
		}
	}
}

// consent is confirm, where a no ends the command.
func (t *terminal) consent(ctx context.Context, question string, fallback bool) error {
	if agreed, err := t.confirm(ctx, question, fallback); !agreed {
		return cmp.Or(err, errors.New("nothing was done"))
	}
	return nil
}
