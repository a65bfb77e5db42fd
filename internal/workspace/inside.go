package workspace

import (
	_ "embed"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/language"
	"colony.example/colony/internal/run/vcs"
)

// These commands run inside the sandbox, in a checkout. Nothing rests on their
// honesty: whatever they produce goes through Mirror.Accept.

// Where ExportCommand leaves its results, under HOME.
const (
	BundleName  = "work.bundle"
	LeftOutName = "left-out" // the ignored paths that were written since setup, one to a line
)

//go:embed inside.sh
var functions string

// call runs a function of inside.sh, or any other command.
func call(args ...string) []string {
	return append([]string{"sh", "-ec", functions + `"$@"`, "colony"}, args...)
}

// ExportCommand bundles the checkout's files as they are, however the agent left its branch.
// Edits inside a submodule become a commit there, so that the guards see them.
func ExportCommand(parent vcs.Commit) []string {
	return call("export_work", parent.SHA, BundleName, LeftOutName)
}

// BeforeFormatCommand puts an agent's work in the index, where a formatter cannot reach it,
// and lists the files that differ from a commit.
func BeforeFormatCommand(parent vcs.Commit) []string { return call("before_format", parent.SHA) }

// FormatCommand runs a formatter, if any file has changed, and adds to the index what it did to those files.
func FormatCommand(formatter string) []string { return call("format", formatter) }

// AfterFormatCommand drops all else that the formatter did, which for one that was stopped is everything.
func AfterFormatCommand() []string { return call("after_format") }

// ResetCommand returns the tracked files to a commit.
func ResetCommand(commit vcs.Commit) []string { return call("reset", commit.SHA) }

// AdvanceCommand is a quicker ResetCommand for a checkout whose tracked files have not been touched.
func AdvanceCommand(commit vcs.Commit) []string { return call("advance", commit.SHA) }

// TryCommand checks out a commit with some files laid over it. It reads the input that is returned with it.
func TryCommand(over vcs.Commit, files []File) (command []string, input []byte) {
	input = fmt.Appendf(nil, "commit refs/colony/trial\ncommitter Colony <> 0 +0000\ndata 0\nfrom %s\n", over.SHA)
	for _, f := range files {
		if name := quotePath.Replace(f.Path); f.Mode == "" {
			input = fmt.Appendf(input, "D \"%s\"\n", name)
		} else {
			input = fmt.Appendf(input, "M %s inline \"%s\"\ndata %d\n%s\n", f.Mode, name, len(f.Content), f.Content)
		}
	}
	return call("try", strings.Join(scratchFolders(), " ")), input
}

// SetAsideCommand hides files and folders from the next command that is not one of these.
func SetAsideCommand(names []string) []string {
	return call(append([]string{"set_aside"}, names...)...)
}

// CleanCommand removes what commands have left since setup.
func CleanCommand() []string { return call("clean", "") }

var quotePath = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// ResumeCommand lays an interrupted call's files over the checkout, as edits that are yet to be committed.
func ResumeCommand(unfinished vcs.Commit) []string {
	return call("git", "read-tree", "-u", "--reset", unfinished.Tree)
}

// AfterSetupCommand drops what setup changed in tracked files. It keeps the files that
// setup made out of commits, also in a repository that does not ignore them itself.
func AfterSetupCommand(commit vcs.Commit) []string {
	dependencies := language.Gather(func(l *language.Language) []string { return l.Dependencies })
	return call("finish_setup", commit.SHA, strings.Join(scratchFolders(), " "), strings.Join(dependencies, " "))
}

// UnlockCommand readies a checkout in which a call was cut short, and fails if git can no longer work there.
func UnlockCommand() []string { return call("recover") }

func scratchFolders() []string {
	return language.Gather(func(l *language.Language) []string { return l.Scratch })
}

// InScratchFolder reports whether a path lies in a folder that tools write to as they run, such as __pycache__.
func InScratchFolder(name string) bool {
	return slices.ContainsFunc(scratchFolders(), func(dir string) bool { return strings.Contains("/"+name, "/"+dir+"/") })
}
