package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"

	gh "github.com/google/go-github/v62/github"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

type pushRule struct {
	Type       string `json:"type"`
	Ruleset    int64  `json:"ruleset_id"`
	Parameters struct {
		run.Pattern
		NotOnCreate bool `json:"do_not_enforce_on_create"`
	} `json:"parameters"`
}

// addTo reports whether the rule bears on pushes.
func (r pushRule) addTo(rules *pr.PushRules) bool {
	switch pattern := r.Parameters.Pattern; r.Type {
	case "creation":
		rules.NoCreation = true
	case "update", "pull_request", "merge_queue":
		rules.NoUpdate = true
	case "required_status_checks":
		rules.NoUpdate, rules.NoCreation = true, rules.NoCreation || !r.Parameters.NotOnCreate
	case "required_linear_history":
		rules.NoMerges = true
	case "required_signatures":
		rules.Signatures = true
	case "branch_name_pattern":
		rules.BranchNames = append(rules.BranchNames, pattern)
	case "commit_message_pattern":
		rules.Messages = append(rules.Messages, pattern)
	case "commit_author_email_pattern":
		rules.AuthorEmails = append(rules.AuthorEmails, pattern)
	case "committer_email_pattern":
		rules.CommitterEmails = append(rules.CommitterEmails, pattern)
	default:
		return false
	}
	return true
}

// PushRules adds up the rulesets that bind the App on a branch, which need not exist.
func (a *App) PushRules(ctx context.Context, repo run.Repo, branch string) (rules pr.PushRules, err error) {
	found, err := branchRules[pushRule](ctx, a, repo, branch)
	binds := map[int64]bool{}
	for _, r := range found {
		if _, known := binds[r.Ruleset]; !known && err == nil && r.addTo(&pr.PushRules{}) {
			binds[r.Ruleset], err = a.binds(ctx, repo, r.Ruleset)
		}
		if binds[r.Ruleset] {
			r.addTo(&rules)
		}
	}
	return rules, wrap(err, "reading the rules of "+branch)
}

// branchRules reads the rules that rulesets put on a branch. Some plans have none for private repositories, and say so with a 403.
func branchRules[T any](ctx context.Context, a *App, repo run.Repo, branch string) ([]T, error) {
	found, err := readAll(ctx, a, repo.Installation, func(c *gh.Client, page gh.ListOptions) ([]T, *gh.Response, error) {
		return raw[[]T](ctx, c, http.MethodGet, fmt.Sprintf("repos/%s/rules/branches/%s?%s", repo, url.PathEscape(branch), pageQuery(page)), nil)
	})
	if IsGone(err) || hasStatus(err, http.StatusForbidden) {
		return nil, nil
	}
	return found, err
}

// binds reports whether GitHub says that the App cannot bypass a ruleset. Where it does not say, the push will tell.
func (a *App) binds(ctx context.Context, repo run.Repo, id int64) (bool, error) {
	type ruleset struct {
		Bypass string `json:"current_user_can_bypass"`
	}
	found, err := read(ctx, a, repo.Installation, func(c *gh.Client) (ruleset, *gh.Response, error) {
		return raw[ruleset](ctx, c, http.MethodGet, fmt.Sprintf("repos/%s/rulesets/%d", repo, id), nil)
	})
	if IsGone(err) || hasStatus(err, http.StatusForbidden) {
		return false, nil
	}
	return found.Bypass == "never" || found.Bypass == "pull_requests_only", err
}
