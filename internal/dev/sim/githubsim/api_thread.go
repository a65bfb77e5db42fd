package githubsim

import (
	"cmp"
	"net/http"
	"slices"
)

var threadRoutes = []route{
	{
		"GET /repos/{owner}/{repo}/pulls/{pull_number}/comments", "pulls/list-review-comments", needs(read, "pull_requests"),
		onPull(listThreadComments),
	},
	{
		"POST /repos/{owner}/{repo}/pulls/{pull_number}/comments/{comment_id}/replies",
		"pulls/create-reply-for-review-comment", needs(write, "pull_requests"), onPull(createReply),
	},
	{
		"POST /repos/{owner}/{repo}/pulls/comments/{comment_id}/reactions",
		"reactions/create-for-pull-request-review-comment", needs(write, "pull_requests"), reactInThread,
	},
}

func listThreadComments(c *call, p *pull) (*reply, error) {
	comments := p.threadComments()
	slices.SortFunc(comments, func(a, b *threadComment) int { return cmp.Compare(a.id, b.id) })
	return listReply(c, comments, func(listed *threadComment) threadCommentJSON {
		comment := listed.json()
		comment.BodyHTML = c.rendered(listed.body)
		return comment
	}), nil
}

// createReply takes only the first comment of a thread: a reply cannot be replied to.
func createReply(c *call, p *pull) (*reply, error) {
	t, err := p.thread(c.id("comment_id"))
	if err != nil {
		return nil, err
	}
	body, err := commentBody(c, "PullRequestReviewComment")
	if err != nil {
		return nil, err
	}
	return jsonReply(http.StatusCreated, t.reply(c.actor(), body).json()), nil
}

func reactInThread(c *call) (*reply, error) {
	for _, p := range c.repo.pulls() {
		for _, target := range p.threadComments() {
			if target.id == c.id("comment_id") {
				return target.reactions.create(c)
			}
		}
	}
	return nil, errNotFound
}
