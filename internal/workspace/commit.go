package workspace

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"colony.example/colony/internal/run/vcs"
)

// Draft is a commit that Colony is about to write.
type Draft struct {
	Base     vcs.Commit // where the run's own commits start
	Incoming vcs.Commit // what the run merges in, if anything
	Parent   vcs.Commit
	Merge    bool // Incoming is the second parent
	Author   vcs.Author
	Message  string
	Reword   func(changed []string) string // gives Accept the message once it knows what has changed; may be nil
	Against  vcs.Commit                    // for Saved.Diff; zero for none
	Withhold func(path string) bool        // paths whose edits Accept leaves out; may be nil
}

// Squash writes one commit with head's tree and date. Doing so again gives the same commit.
func (m *Mirror) Squash(ctx context.Context, head vcs.Commit, draft Draft) (vcs.Commit, error) {
	date, err := m.git.line(ctx, "log", "-1", "--format=%cI", head.SHA, "--")
	if err != nil {
		return vcs.Commit{}, err
	}
	return commitTree(ctx, m.git.with("GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date), head.Tree, draft)
}

// File is a file of Colony's own making. With no Mode, it is removed.
type File struct {
	Path    string
	Mode    Mode
	Content []byte
}

// Write commits files over the draft's parent. The mirror gets the result only through Restore.
func (m *Mirror) Write(ctx context.Context, files []File, draft Draft) (Saved, error) {
	quarantine, err := m.quarantine(ctx)
	if err != nil {
		return Saved{}, err
	}
	defer os.RemoveAll(quarantine.dir)
	objects, err := writeBlobs(ctx, quarantine, files)
	if err != nil {
		return Saved{}, err
	}
	entries := map[string]Entry{}
	for i, file := range files {
		entries[file.Path] = Entry{Mode: cmp.Or(file.Mode, Absent), Object: objects[i]}
	}
	tree, err := overlay(ctx, quarantine, draft.Parent.Tree, entries)
	if err != nil {
		return Saved{}, err
	}
	return commit(ctx, quarantine, tree, draft)
}

// writeBlobs returns the ID of each file's content.
func writeBlobs(ctx context.Context, g git, files []File) ([]string, error) {
	var stream []byte
	for _, file := range files {
		stream = fmt.Appendf(stream, "blob\nmark :1\ndata %d\n%s\nget-mark :1\n", len(file.Content), file.Content)
	}
	ids, err := g.feed(stream).output(ctx, "fast-import", "--quiet")
	return strings.Fields(string(ids)), err
}

// overlay makes a tree from another by way of the repository's index.
func overlay(ctx context.Context, g git, tree string, entries map[string]Entry) (string, error) {
	var lines strings.Builder
	for path, entry := range entries {
		fmt.Fprintf(&lines, "%s %s\t%s\x00", entry.Mode, entry.Object, path)
	}
	if err := g.run(ctx, "read-tree", tree); err != nil {
		return "", err
	}
	if err := g.feed([]byte(lines.String())).run(ctx, "update-index", "-z", "--index-info"); err != nil {
		return "", err
	}
	return g.line(ctx, "write-tree")
}

// commit writes the draft and bundles the run's commits, unless there is nothing to commit.
func commit(ctx context.Context, g git, tree string, draft Draft) (Saved, error) {
	if tree == draft.Parent.Tree && !draft.Merge {
		return Saved{Head: draft.Parent}, nil
	}
	head, err := commitTree(ctx, g, tree, draft)
	if err != nil {
		return Saved{}, err
	}
	if err := g.run(ctx, "update-ref", "refs/heads/saved", head.SHA); err != nil {
		return Saved{}, err
	}
	args := []string{"bundle", "create", "--quiet", "-", "refs/heads/saved", "^" + draft.Base.SHA}
	if draft.Incoming.SHA != "" {
		args = append(args, "^"+draft.Incoming.SHA)
	}
	bundle, err := g.atMost(MaxBundle).output(ctx, args...)
	if errors.Is(err, errTooMuchOutput) {
		return Saved{}, &UnfitError{fmt.Sprintf("its commits add up to more than %d MiB", MaxBundle>>20)}
	}
	return Saved{Head: head, Bundle: bundle}, err
}

func commitTree(ctx context.Context, g git, tree string, draft Draft) (vcs.Commit, error) {
	args := []string{"commit-tree", tree, "-p", draft.Parent.SHA}
	if draft.Merge {
		args = append(args, "-p", draft.Incoming.SHA)
	}
	who := draft.Author
	g = g.with("GIT_AUTHOR_NAME="+who.Name, "GIT_AUTHOR_EMAIL="+who.Email,
		"GIT_COMMITTER_NAME="+who.Name, "GIT_COMMITTER_EMAIL="+who.Email)
	sha, err := g.feed([]byte(draft.Message)).line(ctx, args...)
	return vcs.Commit{SHA: sha, Tree: tree}, err
}

// SignedCommit is a commit for GitHub to write and sign.
type SignedCommit struct {
	Message  string
	Parents  []string
	FromTree string
	Files    []SignedFile // laid over FromTree, they must give Tree
	Tree     string
}

// SignedFile is one path of a SignedCommit.
type SignedFile struct {
	Path    string
	Mode    string
	Content []byte
	Deleted bool
}
