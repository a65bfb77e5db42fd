package phase

import (
	"errors"
	"fmt"
	"strings"

	"colony.example/colony/internal/check/spec"
	"colony.example/colony/internal/text/markup"
)

// These lint the specs that agents write.

const maxTitle = 200

// lintBody is nil for a spec that is complete, and can be used.
func lintBody(body string, programExists func(string) bool) error {
	if !spec.Complete(body) {
		return errors.New("the spec needs a Requirements and an Acceptance Criteria section")
	}
	return spec.Parse(body, programExists).Err()
}

// lintIssue is nil for an issue that Colony could build as it stands.
func lintIssue(title, body string, programExists func(string) bool) error {
	if strings.TrimSpace(title) == "" || len(title) > maxTitle || strings.ContainsAny(title, "\r\n") {
		return fmt.Errorf("the title must be one line of at most %d bytes", maxTitle)
	}
	return lintBody(markup.Visible(body), programExists)
}
