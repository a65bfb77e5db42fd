package github

import (
	"context"
	"net/http"
	"net/url"
	"slices"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
)

// classicRule is branch protection, as far as GitHub shows it without the administration permission.
type classicRule struct {
	Repository struct {
		Ref struct {
			RefUpdateRule struct {
				RequiresSignatures             bool
				RequiredApprovingReviewCount   int
				RequiredStatusCheckContexts    []string
				RequiresConversationResolution bool
			}
		}
	}
}

// rule is decoded by hand: the SDK fails on the types of rule that are newer than it is.
type rule struct {
	Type       string
	Ruleset    int64 `json:"ruleset_id"`
	Parameters struct {
		Checks         []struct{ Context string } `json:"required_status_checks"`
		Approvals      int                        `json:"required_approving_review_count"`
		CodeOwners     bool                       `json:"require_code_owner_review"`
		LastPush       bool                       `json:"require_last_push_approval"`
		Deployments    []string                   `json:"required_deployment_environments"`
		ResolveThreads bool                       `json:"required_review_thread_resolution"`
		Methods        []string                   `json:"allowed_merge_methods"`
		NotOnCreate    bool                       `json:"do_not_enforce_on_create"`
		run.Pattern
	}
}

func (a *App) rulesetRules(ctx context.Context, repo run.Repo, branch string) ([]rule, error) {
	found, err := list[rule](ctx, a.in(repo, "/rules/branches/%s", url.PathEscape(branch)))
	if isUnavailable(err) {
		return nil, nil
	}
	return found, err
}

// isUnavailable allows for the plans that have no rulesets for private repositories, and say so with a 403.
func isUnavailable(err error) bool { return IsGone(err) || hasStatus(err, http.StatusForbidden) }

// Rules adds up a branch's classic protection and its rulesets.
func (a *App) Rules(ctx context.Context, repo run.Repo, branch string) (pr.Rules, error) {
	with := variables{Owner: repo.Owner, Name: repo.Name, Ref: "refs/heads/" + branch}
	var data classicRule
	err := a.graphQL(ctx, repo, "BranchRule", with, &data)
	if err != nil {
		return pr.Rules{}, wrap(err, "reading the protection of "+branch)
	}
	classic := data.Repository.Ref.RefUpdateRule
	rules := pr.Rules{
		Checks: classic.RequiredStatusCheckContexts, Approvals: classic.RequiredApprovingReviewCount,
		ResolveThreads: classic.RequiresConversationResolution, Signatures: classic.RequiresSignatures,
	}

	found, err := a.rulesetRules(ctx, repo, branch)
	if err != nil {
		return pr.Rules{}, wrap(err, "reading the rules of "+branch)
	}
	for _, r := range found {
		p := r.Parameters
		for _, check := range p.Checks {
			rules.Checks = append(rules.Checks, check.Context)
		}
		rules.Approvals = max(rules.Approvals, p.Approvals)
		rules.CodeOwners, rules.LastPush = rules.CodeOwners || p.CodeOwners, rules.LastPush || p.LastPush
		rules.Deployments = append(rules.Deployments, p.Deployments...)
		rules.ResolveThreads = rules.ResolveThreads || p.ResolveThreads
		rules.Signatures = rules.Signatures || r.Type == "required_signatures"
		rules.MergeQueue = rules.MergeQueue || r.Type == "merge_queue"
		if rules.Methods == nil {
			rules.Methods = p.Methods
		} else if p.Methods != nil {
			rules.Methods = slices.DeleteFunc(rules.Methods, func(m string) bool { return !slices.Contains(p.Methods, m) })
		}
	}
	return rules, nil
}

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
