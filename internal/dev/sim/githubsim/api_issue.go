package githubsim

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
)

// The routes of one issue also serve pull requests, so either permission gets a
// call as far as mayWrite.
var (
	readIssues  = needs(read, "issues", "pull_requests")
	writeIssues = needs(write, "issues", "pull_requests")
)

var issueRoutes = []route{
	{"GET /repos/{owner}/{repo}/issues", "issues/list-for-repo", needs(read, "issues"), listIssues},
	{"POST /repos/{owner}/{repo}/issues", "issues/create", needs(write, "issues"), createIssue},
	{"GET /repos/{owner}/{repo}/issues/{issue_number}", "issues/get", readIssues, onIssue(getIssue)},
	{"PATCH /repos/{owner}/{repo}/issues/{issue_number}", "issues/update", writeIssues, onIssue(updateIssue)},
	{
		"GET /repos/{owner}/{repo}/issues/{issue_number}/timeline", "issues/list-events-for-timeline",
		readIssues, onIssue(listTimeline),
	},
	{
		"POST /repos/{owner}/{repo}/issues/{issue_number}/assignees",
		"issues/add-assignees", writeIssues, onIssue(addAssignees),
	},
}

func onIssue(handle func(*call, *Issue) (*reply, error)) func(*call) (*reply, error) {
	return func(c *call) (*reply, error) {
		issue, err := c.repo.issue(c.id("issue_number"))
		if err != nil {
			return nil, err
		}
		if err := c.mayWrite(issue); err != nil {
			return nil, err
		}
		return handle(c, issue)
	}
}

// mayWrite keeps a token that is only for pull requests from changing a plain issue.
func (c *call) mayWrite(i *Issue) error {
	if c.request.Method == http.MethodGet || i.pull != nil {
		return nil
	}
	return needs(write, "issues")(c)
}

func getIssue(c *call, i *Issue) (*reply, error) {
	issue := i.json()
	issue.BodyHTML = c.rendered(i.body)
	return jsonReply(http.StatusOK, issue), nil
}

func listTimeline(c *call, i *Issue) (*reply, error) {
	return pageReply(c, i.timeline(), func(page []json.RawMessage) []json.RawMessage { return page }), nil
}

func listIssues(c *call) (*reply, error) {
	state, creator := cmp.Or(c.query("state"), stateOpen), c.query("creator")
	if !slices.Contains([]string{stateOpen, stateClosed, "all"}, state) {
		return nil, invalid("Issue", "state")
	}
	since, err := c.since("Issue")
	if err != nil {
		return nil, err
	}
	labels := strings.FieldsFunc(c.query("labels"), func(r rune) bool { return r == ',' })
	issues := filter(c.repo.issues, func(i *Issue) bool {
		return (state == "all" || state == i.state()) && (creator == "" || strings.EqualFold(creator, i.author)) &&
			!i.updated.Before(since) && !slices.ContainsFunc(labels, func(name string) bool {
			return indexLabel(i.labels, name) < 0
		})
	})
	if c.query("sort") == "updated" {
		slices.SortStableFunc(issues, func(a, b *Issue) int { return a.updated.Compare(b.updated) })
	}
	if c.query("direction") != "asc" {
		slices.Reverse(issues)
	}
	return listReply(c, issues, (*Issue).json), nil
}

func createIssue(c *call) (*reply, error) {
	var in struct {
		Title  string   `json:"title"`
		Body   string   `json:"body"`
		Labels []string `json:"labels"`
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	if err := cmp.Or(checkText("Issue", in.Title, in.Body), checkLabels(in.Labels)); err != nil {
		return nil, err
	}
	issue := c.repo.openIssue(c.actor(), in.Title, in.Body)
	for _, name := range in.Labels {
		issue.addLabel(c.actor(), name)
	}
	return jsonReply(http.StatusCreated, issue.json()), nil
}

func updateIssue(c *call, i *Issue) (*reply, error) {
	in := struct {
		Title  string `json:"title"`
		Body   string `json:"body"`
		State  string `json:"state"`
		Reason string `json:"state_reason"`
	}{i.title, i.body, i.state(), reasonCompleted}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	if err := checkText("Issue", in.Title, in.Body); err != nil {
		return nil, err
	}
	if in.State != stateOpen && in.State != stateClosed {
		return nil, invalid("Issue", "state")
	}
	if !slices.Contains([]string{reasonCompleted, reasonNotPlanned, reasonDuplicate, reasonReopened}, in.Reason) {
		return nil, invalid("Issue", "state_reason")
	}
	i.edit(c.actor(), in.Title, in.Body)
	if in.State == stateClosed {
		i.close(closure{actor: c.actor(), reason: in.Reason})
	} else {
		i.reopen(c.actor())
	}
	return jsonReply(http.StatusOK, i.json()), nil
}

func addAssignees(c *call, i *Issue) (*reply, error) {
	var in struct {
		Assignees []string `json:"assignees"`
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	for _, login := range in.Assignees {
		i.assign(c.actor(), login)
	}
	return jsonReply(http.StatusCreated, i.json()), nil
}

func checkText(resource, title, body string) error {
	if strings.TrimSpace(title) == "" {
		return violation{Resource: resource, Code: "missing_field", Field: "title"}.refusal()
	}
	return cmp.Or(checkLength("Issue", "title", title, maxTitle), checkLength("Issue", "body", body, maxBody))
}
