package workspace

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"colony.example/colony/internal/run/vcs"
	"colony.example/colony/internal/text/collect"
)

// Limits on a run's work. They keep the host safe, so they apply before anything is checked out.
const (
	MaxBundle = 32 << 20  // as git packs it
	maxBytes  = 128 << 20 // of changed files, unpacked
	maxPaths  = 5000
)

// An UnfitError is work that Colony will not take from a sandbox at all.
type UnfitError struct{ Reason string }

func (e *UnfitError) Error() string { return e.Reason }

// Saved is a run's commits in a form that can be stored.
type Saved struct {
	Head     vcs.Commit
	Bundle   []byte // nil when there is nothing new
	Withheld string // a patch of what Draft.Withhold kept out

	// Accept's patches, for people: from the draft's parent, and from what the draft says to show it against.
	Edits, Diff string
}

var bundleTip = regexp.MustCompile(`(?m)^([0-9a-f]{40}) `)

// Accept takes the final tree from a bundle that sandboxed code made, and
// commits it. Nothing else of the bundle leaves the quarantine: not its
// commits, their messages or their authors. The mirror gets the result only
// through Restore.
func (m *Mirror) Accept(ctx context.Context, bundle []byte, draft Draft) (Saved, error) {
	quarantine, err := m.quarantine(ctx)
	if err != nil {
		return Saved{}, err
	}
	defer os.RemoveAll(quarantine.dir)

	header, pack, _ := bytes.Cut(bundle, []byte("\n\n"))
	tip := bundleTip.FindSubmatch(header)
	if tip == nil {
		return Saved{}, &UnfitError{"it is not a git bundle"}
	}
	// --strict makes the checks of `git fsck --strict`, on the new objects alone.
	if err := quarantine.feed(pack).run(ctx, "index-pack", "--stdin", "--fix-thin", "--strict"); err != nil {
		return Saved{}, errors.Join(ctx.Err(), &UnfitError{err.Error()})
	}
	tree, err := quarantine.line(ctx, "rev-parse", "--verify", string(tip[1])+"^{tree}")
	if err != nil {
		return Saved{}, errors.Join(ctx.Err(), &UnfitError{"its bundle holds no tree"})
	}
	if err := checkSize(ctx, quarantine, cmp.Or(draft.Incoming.Tree, draft.Base.Tree), tree); err != nil {
		return Saved{}, err
	}
	changes, err := diffTree(ctx, quarantine, draft.Parent.Tree, tree)
	if err != nil {
		return Saved{}, err
	}
	if draft.Reword != nil {
		draft.Message = draft.Reword(Paths(changes))
	}
	tree, withheld, err := withhold(ctx, quarantine, tree, changes, draft)
	if err != nil {
		return Saved{}, err
	}
	saved, err := commit(ctx, quarantine, tree, draft)
	if saved.Withheld = withheld; err == nil && saved.Bundle != nil && draft.Against.Tree != "" {
		saved.Edits = shownPatch(ctx, quarantine, draft.Parent.Tree, tree)
		if saved.Diff = saved.Edits; draft.Against.Tree != draft.Parent.Tree {
			saved.Diff = shownPatch(ctx, quarantine, draft.Against.Tree, tree)
		}
	}
	return saved, err
}

// shownPatch is empty if it cannot be made, which is no reason to lose the work.
func shownPatch(ctx context.Context, g git, fromTree, toTree string) string {
	patch, _ := g.output(ctx, append(slices.Clip(patchFlags), fromTree, toTree)...)
	return string(patch)
}

// withhold puts the parent's version back wherever the draft says, and returns what that undid as a patch.
func withhold(
	ctx context.Context, g git, tree string, changes []FileChange, draft Draft,
) (kept, patch string, err error) {
	if draft.Withhold == nil {
		return tree, "", nil
	}
	former := map[string]Entry{}
	for _, change := range changes {
		if draft.Withhold(change.Path) {
			former[change.Path] = change.Old
		}
	}
	if len(former) == 0 {
		return tree, "", nil
	}
	if kept, err = overlay(ctx, g, tree, former); err != nil {
		return "", "", err
	}
	undone, err := g.output(ctx, "diff-tree", "--patch", kept, tree)
	return kept, string(undone), err
}

// CheckSize holds somebody else's commit to the limits on an agent's, before anything checks it out.
func (m *Mirror) CheckSize(ctx context.Context, base, head vcs.Commit) error {
	return checkSize(ctx, m.git, base.Tree, head.Tree)
}

// Restore puts a run's saved commits in the mirror, which must hold their base.
func (m *Mirror) Restore(ctx context.Context, runID int64, saved Saved) error {
	if err := m.Borrow(ctx, saved); err != nil {
		return err
	}
	return m.git.run(ctx, "update-ref", "refs/colony/"+strconv.FormatInt(runID, 10), saved.Head.SHA)
}

// Borrow is Restore for commits that are wanted only for a while. With no ref to them, git will in time remove them.
func (m *Mirror) Borrow(ctx context.Context, saved Saved) error {
	if saved.Bundle == nil {
		return nil
	}
	_, pack, _ := bytes.Cut(saved.Bundle, []byte("\n\n"))
	return m.git.feed(pack).run(ctx, "index-pack", "--stdin", "--fix-thin")
}

// quarantine makes an empty repository that can read the mirror's objects.
func (m *Mirror) quarantine(ctx context.Context) (git, error) {
	bare, err := m.all.newBare(ctx)
	if err != nil {
		return git{}, err
	}
	err = os.WriteFile(filepath.Join(bare.dir, "objects", "info", "alternates"), []byte(m.Objects()+"\n"), 0o600)
	// A few bytes of pack can describe an object of any size.
	return bare.with("GIT_ALLOC_LIMIT=" + strconv.Itoa(maxBytes)), err
}

// checkSize counts files, not objects: a handful of trees can name a billion files.
func checkSize(ctx context.Context, g git, base, tree string) error {
	const room = maxPaths * 2048 // for git's listing of that many files, with their folders
	listing, err := g.output(ctx, "ls-tree", "-r", "-t", "-z", base)
	if err != nil {
		return err
	}
	// diff-tree holds every path in memory before it prints one. ls-tree can be cut short.
	var changes []FileChange
	if err = g.atMost(len(listing)+room).run(ctx, "ls-tree", "-r", "-t", "-z", tree); err == nil {
		changes, err = diffTree(ctx, g.atMost(room), "-t", base, tree)
	}
	files := collect.Filter(changes, func(c FileChange) bool { return c.Old.Mode != Folder && c.New.Mode != Folder })
	if errors.Is(err, errTooMuchOutput) || len(files) > maxPaths {
		return &UnfitError{fmt.Sprintf("it changes more than %d files", maxPaths)}
	}
	var total int64
	for _, c := range changes {
		total += c.Size
	}
	if total > maxBytes {
		return &UnfitError{fmt.Sprintf("its changed files add up to more than %d MiB", maxBytes>>20)}
	}
	return err
}
