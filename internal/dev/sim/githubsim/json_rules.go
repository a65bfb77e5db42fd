package githubsim

import (
	"encoding/json"
	"strings"
)

type ruleJSON struct {
	Type       string          `json:"type"`
	Parameters json.RawMessage `json:"parameters,omitempty"` // of a form that depends on Type
	SourceType string          `json:"ruleset_source_type"`
	Source     string          `json:"ruleset_source"`
	RulesetID  int64           `json:"ruleset_id"`
}

type checksRuleJSON struct {
	Checks []requiredCheckJSON `json:"required_status_checks"`
	Strict bool                `json:"strict_required_status_checks_policy"`
}

type requiredCheckJSON struct {
	Context string `json:"context"`
}

type pullRuleJSON struct {
	Approvals        int      `json:"required_approving_review_count"`
	ResolveThreads   bool     `json:"required_review_thread_resolution"`
	MergeMethods     []string `json:"allowed_merge_methods"`
	DismissStale     bool     `json:"dismiss_stale_reviews_on_push"`
	CodeOwners       bool     `json:"require_code_owner_review"`
	LastPushApproval bool     `json:"require_last_push_approval"`
}

type queueRuleJSON struct {
	Method         string `json:"merge_method"`
	Grouping       string `json:"grouping_strategy"`
	TimeoutMinutes int    `json:"check_response_timeout_minutes"`
	MaxToBuild     int    `json:"max_entries_to_build"`
	MaxToMerge     int    `json:"max_entries_to_merge"`
	MinToMerge     int    `json:"min_entries_to_merge"`
	WaitMinutes    int    `json:"min_entries_to_merge_wait_minutes"`
}

func (r *Repo) rulesJSON(rules ruleset) []ruleJSON {
	list := []ruleJSON{}
	if rules.id == 0 || rules.Classic {
		return list
	}
	add := func(kind string, parameters json.RawMessage) {
		list = append(list,
			ruleJSON{Type: kind, Parameters: parameters, SourceType: "Repository", Source: r.FullName(), RulesetID: rules.id})
	}
	// It asks for nothing, but go-github v62 cannot decode a list that has it.
	add("code_scanning", json.RawMessage(`{"code_scanning_tools":[]}`))
	if len(rules.RequiredChecks) > 0 || rules.Strict {
		checks := each(rules.RequiredChecks, func(name string) requiredCheckJSON { return requiredCheckJSON{name} })
		add("required_status_checks", mustMarshal(checksRuleJSON{Checks: checks, Strict: rules.Strict}))
	}
	if rules.coverReviews() || len(rules.MergeMethods) > 0 {
		methods := filter(mergeMethods, func(method string) bool { return permits(rules.MergeMethods, method) })
		add("pull_request", mustMarshal(pullRuleJSON{
			Approvals: rules.Approvals, ResolveThreads: rules.ResolveThreads, MergeMethods: methods,
			CodeOwners: rules.CodeOwner != "", LastPushApproval: rules.LastPush,
		}))
	}
	if len(rules.Deployments) > 0 {
		add("required_deployments", nest(rules.Deployments, "required_deployment_environments"))
	}
	if rules.Signatures {
		add("required_signatures", nil)
	}
	if rules.MergeQueue {
		method := strings.ToUpper(r.usualMethod(rules.Rules))
		add("merge_queue",
			mustMarshal(queueRuleJSON{Method: method, Grouping: "ALLGREEN", TimeoutMinutes: 60, MaxToBuild: 1, MaxToMerge: 1}))
	}
	return list
}
