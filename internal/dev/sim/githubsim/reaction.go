package githubsim

import (
	"net/http"
	"slices"
	"time"
)

// A reaction is always the App's.
type reaction struct {
	id      int64
	content string
	created time.Time
}

// reactions are those on one comment.
type reactions []*reaction

func (rs reactions) contents() []string {
	var contents []string
	for _, r := range rs {
		contents = append(contents, r.content)
	}
	return contents
}

var reactionContents = []string{"+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes"}

// create serves the routes that add a reaction.
func (rs *reactions) create(c *call) (*reply, error) {
	var in struct {
		Content string `json:"content"`
	}
	if err := c.decode(&in); err != nil {
		return nil, err
	}
	if !slices.Contains(reactionContents, in.Content) {
		return nil, invalid("Reaction", "content")
	}
	for _, r := range *rs {
		if r.content == in.Content {
			return jsonReply(http.StatusOK, c.server.reactionJSON(r)), nil
		}
	}
	r := &reaction{id: c.server.nextID(), content: in.Content, created: c.server.now()}
	*rs = append(*rs, r)
	return jsonReply(http.StatusCreated, c.server.reactionJSON(r)), nil
}
