package cli

import (
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "write docs/cli.md afresh")

const (
	referenceFile = "../../docs/cli.md"
	referenceMark = "<!-- The rest is written by: go test ./internal/cli -run Reference -update -->\n"
)

func TestTheReferenceHasEveryCommandAndFlag(t *testing.T) {
	page, err := os.ReadFile(referenceFile)
	if err != nil {
		t.Fatal(err)
	}
	introduction, _, _ := strings.Cut(string(page), referenceMark)
	want := introduction + referenceMark
	for _, cmd := range rootCommand().Commands() {
		want += describe(cmd)
	}
	if *update {
		err = os.WriteFile(referenceFile, []byte(want), 0o644)
	} else if diff := cmp.Diff(want, string(page)); diff != "" {
		err = fmt.Errorf("docs/cli.md is out of date; run this test with -update (-want +got):\n%s", diff)
	}
	if err != nil {
		t.Error(err)
	}
}

// describe is a command's help, and that of its subcommands, as Markdown.
func describe(cmd *cobra.Command) string {
	whose := "See [whose runs](#whose-runs)."
	about := strings.NewReplacer("\n"+whichRecords, " "+whose, "\n"+whichBacklog, " "+whose).Replace(cmd.Long)
	if about == "" {
		about = cmd.Short + "."
	}
	if cmd.HasAvailableInheritedFlags() {
		about += " It also takes the flags of `" + cmd.Parent().CommandPath() + "`."
	}
	page := "\n## " + cmd.CommandPath() + "\n\n" + about
	page += "\n\n```sh\n" + strings.TrimSuffix(cmd.UseLine(), " [flags]") + "\n"
	for example := range strings.Lines(cmd.Example) {
		if example = strings.TrimSpace(example); example != cmd.CommandPath() {
			page += example + "\n"
		}
	}
	page += "```\n"
	if cmd.HasAvailableLocalFlags() {
		page += "\n| Flag | |\n|---|---|\n"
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
		page += fmt.Sprintf("| `%s` | %s |\n", name, usage)
	})
	for _, sub := range cmd.Commands() {
		page += describe(sub)
	}
	return page
}
