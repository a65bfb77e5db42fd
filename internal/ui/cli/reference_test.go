package cli

import (
	"bytes"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "write docs/cli.md afresh")

// whoseRuns is the paragraph that several commands share, and that the page has only once.
var whoseRuns = regexp.MustCompile(`(?s)\n\n(In a checkout where Colony has worked|With --repo, or wherever).*`)

const (
	referenceFile = "../../../docs/cli.md"
	referenceMark = "<!-- The rest is written by: go test ./internal/ui/cli -run Reference -update -->\n"
)

func TestTheReferenceHasEveryCommandAndFlag(t *testing.T) {
	page, err := os.ReadFile(referenceFile)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), referenceMark)
	var want bytes.Buffer
	want.WriteString(introduction + referenceMark)
	for _, cmd := range rootCommand().Commands() {
		describe(&want, cmd)
	}
	if *update {
		err = os.WriteFile(referenceFile, want.Bytes(), 0o644)
	} else if diff := cmp.Diff(want.String(), string(page)); diff != "" {
		err = fmt.Errorf("docs/cli.md is out of date; run this test with -update (-want +got):\n%s", diff)
	}
	if err != nil {
		t.Error(err)
	}
}

// describe writes a command's help, and that of its subcommands, as Markdown.
func describe(page *bytes.Buffer, cmd *cobra.Command) {
	about := whoseRuns.ReplaceAllString(cmd.Long, " See [whose runs](#whose-runs).")
	if about == "" {
		about = cmd.Short + "."
	}
	if cmd.HasAvailableInheritedFlags() {
		about += " It also takes the flags of `" + cmd.Parent().CommandPath() + "`."
	}
	fmt.Fprintf(page, "\n## %s\n\n%s\n\n```sh\n%s\n", cmd.CommandPath(), about,
		strings.TrimSuffix(cmd.UseLine(), " [flags]"))
	for example := range strings.Lines(cmd.Example) {
		if example = strings.TrimSpace(example); example != cmd.CommandPath() {
			fmt.Fprintln(page, example)
		}
	}
	page.WriteString("```\n")
	if cmd.HasAvailableLocalFlags() {
		page.WriteString("\n| Flag | |\n|---|---|\n")
	}
	cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + strings.ToUpper(value))
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if !slices.Contains([]string{"", "0", "0s", "false", "[]"}, f.DefValue) {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(page, "| `%s` | %s |\n", name, usage)
	})
	for _, sub := range cmd.Commands() {
		describe(page, sub)
	}
}
