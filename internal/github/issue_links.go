package github

import (
	"context"
	"fmt"
	"slices"

	"colony.example/colony/internal/run"
)

// A Relation is a list of issues that another issue has.
type Relation struct{ path, field string }

// The relations.
var (
	BlockedBy = Relation{"dependencies/blocked_by", "issue_id"}
	SubIssues = Relation{"sub_issues", "sub_issue_id"}
)

// Related lists an issue's blockers or sub-issues. A GitHub that has no such links has none.
func (a *App) Related(ctx context.Context, repo run.Repo, number int, r Relation) ([]Issue, error) {
	found, err := list[Issue](ctx, a.in(repo, "/issues/%d/%s", number, r.path))
	return slices.DeleteFunc(found, Issue.IsPull), wrap(unlessGone(err), "listing issues")
}

// Relate makes those of an issue's links that it lacks, where GitHub has such links. Colony does not depend on them.
func (a *App) Relate(ctx context.Context, repo run.Repo, number int, r Relation, ids []int64) error {
	if len(ids) == 0 {
		return nil
	}
	existing, err := a.Related(ctx, repo, number, r)
	for _, id := range ids {
		if err == nil && !slices.ContainsFunc(existing, func(i Issue) bool { return i.ID == id }) {
			err = a.in(repo, "/issues/%d/%s", number, r.path).add(ctx, map[string]int64{r.field: id})
		}
	}
	return wrap(unlessGone(err), fmt.Sprintf("linking #%d", number))
}
