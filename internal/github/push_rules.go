package github

import (
	"context"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// addTo reports whether the rule bears on pushes.
func (r rule) addTo(rules *pr.PushRules) bool {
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
	found, err := a.rulesetRules(ctx, repo, branch)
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

// binds reports whether GitHub says that the App cannot bypass a ruleset. Where it does not say, the push will tell.
func (a *App) binds(ctx context.Context, repo run.Repo, id int64) (bool, error) {
	type ruleset struct {
		Bypass string `json:"current_user_can_bypass"`
	}
	found, err := get[ruleset](ctx, a.in(repo, "/rulesets/%d", id))
	if isUnavailable(err) {
		return false, nil
	}
	return found.Bypass == "never" || found.Bypass == "pull_requests_only", err
}
