package githubsim

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
)

var labelRoutes = []route{
	{"GET /repos/{owner}/{repo}/labels", "issues/list-labels-for-repo", readIssues, listRepoLabels},
	{"POST /repos/{owner}/{repo}/labels", "issues/create-label", writeIssues, createLabel},
	{"DELETE /repos/{owner}/{repo}/labels/{name}", "issues/delete-label", writeIssues, deleteLabel},
	{"POST /repos/{owner}/{repo}/issues/{issue_number}/labels", "issues/add-labels", writeIssues, onIssue(addLabels)},
	{
		"DELETE /repos/{owner}/{repo}/issues/{issue_number}/labels/{name}",
		"issues/remove-label", writeIssues, onIssue(removeLabel),
	},
}

func listRepoLabels(c *call) (*reply, error) {
	return listReply(c, c.repo.labels, (*label).json), nil
}

var hexColor = regexp.MustCompile(`^[[:xdigit:]]{6}$`)

func createLabel(c *call) (*reply, error) {
	in := Label{Color: defaultColor}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	switch err := cmp.Or(checkLabels([]string{in.Name}),
		checkLength("Label", "description", in.Description, maxLabelDescription)); {
	case err != nil:
		return nil, err
	case !hexColor.MatchString(in.Color):
		return nil, invalid("Label", "color")
	case indexLabel(c.repo.labels, in.Name) >= 0:
		return nil, violation{Resource: "Label", Code: "already_exists", Field: "name"}.refusal()
	}
	return jsonReply(http.StatusCreated, c.repo.createLabel(in).json()), nil
}

func deleteLabel(c *call) (*reply, error) {
	i := indexLabel(c.repo.labels, c.params["name"])
	if i < 0 {
		return nil, refuse(http.StatusNotFound, "Not Found")
	}
	for _, issue := range c.repo.issues {
		issue.removeLabel(c.actor(), c.params["name"])
	}
	c.repo.labels = slices.Delete(c.repo.labels, i, i+1)
	return &reply{status: http.StatusNoContent, header: http.Header{}}, nil
}

func addLabels(c *call, i *Issue) (*reply, error) {
	var in struct {
		Labels []string `json:"labels"`
	}
	if c.decode(&in.Labels) != nil { // not a bare array
		if err := c.decode(&in); err != nil {
			return nil, err
		}
	}
	if err := checkLabels(in.Labels); err != nil {
		return nil, err
	}
	for _, name := range in.Labels {
		i.addLabel(c.actor(), name)
	}
	return jsonReply(http.StatusOK, each(i.labels, (*label).json)), nil
}

func removeLabel(c *call, i *Issue) (*reply, error) {
	if !i.removeLabel(c.actor(), c.params["name"]) {
		return nil, refuse(http.StatusNotFound, "Label does not exist")
	}
	return jsonReply(http.StatusOK, each(i.labels, (*label).json)), nil
}

func checkLabels(names []string) error {
	for _, name := range names {
		if name == "" {
			return invalid("Label", "name")
		}
		if err := checkLength("Label", "name", name, maxLabel); err != nil {
			return err
		}
	}
	return nil
}
