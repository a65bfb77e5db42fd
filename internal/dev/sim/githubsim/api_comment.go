package githubsim

import (
	"net/http"
	"strings"
)

var commentRoutes = []route{
	{
		"GET /repos/{owner}/{repo}/issues/{issue_number}/comments", "issues/list-comments", readIssues, onIssue(listComments),
	},
	{
		"POST /repos/{owner}/{repo}/issues/{issue_number}/comments", "issues/create-comment", writeIssues,
		onIssue(createComment),
	},
	{
		"PATCH /repos/{owner}/{repo}/issues/comments/{comment_id}", "issues/update-comment", writeIssues,
		onComment(updateComment),
	},
	{
		"POST /repos/{owner}/{repo}/issues/comments/{comment_id}/reactions", "reactions/create-for-issue-comment",
		writeIssues, onComment(createReaction),
	},
}

func onComment(handle func(*call, *comment) (*reply, error)) func(*call) (*reply, error) {
	return func(c *call) (*reply, error) {
		target, err := findComment(c.repo.comments, c.id("comment_id"))
		if err != nil {
			return nil, err
		}
		if err := c.mayWrite(target.issue); err != nil {
			return nil, err
		}
		return handle(c, target)
	}
}

func listComments(c *call, i *Issue) (*reply, error) {
	return listReply(c, i.comments(), func(listed *comment) commentJSON {
		comment := listed.json()
		comment.BodyHTML = c.rendered(listed.body)
		return comment
	}), nil
}

func createComment(c *call, i *Issue) (*reply, error) {
	body, err := commentBody(c, "IssueComment")
	if err != nil {
		return nil, err
	}
	return jsonReply(http.StatusCreated, i.addComment(c.actor(), body).json()), nil
}

func updateComment(c *call, target *comment) (*reply, error) {
	body, err := commentBody(c, "IssueComment")
	if err != nil {
		return nil, err
	}
	target.edit(c.actor(), body)
	return jsonReply(http.StatusOK, target.json()), nil
}

func commentBody(c *call, resource string) (string, error) {
	var in struct {
		Body string `json:"body"`
	}
	if err := c.decode(&in); err != nil {
		return "", err
	}
	if strings.TrimSpace(in.Body) == "" {
		return "", rejected(resource, "Body cannot be blank")
	}
	return in.Body, checkLength(resource, "body", in.Body, maxBody)
}

func createReaction(c *call, target *comment) (*reply, error) { return target.reactions.create(c) }
