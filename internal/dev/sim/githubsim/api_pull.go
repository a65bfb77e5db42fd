package githubsim

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

var pullRoutes = []route{
	{"GET /repos/{owner}/{repo}/pulls", "pulls/list", needs(read, "pull_requests"), listPulls},
	{"POST /repos/{owner}/{repo}/pulls", "pulls/create", needs(write, "pull_requests"), createPull},
	{
		"GET /repos/{owner}/{repo}/pulls/{pull_number}",
		"pulls/get", needs(read, "pull_requests", "contents"), onPull(getPull),
	},
}

func onPull(handle func(*call, *pull) (*reply, error)) func(*call) (*reply, error) {
	return func(c *call) (*reply, error) {
		p, err := c.repo.pull(c.id("pull_number"))
		if err != nil {
			return nil, err
		}
		return handle(c, p)
	}
}

func listPulls(c *call) (*reply, error) {
	state, base := cmp.Or(c.query("state"), stateOpen), c.query("base")
	// GitHub ignores a head that does not name its owner.
	owner, head, byHead := strings.Cut(c.query("head"), ":")
	pulls := slices.DeleteFunc(c.repo.pulls(), func(p *pull) bool {
		return state != "all" && state != p.state() ||
			base != "" && base != p.base.branch ||
			byHead && (head != p.head.branch || !strings.EqualFold(owner, p.head.repo.Owner))
	})
	if c.query("direction") != "asc" {
		slices.Reverse(pulls)
	}
	return listReply(c, pulls, (*pull).summaryJSON), nil
}

// getPull starts the trial merge, whose outcome only the next read sees.
func getPull(_ *call, p *pull) (*reply, error) {
	rep := jsonReply(http.StatusOK, p.json())
	return rep, p.tryMerging()
}

func createPull(c *call) (*reply, error) {
	var in struct {
		Title string `json:"title"`
		Body  string `json:"body"`
		Head  string `json:"head"`
		Base  string `json:"base"`
		Draft bool   `json:"draft"`
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	r := c.repo
	head := r.side(strings.TrimPrefix(in.Head, r.Owner+":"))
	if err := cmp.Or(checkText("PullRequest", in.Title, in.Body), r.checkComparable(head, in.Base)); err != nil {
		return nil, err
	}
	if in.Draft && r.noDrafts {
		return nil, rejected("PullRequest", "Draft pull requests are not supported in this repository.")
	}
	p, err := r.openPull(r.newIssue(c.actor(), in.Title, in.Body), head, in.Base, in.Draft)
	if err != nil {
		return nil, err
	}
	return jsonReply(http.StatusCreated, p.json()), nil
}
