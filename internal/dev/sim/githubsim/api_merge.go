package githubsim

import (
	"net/http"
	"slices"
)

var mergeRoutes = []route{
	{"GET /repos/{owner}/{repo}/rules/branches/{branch}", "repos/get-branch-rules", needs(read, "metadata"), listRules},
	{"GET /repos/{owner}/{repo}/rulesets/{ruleset_id}", "repos/get-repo-ruleset", needs(read, "metadata"), getRuleset},
	{"PUT /repos/{owner}/{repo}/pulls/{pull_number}/merge", "pulls/merge", needs(write, "contents"), onPull(mergePull)},
}

func listRules(c *call) (*reply, error) {
	branch := c.params["branch"]
	rules := append(c.repo.rulesJSON(c.repo.rulesOf(branch)), c.repo.pushRulesJSON(branch)...)
	return pageReply(c, rules, func(page []ruleJSON) []ruleJSON { return page }), nil
}

func mergePull(c *call, p *pull) (*reply, error) {
	in := struct {
		mergeOptions
		SHA string `json:"sha"`
	}{mergeOptions: mergeOptions{Method: methodMerge}}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	if !slices.Contains(mergeMethods, in.Method) {
		return nil, invalid("PullRequest", "merge_method")
	}
	if err := p.checkReady(in.SHA); err != nil {
		return nil, err
	}
	if err := p.checkMethod(in.Method); err != nil {
		return nil, err
	}
	if err := p.land(c.actor(), in.mergeOptions); err != nil {
		return nil, err
	}
	return jsonReply(http.StatusOK,
		mergeResultJSON{SHA: p.merge.sha, Merged: true, Message: "Pull Request successfully merged"}), nil
}

var methodNames = map[string]string{
	methodMerge: "Merge commits", methodSquash: "Squash merges", methodRebase: "Rebase merges",
}

func (p *pull) checkMethod(method string) error {
	const status = http.StatusMethodNotAllowed
	switch rules := p.rules(); {
	case rules.MergeQueue:
		return rules.refusal(status, "Changes must be made through the merge queue")
	case !permits(p.repo.mergeMethods, method):
		return refuse(status, methodNames[method]+" are not allowed on this repository.")
	case !permits(rules.MergeMethods, method):
		return rules.refusal(status, methodNames[method]+" are not allowed on this branch.")
	case rules.Signatures && method == methodRebase:
		return refuse(status, "Base branch requires signed commits. Rebase merges cannot be automatically signed by GitHub.")
	}
	return nil
}
