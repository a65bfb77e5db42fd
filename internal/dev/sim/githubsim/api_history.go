package githubsim

import "strings"

var historyRoutes = []route{
	{
		"GET /repos/{owner}/{repo}/pulls/{pull_number}/commits", "pulls/list-commits", needs(read, "pull_requests"),
		onPull(listPullCommits),
	},
	{
		"GET /repos/{owner}/{repo}/compare/{basehead}", "repos/compare-commits-with-basehead",
		needs(read, "contents"), compareCommits,
	},
	{
		"GET /repos/{owner}/{repo}/git/matching-refs/{ref}", "git/list-matching-refs",
		needs(read, "contents"), listMatchingRefs,
	},
}

func listPullCommits(c *call, p *pull) (*reply, error) {
	return listReply(c, p.commits, c.repo.listedCommitJSON), nil
}

func compareCommits(c *call) (*reply, error) {
	from, to, _ := strings.Cut(c.params["basehead"], "...")
	base, err := c.repo.commitAt(from)
	head, failed := c.repo.commitAt(to)
	if err != nil || failed != nil {
		return nil, errNotFound
	}
	commits, err := c.repo.log(base.sha + ".." + head.sha)
	return pageReply(c, commits, func(page []commit) comparisonJSON {
		return c.repo.comparisonJSON(base, len(commits), page)
	}), err
}

func listMatchingRefs(c *call) (*reply, error) {
	listed, err := c.repo.git("for-each-ref", "--format=%(refname)")
	refs := filter(strings.Fields(listed), func(ref string) bool {
		return strings.HasPrefix(ref, "refs/"+c.params["ref"])
	})
	return listReply(c, refs, func(ref string) refJSON { return c.repo.refJSON(ref, c.repo.target(ref)) }), err
}
