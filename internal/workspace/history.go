package workspace

import (
	"context"
	"errors"
	"strings"

	"colony.example/colony/internal/run/vcs"
)

// Has reports whether the mirror holds a commit.
func (m *Mirror) Has(ctx context.Context, commit vcs.Commit) bool {
	_, err := m.objects.read(ctx, commit.SHA+"^{commit}")
	return err == nil
}

// Contains reports whether a commit is in the history of another, or is that one.
func (m *Mirror) Contains(ctx context.Context, tip, commit vcs.Commit) bool {
	return tip == commit || m.git.run(ctx, "merge-base", "--is-ancestor", commit.SHA, tip.SHA) == nil
}

// MergeBase is where two commits' histories meet.
func (m *Mirror) MergeBase(ctx context.Context, a, b vcs.Commit) (vcs.Commit, error) {
	sha, err := m.git.line(ctx, "merge-base", a.SHA, b.SHA)
	if err != nil {
		return vcs.Commit{}, err
	}
	return m.resolve(ctx, sha)
}

func (m *Mirror) resolve(ctx context.Context, name string) (vcs.Commit, error) {
	commits, err := m.log(ctx, "-1", name)
	if err != nil {
		return vcs.Commit{}, err
	}
	return commits[0], nil
}

// Commits lists the commits after base up to head, oldest first, without those that a merge brought in.
func (m *Mirror) Commits(ctx context.Context, base, head vcs.Commit) ([]vcs.Commit, error) {
	return m.log(ctx, "--reverse", "--first-parent", base.SHA+".."+head.SHA)
}

// Saying lists the commits after base up to head whose message has a line.
func (m *Mirror) Saying(ctx context.Context, base, head vcs.Commit, line string) ([]vcs.Commit, error) {
	return m.log(ctx, "--grep=^"+line+"$", base.SHA+".."+head.SHA)
}

// Message is a commit's whole message.
func (m *Mirror) Message(ctx context.Context, commit vcs.Commit) (string, error) {
	return m.git.line(ctx, "log", "-1", "--format=%B", commit.SHA, "--")
}

func (m *Mirror) log(ctx context.Context, args ...string) ([]vcs.Commit, error) {
	out, err := m.git.output(ctx, append(append([]string{"log", "--format=%H %T"}, args...), "--")...)
	var commits []vcs.Commit
	for line := range strings.Lines(string(out)) {
		sha, tree, _ := strings.Cut(strings.TrimSpace(line), " ")
		commits = append(commits, vcs.Commit{SHA: sha, Tree: tree})
	}
	return commits, err
}

// Subjects lists the first lines of the latest commits' messages, but for merges and Colony's own.
func (m *Mirror) Subjects(ctx context.Context, tip vcs.Commit) ([]string, error) {
	return m.git.records(ctx, "log", "-z", "-100", "--no-merges", "--invert-grep", "--grep=^Colony-Run: ",
		"--format=%s", tip.SHA, "--")
}

// Mentions reports whether any text file in a commit may have one of some words in it.
func (m *Mirror) Mentions(ctx context.Context, commit vcs.Commit, words ...string) bool {
	err := m.git.run(ctx, "grep", "--quiet", "-I", "-E", strings.Join(words, "|"), commit.Tree, "--")
	failure, failed := errors.AsType[*GitError](err)
	return !failed || failure.stderr != "exit status 1"
}
