package phase

import (
	"context"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"text/template"

	"colony.example/colony/internal/job/naming"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/datafile"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/workspace"
)

func init() { defined[run.RecordPhase] = writeRecords }

//go:embed record.tmpl
var recordFile string

var recordText = datafile.Templates(recordFile, template.FuncMap{
	"line": markup.OneLine, "trim": strings.TrimSpace, "join": strings.Join, "fence": markup.Fence, "tasks": prompt.Tasks,
	"inc": func(i int) int { return i + 1 },
})

// writeRecords commits the changelog entry and the records that the settings ask for. No agent has a hand in that.
func writeRecords(ctx context.Context, a attempt) (run.Outcome, error) {
	var files []workspace.File
	for kind, name := range naming.Records(a.Job) {
		if text := strings.TrimSpace(recordText(string(kind), a.Run)); text != "" {
			text = a.Redact(fmt.Sprintf("# %s: %s\n\n%s\n", a.Text.Title(a.Run.Title(), 200), kind, text))
			files = append(files, workspace.File{Path: name, Mode: workspace.Regular, Content: []byte(text)})
		}
	}
	changelog, err := changelog(ctx, a)
	if err != nil {
		return nil, err
	}
	draft := a.NextCommit()
	draft.Message = naming.Message(a.Job,
		"Record the change", "Colony wrote these files from the run's plan and review.", naming.RecordPaths(a.Job))
	saved, err := a.Mirror.Write(ctx, append(files, changelog...), draft)
	a.KeepCommits(saved.Bundle)
	return run.Recorded{Head: saved.Head}, err
}

// changelog is the file with the run's entry, or nothing if none is wanted or the change has written one already.
func changelog(ctx context.Context, a attempt) ([]workspace.File, error) {
	tree, err := a.Mirror.Tree(ctx, a.Run.Work.Head)
	if err != nil || !a.Run.Policy.Records.Changelog {
		return nil, err
	}
	name, inside := tree.Resolve(naming.Changelog)
	changed, err := a.ChangedBy(ctx, a.Run.Work.Head)
	if err != nil || !inside || slices.Contains(changed, name) {
		return nil, err
	}
	old, err := fs.ReadFile(tree, name)
	if errors.Is(err, fs.ErrNotExist) {
		old, err = []byte("# Changelog\n"), nil
	}
	entry := a.Text.Title(a.Run.Changelog(), 500) + naming.Numbered(a.Job, " (#%d)")
	return []workspace.File{{Path: name, Mode: workspace.Regular, Content: []byte(withEntry(string(old), entry))}}, err
}

var (
	unreleased = regexp.MustCompile(`(?im)^\x{feff}?#+ *\[?unreleased\b.*(\n|$)(\r?\n)*`)
	release    = regexp.MustCompile(`(?m)^##+ |^#+ *\[?v?\d`)
)

// withEntry puts an entry first under "Unreleased", in the file's own line endings and bullets.
func withEntry(changelog, entry string) string {
	newline := "\n"
	if strings.Contains(changelog, "\r\n") {
		newline = "\r\n"
	}
	gap := newline + newline
	at, heading := len(changelog), "## Unreleased"+gap
	if found := unreleased.FindStringIndex(changelog); found != nil {
		at, heading = found[1], ""
	} else if found := release.FindStringIndex(changelog); found != nil {
		at = found[0]
	}
	before, after := strings.TrimRight(changelog[:at], "\r\n"), changelog[at:]
	if before != "" {
		before += gap
	}
	switch {
	case heading == "" && (strings.HasPrefix(after, "- ") || strings.HasPrefix(after, "* ")):
		return before + after[:2] + entry + newline + after
	case after == "":
		return before + heading + "- " + entry + newline
	}
	return before + heading + "- " + entry + gap + after
}
