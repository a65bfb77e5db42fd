package githubsim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/sourcegraph/go-diff/diff"
)

// A side is the head or the base of a pull request.
type side struct {
	repo        *Repo
	branch, sha string
}

func (r *Repo) side(branch string) side { return side{r, branch, r.tip(branch)} }

func (s side) is(r *Repo, branch string) bool { return s.repo == r && s.branch == branch }

func (s side) label() string { return s.repo.Owner + ":" + s.branch }

// checkComparable says why GitHub would not have an open pull request from head to base.
func (r *Repo) checkComparable(head side, base string) error {
	const resource = "PullRequest"
	baseSHA := r.tip(base)
	switch {
	case head.sha == "":
		return invalid(resource, "head")
	case baseSHA == "":
		return invalid(resource, "base")
	}
	for _, p := range r.pulls() {
		if p.state() == stateOpen && p.head.is(head.repo, head.branch) && p.base.branch == base {
			return rejected(resource, fmt.Sprintf("A pull request already exists for %s.", head.label()))
		}
	}
	switch mergeBase, _ := r.git("merge-base", baseSHA, head.sha); strings.TrimSpace(mergeBase) {
	case "":
		return rejected(resource, fmt.Sprintf("The %s branch has no history in common with %s", head.branch, base))
	case head.sha:
		return rejected(resource, fmt.Sprintf("No commits between %s and %s", base, head.branch))
	}
	return nil
}

// synchronize catches up with a new head, and with the base branch.
func (p *pull) synchronize(sender, head string) (err error) {
	r := p.repo
	p.head.sha, p.base.sha, p.trial, p.pusher = head, r.tip(p.base.branch), nil, sender
	if p.commits, err = r.log(p.base.sha + ".." + head); err != nil {
		return err
	}
	if p.files, err = p.diffAt(head); err != nil {
		return err
	}
	if _, err := r.git("update-ref", fmt.Sprintf("%s%d/head", pullPrefix, p.Number), head); err != nil {
		return err
	}
	return r.triggerWorkflows(sender, "pull_request", p.head)
}

func (p *pull) headMoved(sender, head string) error {
	before := p.head.sha
	if err := p.synchronize(sender, head); err != nil {
		return err
	}
	p.announce(sender, "synchronize", detail{Before: before, After: head})
	return p.dequeue(sender)
}

func (p *pull) diffAt(commit string) ([]*diff.FileDiff, error) {
	patch, err := p.repo.Diff(p.base.sha, commit)
	if err != nil {
		return nil, err
	}
	return diff.ParseMultiFileDiff([]byte(patch))
}

// within reports whether all the lines of a comment lie in one hunk of a diff.
func (c ReviewComment) within(files []*diff.FileDiff) bool {
	for _, file := range files {
		deleted := file.NewName == "/dev/null" && file.OrigName == "a/"+c.Path
		if file.NewName == "b/"+c.Path || deleted {
			return slices.ContainsFunc(file.Hunks, c.withinHunk)
		}
	}
	return false
}

func (c ReviewComment) withinHunk(h *diff.Hunk) bool {
	start, lines := h.NewStartLine, h.NewLines
	if c.Side == "LEFT" {
		start, lines = h.OrigStartLine, h.OrigLines
	}
	first := cmp.Or(c.StartLine, c.Line)
	return int(start) <= first && first <= c.Line && c.Line < int(start+lines)
}

// hunkIn is the hunk that a comment is on, as far as its last line.
func (c ReviewComment) hunkIn(files []*diff.FileDiff) string {
	for _, file := range files {
		i := slices.IndexFunc(file.Hunks, c.withinHunk)
		if file.NewName != "b/"+c.Path || i < 0 {
			continue
		}
		h := file.Hunks[i]
		lines := []string{fmt.Sprintf("@@ -%d,%d +%d,%d @@", h.OrigStartLine, h.OrigLines, h.NewStartLine, h.NewLines)}
		left := c.Line - int(h.NewStartLine) + 1
		for line := range strings.Lines(string(h.Body)) {
			if left > 0 {
				lines = append(lines, strings.TrimSuffix(line, "\n"))
			}
			if line[0] != '-' {
				left--
			}
		}
		return strings.Join(lines, "\n")
	}
	return ""
}
