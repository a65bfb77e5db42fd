package command_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

func expect(t *testing.T, comment string, want ...command.Command) {
	t.Helper()
	if diff := cmp.Diff(want, command.Parse(comment)); diff != "" {
		t.Errorf("%q (-want +got)\n%s", comment, diff)
	}
}

func TestWaysToWriteACommand(t *testing.T) {
	for _, comment := range []string{
		"/colony build",
		"/Colony BUILD\r\n",
		"  /colony \t build  ",
		"\ufeff\u00a0/colony\u00a0build\u200b",
		"/colony build please",
		"/colony please build",
		"/colony: build, and thanks -- really!",
		"Looks right.\r\n/colony build\r\n--not-a-flag",
		"- one\n- two\n/colony build",
		"/colony build\n---",
		"> /colony cancel\n\n/colony build",
		"```\n/colony cancel\n```\n/colony build",
		"<!-- note -->\n/colony build",
		"<img width=\"9\" src=\"a.png\" />\n/colony build",
	} {
		expect(t, comment, command.Command{Verb: command.Build})
	}
}

func TestWhatIsNoCommand(t *testing.T) {
	for _, comment := range []string{
		"",
		"/colonyx build",
		"/colony/main.go is broken",
		"try /colony build",
		"`/colony build`",
		"`a\n/colony build\n`",
		"```\n/colony build\n```",
		"~~~sh\n/colony build",
		"- step\n  ```\n  /colony build\n  ```",
		"    /colony build",
		"> /colony build",
		"> they wrote\n/colony build",
		"<!--\n\n/colony build\n\n-->",
		"text <!--\n/colony build\n-->",
		"<img src=a>\n<!--\n/colony build\n-->",
		"<pre>\n/colony build\n</pre>",
	} {
		expect(t, comment)
	}
}

func TestArguments(t *testing.T) {
	expect(t, "/colony", command.Command{Verb: command.Help})
	expect(t, "/colony\nbuild", command.Command{Verb: command.Help})
	expect(t, "/colony waive\n\n    make ci", command.Command{Verb: command.Waive, Text: "    make ci"})
	expect(t, "/colony answer a\x00", command.Command{Verb: command.Answer, Text: "a\ufffd"})
	expect(t, "/colony answer --force, as in\r\n```\r\n/colony cancel\r\n```\r\n\r\n/colony status",
		command.Command{Verb: command.Answer, Text: "--force, as in\n```\n/colony cancel\n```"},
		command.Command{Verb: command.Status})
	for _, amount := range []string{"7.5", "$7.50", "$ 7.50", "7.50 USD", "7.50, please. Thanks!", "7.50.\nand more"} {
		expect(t, "/colony budget "+amount, command.Command{Verb: command.Budget, Amount: 750 * money.Cent})
	}
}

func TestEveryListedCommandWorks(t *testing.T) {
	fill := strings.NewReplacer("<number>", "1", "[--fix] [--decide]", "--fix --decide", "<usd>", "5")
	for _, entry := range command.Usage() {
		got := command.Parse(fill.Replace(entry.Syntax()))
		if len(got) != 1 || got[0].Verb != entry.Verb || got[0].Problem != "" {
			t.Errorf("%s gave %+v", entry.Syntax(), got)
		}
	}
}

func TestProblems(t *testing.T) {
	for comment, want := range map[string]string{
		"/colony biuld": "`biuld` is not a command. The nearest is `/colony build`, " +
			"and `/colony help` lists them all.",
		"/colony `@octocat<b>":          "`??octocat?b?` is not a command.",
		"/colony build --fix":           "`/colony build` has no option `--fix`.",
		"/colony cancel —now":           "has no option `—now`",
		"/colony answer \n\n":           "needs your answer",
		"/colony waive\n/colony status": "needs a reason",
		"/colony budget":                "needs the new cap",
		"/colony budget 0":              "needs the new cap",
		"/colony budget -5":             "needs the new cap",
		"/colony budget 1,500":          "needs the new cap",
		"/colony budget 1 500":          "needs the new cap",
		"/colony budget 20 EUR":         "needs the new cap",
	} {
		if got := command.Parse(comment); len(got) == 0 || !strings.Contains(got[0].Problem, want) {
			t.Errorf("%q gave %+v, want the problem %s", comment, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"/colony answer a\n```\nb\n```\n/colony budget $5", "/colony @a`\n> /colony", "<img >\n/colony retry --x`@y",
	} {
		f.Add(seed)
	}
	inert := regexp.MustCompile("^([A-Za-z .,]|`[^`@<\n]+`)*$")
	f.Fuzz(func(t *testing.T, comment string) {
		for i, c := range command.Parse(comment) {
			if i >= 5 || c.Verb == "" && c.Problem == "" || !inert.MatchString(c.Problem) {
				t.Errorf("command %d is %+v", i, c)
			}
		}
	})
}

func TestOptionsAndArguments(t *testing.T) {
	for line, want := range map[string]command.Command{
		"/colony review --FIX  —decide.":   {Verb: command.Review, Fix: true, Decide: true},
		"/colony build --base release/1.x": {Verb: command.Build, Base: "release/1.x"},
		"/colony review please":            {Verb: command.Review},
		"/colony forget #12, thanks":       {Verb: command.Forget, Lesson: 12},
		"/colony revise Use\r\nprintf":     {Verb: command.Revise, Text: "Use\nprintf"},
		"/colony merge --fix":              {Verb: command.Merge, Problem: "`/colony merge` has no option `--fix`."},
	} {
		if got := command.Parse(line); len(got) != 1 || got[0] != want {
			t.Errorf("%q gives %+v, want %+v", line, got, want)
		}
	}
}

func TestEveryCommandIsDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../docs/reference/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, entry := range command.Usage() {
		if !strings.Contains(string(page), "| `"+entry.Syntax()+"` |") {
			t.Errorf("%s is not documented", entry.Syntax())
		}
	}
}

func TestCommandsPastTheFifthAreAnsweredOnce(t *testing.T) {
	commands := command.Parse(strings.Repeat("/colony status\n", 8))
	if len(commands) != 6 || commands[4].Problem != "" || !strings.Contains(commands[5].Problem, "first five") {
		t.Errorf("the commands are %+v", commands)
	}
}

func TestAgainRepeatsACommandThatStartsARun(t *testing.T) {
	lines := []string{"/colony plan --base release/1.x", "/colony build --base v2", "/colony review --fix --decide"}
	for _, entry := range command.Usage() {
		if entry.Flow != "" {
			lines = append(lines, strings.Split(entry.Syntax(), " [")[0])
		}
	}
	for _, line := range lines {
		flow, request := command.Parse(line)[0].Starts()
		if got := command.Again(run.Run{Flow: flow, Request: request}); got != line {
			t.Errorf("%s is repeated as %s", line, got)
		}
	}
	// A merge's request has a base too, but the command takes none.
	if got := command.Again(run.Run{Flow: run.MergeFlow, Request: run.Request{Base: "main"}}); got != "/colony merge" {
		t.Errorf("a merge is repeated as %s", got)
	}
}
