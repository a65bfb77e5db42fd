package message

import (
	"fmt"
	"regexp"
	"strings"

	"colony.example/colony/internal/run"
)

const markerStart = "<!-- colony:"

var (
	findingMarker = regexp.MustCompile(`^` + markerStart + `finding-(\w+)`)
	replyMarker   = regexp.MustCompile(`^` + markerStart + `run-\d+--?\d+-reply-`)
)

// Marker begins what Colony posts, so that it can be found again. Anyone can type one, so the author counts too.
func Marker(key string) string { return markerStart + key + " -->\n" }

// HasMarker ignores the line's end, which GitHub changes when a person edits the text.
func HasMarker(body, key string) bool { return strings.HasPrefix(body, strings.TrimSpace(Marker(key))) }

// IsMarked reports whether a text has any marker.
func IsMarked(body string) bool { return strings.HasPrefix(body, markerStart) }

// RunKey names a run on GitHub. The time tells it from a run with the same number in an earlier database.
func RunKey(r run.Run) string { return fmt.Sprintf("run-%d-%d", r.ID, r.Request.At.Unix()) }

// FindingMarker is for an inline comment.
func FindingMarker(id string) string { return Marker("finding-" + id) }

// FindingIn returns the ID of the finding that a comment is, if it is one.
func FindingIn(body string) string {
	if match := findingMarker.FindStringSubmatch(body); match != nil {
		return match[1]
	}
	return ""
}

func replyKey(r run.Run, index int) string { return fmt.Sprintf("%s-reply-%d", RunKey(r), index) }

// IsReply reports whether a comment is the builder's reply to a person.
func IsReply(body string) bool { return replyMarker.MatchString(body) }
