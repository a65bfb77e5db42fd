package githubsim

import "net/http"

var relationRoutes = []route{
	{
		"GET /repos/{owner}/{repo}/issues/{issue_number}/sub_issues", "issues/list-sub-issues", needs(read, "issues"),
		onIssue(listSubIssues),
	},
	{
		"POST /repos/{owner}/{repo}/issues/{issue_number}/sub_issues",
		"issues/add-sub-issue", needs(write, "issues"), onIssue(addSubIssue),
	},
	{
		"GET /repos/{owner}/{repo}/issues/{issue_number}/dependencies/blocked_by", "issues/list-dependencies-blocked-by",
		needs(read, "issues"), onIssue(listBlockers),
	},
	{
		"POST /repos/{owner}/{repo}/issues/{issue_number}/dependencies/blocked_by", "issues/add-blocked-by-dependency",
		needs(write, "issues"), onIssue(addBlocker),
	},
}

func listSubIssues(c *call, i *Issue) (*reply, error) {
	return listReply(c, filter(i.children, c.sees), (*Issue).json), nil
}

func addSubIssue(c *call, i *Issue) (*reply, error) {
	var in struct {
		ID int64 `json:"sub_issue_id"`
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	child, err := c.issueByID(in.ID)
	if err != nil {
		return nil, err
	}
	if err := i.addSubIssue(child); err != nil {
		return nil, err
	}
	return jsonReply(http.StatusCreated, i.json()), nil
}

func listBlockers(c *call, i *Issue) (*reply, error) {
	return listReply(c, filter(i.blockers, c.sees), (*Issue).json), nil
}

func addBlocker(c *call, i *Issue) (*reply, error) {
	var in struct {
		ID int64 `json:"issue_id"`
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	blocker, err := c.issueByID(in.ID)
	if err != nil {
		return nil, err
	}
	if err := i.checkBlocker(blocker); err != nil {
		return nil, err
	}
	i.addBlocker(c.actor(), blocker)
	return jsonReply(http.StatusCreated, i.json()), nil
}

func (c *call) issueByID(id int64) (*Issue, error) {
	for _, r := range c.server.repos {
		if issue, err := find(r.issues, func(i *Issue) bool { return i.id == id && c.sees(i) }); err == nil {
			return issue, nil
		}
	}
	return nil, errNotFound
}

// sees hides the issues of private repositories that the call's token does not cover.
func (c *call) sees(i *Issue) bool {
	return !i.repo.deleted && (!i.repo.private || c.token.covers(i.repo))
}
