package publish

import (
	"context"
	"errors"
	"slices"
	"strings"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/run"
)

func marker(key string) string { return "<!-- colony:" + key + " -->\n" }

// sendNotices goes on past one that GitHub refuses, so that it cannot silence those after it.
func (s *pass) sendNotices(ctx context.Context) (err error) {
	for _, notice := range s.Notices {
		err = errors.Join(err, s.send(ctx, notice))
		if run.IsOutage(err) {
			break
		}
	}
	return err
}

func (s *pass) send(ctx context.Context, notice run.Notice) error {
	if notice.Body != "" {
		if err := s.ensureComment(ctx, notice.Key, notice.Body); err != nil {
			return err
		}
	}
	if notice.ReactTo != 0 { // last, since another attempt would spend a write on it again
		s.wrote = true
		// A locked conversation takes no reactions, and the reply matters more.
		if err := s.GitHub.React(ctx, s.Change.Repo, notice); run.IsOutage(err) {
			return err
		}
	}
	return s.Store.Sent(ctx, s.Change.ID, notice)
}

func (s *pass) ensureComment(ctx context.Context, key, body string) error {
	if id, err := s.findComment(ctx, key); err != nil || id != 0 {
		return err
	}
	s.wrote = true
	_, err := s.GitHub.CreateComment(ctx, s.Change.Repo, s.Change.Number, marker(key)+body)
	return err
}

// findComment returns the ID of Colony's comment with a key, or zero. Anyone can type a marker, so the author counts too.
func (s *pass) findComment(ctx context.Context, key string) (int64, error) {
	if s.comments == nil {
		self, err := s.GitHub.Identity(ctx)
		if err != nil {
			return 0, err
		}
		all, err := s.GitHub.Comments(ctx, s.Change.Repo, s.Change.Number)
		if err != nil {
			return 0, err
		}
		s.comments = slices.DeleteFunc(all, func(c github.Comment) bool { return c.User.Login != self.Login })
	}
	for _, comment := range s.comments {
		if hasMarker(comment.Body, key) {
			return comment.ID, nil
		}
	}
	return 0, nil
}

// hasMarker ignores the line's end, which GitHub changes when a person edits the text.
func hasMarker(body, key string) bool { return strings.HasPrefix(body, strings.TrimSpace(marker(key))) }
