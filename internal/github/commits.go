package github

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// The commits tell what push webhooks do: who worked on a pull request, and what was reverted.

type listedCommit struct {
	SHA               string
	Author, Committer account // empty for an address that GitHub does not know
	Commit            struct {
		Message           string
		Author, Committer struct{ Name, Email string }
	}
}

func (c listedCommit) byPerson() bool {
	author, committer := c.Commit.Author, c.Commit.Committer
	byGitHub := strings.HasPrefix(committer.Name, "GitHub") && strings.HasPrefix(committer.Email, "noreply@")
	return (!c.Author.IsBot() && !pr.IsBot(author.Name)) ||
		(!c.Committer.IsBot() && !pr.IsBot(committer.Name) && !byGitHub)
}

// PersonCommitted reports whether a person wrote or committed any of a pull request's commits after one.
// If that is not among them, all count.
func (a *App) PersonCommitted(ctx context.Context, repo run.Repo, number int, after string) (bool, error) {
	commits, err := list[listedCommit](ctx, a.in(repo, "/pulls/%d/commits", number))
	later := commits[slices.IndexFunc(commits, func(c listedCommit) bool { return c.SHA == after })+1:]
	return slices.ContainsFunc(later, listedCommit.byPerson), wrap(err, "listing the pull request's commits")
}

// PushedSince returns the signal of one push that takes a branch from a commit to its tip.
func (a *App) PushedSince(ctx context.Context, repo run.Repo, branch, from string) (Signal, error) {
	tips, err := a.branchesFrom(ctx, repo, branch)
	s := Signal{Kind: RefUpdated, Repo: repo, Branch: branch, Commit: cmp.Or(tips[branch], from), Swept: true}
	if err != nil || s.Commit == from {
		return s, err
	}
	s.Default = true // or at least a branch that builds start from
	commits, err := list[listedCommit](ctx, a.in(repo, "/compare/%s...%s", from, s.Commit).itemsIn("commits"))
	for _, commit := range commits {
		s.noteReverts(commit.Commit.Message)
	}
	return s, wrap(unlessGone(err), "listing the commits of "+branch) // it is gone once the history is rewritten
}

// git's own words for a revert, and GitHub's.
var revert = regexp.MustCompile(`(?m)^This reverts commit ([0-9a-f]{40})|^Reverts ([\w.-]+/[\w.-]+)#(\d+)|` +
	`^Merge pull request #\d+ from \S+/revert-(\d+)-`)

func (s *Signal) noteReverts(message string) {
	for _, match := range revert.FindAllStringSubmatch(message, -1) {
		if number, _ := strconv.Atoi(match[3] + match[4]); match[1] != "" {
			s.RevertedCommits = append(s.RevertedCommits, match[1])
		} else if match[2] == "" || strings.EqualFold(match[2], s.Repo.String()) {
			s.RevertedPulls = append(s.RevertedPulls, number)
		}
	}
}
