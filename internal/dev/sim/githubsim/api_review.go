package githubsim

import (
	"cmp"
	"net/http"
	"slices"
	"unicode/utf8"
)

var reviewRoutes = []route{
	{
		"GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews",
		"pulls/list-reviews", needs(read, "pull_requests"), onPull(listReviews),
	},
	{
		"POST /repos/{owner}/{repo}/pulls/{pull_number}/reviews",
		"pulls/create-review", needs(write, "pull_requests"), onPull(createReview),
	},
}

func listReviews(c *call, p *pull) (*reply, error) {
	return listReply(c, p.reviews, (*review).json), nil
}

func createReview(c *call, p *pull) (*reply, error) {
	var in struct {
		Body     string          `json:"body"`
		Event    string          `json:"event"`
		CommitID string          `json:"commit_id"`
		Comments []ReviewComment `json:"comments"`
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	r := Review{
		Author: c.actor(), Body: in.Body, Event: in.Event, CommitID: cmp.Or(in.CommitID, p.head.sha), Comments: in.Comments,
	}
	if err := cmp.Or(p.checkReview(r), p.checkInlineComments(r)); err != nil {
		return nil, err
	}
	return jsonReply(http.StatusOK, p.addReview(r).json()), nil
}

const bodyTooLong = "Body is too long (maximum is 65536 characters)"

func (p *pull) checkReview(r Review) error {
	unsubmitted := func(other *review) bool { return other.pending() && other.Author == r.Author }
	switch {
	case reviewStates[r.Event] == "":
		return unprocessable("Event is not one of APPROVE, REQUEST_CHANGES and COMMENT")
	case r.Event == eventApprove && r.Author == p.author:
		return unprocessable("Can not approve your own pull request")
	case r.Event == eventRequestChanges && r.Author == p.author:
		return unprocessable("Can not request changes on your own pull request")
	case r.Event == eventComment && r.Body == "" && len(r.Comments) == 0:
		return unprocessable("Body can't be blank")
	case utf8.RuneCountInString(r.Body) > maxBody:
		return unprocessable(bodyTooLong)
	case slices.ContainsFunc(p.reviews, unsubmitted):
		return unprocessable("User can only have one pending review per pull request")
	}
	return nil
}

// checkInlineComments refuses the whole review for one misplaced comment.
func (p *pull) checkInlineComments(r Review) error {
	if !p.repo.isAncestor(r.CommitID, p.head.sha) {
		return unprocessable("The commitOID is not part of the pull request")
	}
	files, err := p.diffAt(r.CommitID)
	if err != nil {
		return err
	}
	for _, c := range r.Comments {
		if !c.within(files) {
			return unprocessable("Line could not be resolved")
		}
		if utf8.RuneCountInString(c.Body) > maxBody {
			return unprocessable(bodyTooLong)
		}
	}
	return nil
}

// unprocessable is how reviews are refused: with strings where other routes have objects.
func unprocessable(reason string) error {
	r := refuse(http.StatusUnprocessableEntity, "Unprocessable Entity")
	r.Errors = mustMarshal([]string{reason})
	return r
}
