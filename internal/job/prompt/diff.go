package prompt

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/workspace"
)

const (
	maxInlineDiff   = 60 << 10 // what does not fit goes in a file
	maxSurroundings = 24 << 10 // of unchanged code, beyond a diff's usual three lines
	maxNamed        = 100      // files in a list
)

// Change adds the diff that the run answers for, and the rest of the pull request if there is more.
func (p *Prompt) Change(ctx context.Context) {
	work, from := p.job.Run.Work, p.job.Run.JudgedFrom()
	if from != work.MergeBase {
		p.Diff(ctx, "The pull request before this run, for context only", "before.diff", work.MergeBase, from)
	}
	p.Diff(ctx, "The change", "change.diff", from, work.Head)
	p.Data("Files in which an agent resolved a merge conflict: check that both sides survived", Bullets(work.Conflicts))
}

// Diff adds the difference between two commits, in some paths or all, with the functions that it touches if there is
// room. It only names the generated files, and the largest if all do not fit. The whole diff then goes in a file.
func (p *Prompt) Diff(ctx context.Context, title, file string, from, to vcs.Commit, paths ...string) {
	patch, err := p.job.Mirror.Patch(ctx, from.Tree, to.Tree, paths...)
	written, generated, failed := p.job.SortOut(ctx, patch)
	p.fail(cmp.Or(err, failed))

	shown, unshown := fit(written)
	text := join(shown)
	if len(unshown) == 0 && len(shown) > 0 {
		wide, err := p.job.Mirror.PatchInContext(ctx, from.Tree, to.Tree, paths...)
		p.fail(err)
		wanted := collect.CountBy(shown, pathOf)
		widened := join(collect.Filter(wide.Files, func(f workspace.FilePatch) bool { return wanted[f.Path] > 0 }))
		if len(widened) <= min(len(text)+maxSurroundings, maxInlineDiff) {
			text = widened
		}
	}
	if p.Data(title, text); len(generated)+len(unshown) == 0 {
		return
	}
	p.Files = append(p.Files, job.File{Name: file, Content: []byte(patch.Text)})
	p.Data(fmt.Sprintf("%s: too long to show here, so read these in `~/%s`", title, file), named(unshown))
	p.Data(fmt.Sprintf("%s: lock files and generated files, which `~/%s` has; "+
		"check that the rest accounts for them", title, file), named(generated))
}

// fit keeps as many files as it can, in their order.
func fit(files []workspace.FilePatch) (shown, unshown []workspace.FilePatch) {
	room, fits := maxInlineDiff, collect.Set{}
	bySize := func(a, b workspace.FilePatch) int { return len(a.Text) - len(b.Text) }
	for _, f := range slices.SortedStableFunc(slices.Values(files), bySize) {
		room -= len(f.Text)
		fits[f.Path] = room >= 0
	}
	for _, f := range files {
		if fits[f.Path] {
			shown = append(shown, f)
		} else {
			unshown = append(unshown, f)
		}
	}
	return shown, unshown
}

func pathOf(f workspace.FilePatch) string { return f.Path }

func join(files []workspace.FilePatch) string {
	return strings.Join(collect.Texts(files, func(f workspace.FilePatch) string { return f.Text }), "")
}

func named(files []workspace.FilePatch) string {
	return shortList(collect.Texts(files, func(f workspace.FilePatch) string {
		return fmt.Sprintf("%s (+%d -%d)", f.Path, f.Added, f.Removed)
	}))
}

func shortList(items []string) string {
	if len(items) > maxNamed {
		items = append(items[:maxNamed:maxNamed], fmt.Sprintf("and %d more", len(items)-maxNamed))
	}
	return Bullets(items)
}
