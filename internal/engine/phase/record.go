package phase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/workspace"
)

const changelogFile = "CHANGELOG.md"

// record commits the changelog entry and the artifacts that the settings ask for. No agent has a hand in that commit.
func (a *attempt) record(ctx context.Context) (run.Outcome, error) {
	var files []workspace.File
	for _, r := range a.records() {
		if r.text != "" {
			files = append(files, workspace.File{Path: r.path, Mode: workspace.Regular, Content: []byte(a.Text.Secrets.Redact(r.text))})
		}
	}
	if a.run.Policy.Records.Changelog {
		changelog, err := a.changelog(ctx)
		if err != nil {
			return nil, err
		}
		files = append(files, changelog...)
	}
	draft := a.draft()
	draft.Message = a.commitMessage("Record the change", "Colony wrote these files from the run's plan and review.", a.recordPaths())
	saved, err := a.mirror.Write(ctx, files, draft)
	a.keepCommits(saved.Bundle)
	return run.Recorded{Head: saved.Head}, err
}

type recordFile struct{ path, text string }

func (a *attempt) records() (files []recordFile) {
	work, folders := a.run.Work, a.run.Policy.Records
	add := func(folder, kind, text string) {
		if folder == "" {
			return
		}
		if strings.TrimSpace(text) != "" {
			text = fmt.Sprintf("# %s: %s\n\n%s\n", a.Text.Title(a.run.Title(), 200), kind, strings.TrimSpace(text))
		}
		files = append(files, recordFile{path.Join(folder, a.numbered("%d-")+a.slug()+"-"+kind+".md"), text})
	}
	var prd, review string
	if work.Plan != nil {
		prd = work.Plan.PRD
	}
	if round := work.CurrentRound(); round != nil {
		review = verdicts(*round) + "\n" + findings(round.Findings) + "\n"
	}
	if decision := work.CurrentDecision(); decision != nil {
		review += decision.Word() + ". " + decision.Summary
	}
	add(folders.PRDs, "prd", prd)
	add(folders.Tasks, "tasks", tasks(a.run.Tasks()))
	add(folders.Reviews, "review", review)
	add(folders.Proposals, "proposal", each(work.Guidance, func(_ int, patch string) string { return a.Text.Block(patch, "diff", len(patch)) }))
	return files
}

// recordPaths are Colony's to write, whatever a spec excludes.
func (a *attempt) recordPaths() (paths []string) {
	for _, r := range a.records() {
		paths = append(paths, r.path)
	}
	if a.run.Policy.Records.Changelog {
		paths = append(paths, changelogFile)
	}
	return paths
}

// changelog is the file with the run's entry, or nothing if the change has written one already.
func (a *attempt) changelog(ctx context.Context) ([]workspace.File, error) {
	work := a.run.Work
	tree, err := a.mirror.Tree(ctx, work.Head)
	if err != nil {
		return nil, err
	}
	name, inside := tree.Resolve(changelogFile)
	changed, err := a.changedBy(ctx, work.Head)
	if err != nil || !inside || slices.Contains(changed, name) {
		return nil, err
	}
	old, err := fs.ReadFile(tree, name)
	if errors.Is(err, fs.ErrNotExist) {
		old, err = []byte("# Changelog\n"), nil
	}
	sentence := a.run.Title()
	if work.Plan != nil {
		sentence = cmp.Or(strings.TrimSpace(work.Plan.Changelog), sentence)
	}
	entry := a.Text.Title(sentence, 500) + a.numbered(" (#%d)")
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
