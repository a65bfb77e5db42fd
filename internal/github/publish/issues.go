package publish

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
)

// clockSkew is how far GitHub's clock may be behind this machine's.
const clockSkew = time.Hour

// newIssue is an issue to file, and the key that marks it.
type newIssue struct{ key, title, body, origin string }

// ensureIssue files an issue unless it is among those that Colony has filed.
func (p *Publisher) ensureIssue(
	ctx context.Context, repo run.Repo, filed []github.Issue, n newIssue,
) (github.Issue, error) {
	if i := slices.IndexFunc(filed, func(i github.Issue) bool { return message.HasMarker(i.Body, n.key) }); i >= 0 {
		return filed[i], nil
	}
	return p.GitHub.CreateIssue(ctx, repo, p.Text.Title(n.title, 250), message.Marker(n.key)+p.IssueBody(n.body, n.origin))
}

// FileRequest files an external request's issue, once, and returns its number.
func (p *Publisher) FileRequest(
	ctx context.Context, repo run.Repo, e backlog.ExternalRequest, added time.Time,
) (int, error) {
	filed, err := p.GitHub.OwnIssues(ctx, repo, added.Add(-clockSkew))
	if err != nil {
		return 0, err
	}
	key := fmt.Sprintf("errand-%.12x", sha256.Sum256([]byte(e.Key))) // existing issues carry this marker
	issue, err := p.ensureIssue(ctx, repo, filed, newIssue{key, e.Title, e.Body, "from " + p.Text.Line(e.Via, 200)})
	return issue.Number, err
}

// FileParts files an epic's parts as linked sub-issues, each once, and returns them with their numbers.
func (p *Publisher) FileParts(ctx context.Context, epic run.Change, r run.Run) ([]run.Part, error) {
	filed, err := p.GitHub.OwnIssues(ctx, epic.Repo, r.Request.At.Add(-clockSkew))
	if err != nil {
		return nil, err
	}
	parts, ids := slices.Clone(r.Parts()), make([]int64, len(r.Parts()))
	first := slices.IndexFunc(parts, func(part run.Part) bool { return part.Number == 0 })
	for i := first; i < len(parts); i++ {
		part := &parts[i]
		key, origin := fmt.Sprintf("%s-part-%d", message.RunKey(r), i+1), fmt.Sprintf("as part of #%d", epic.Number)
		issue, err := p.ensureIssue(ctx, epic.Repo, filed, newIssue{key, part.Title, part.Body, origin})
		if err != nil {
			return nil, err
		}
		part.Number, ids[i] = issue.Number, issue.ID
		var blockers []int64
		for _, earlier := range part.DependsOn {
			blockers = append(blockers, ids[earlier-1])
		}
		if err := p.GitHub.Relate(ctx, epic.Repo, part.Number, github.BlockedBy, blockers); err != nil {
			return nil, err
		}
	}
	return parts, p.GitHub.Relate(ctx, epic.Repo, epic.Number, github.SubIssues, ids[first:])
}

// KnownIssues lists a repository's recent issues, for an agent that must not propose one of them again.
func (p *Publisher) KnownIssues(ctx context.Context, repo run.Repo) ([]backlog.KnownIssue, error) {
	recent, err := p.GitHub.RecentIssues(ctx, repo)
	known := make([]backlog.KnownIssue, len(recent))
	for i, issue := range recent {
		known[i] = backlog.KnownIssue{Number: issue.Number, Title: issue.Title, State: issue.State}
		if issue.StateReason == "not_planned" {
			known[i].State = "turned down"
		}
	}
	return known, err
}
