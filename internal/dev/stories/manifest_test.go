package stories

import (
	"maps"
	"slices"
	"testing"

	"colony.example/colony/internal/dev/sim/conformance"
	"colony.example/colony/internal/dev/sim/githubsim"
)

// permissions are those of app.yml. Every story runs with them and no others.
func permissions() githubsim.Permissions { return maps.Clone(product.Permissions) }

func TestABuildNeedsEachWritePermission(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"contents", "issues", "pull_requests", "checks"} {
		t.Run(name, func(t *testing.T) {
			fewer := permissions()
			fewer[name] = "read"
			w := newWorld(t, setting{settings: quick, permissions: fewer})
			issue := w.repo.OpenIssue(maintainer, "Greet by name", "In `greet.sh`.")
			issue.Label(maintainer, "colony")
			w.settle()

			w.pullsSeen, w.strayPushes = len(w.repo.PullRequests()), true
			if w.pullsSeen > 0 && len(w.repo.CheckRuns()) > 0 && len(issue.Comments()) > 0 {
				t.Error("the build went through without it")
			}
			if name == "pull_requests" {
				w.expectText("the status comment", issue.Comments()[0].Body, "lacks the permission `pull_requests: write`")
			}
		})
	}
}

// Every story is held to GitHub's OpenAPI description where that is installed.
// This one insists on it, and makes each kind of request that a build can.
func TestRequestsConformToGitHubsDescription(t *testing.T) {
	conformance.Load(t)
	w := newWorld(t, setting{})
	w.on(review,
		says(answer{Verdict: "approve", Summary: "Fine.", Findings: []finding{{"greet.sh", 1, "suggestion", "Use printf."}}}))
	issue := w.openIssue()
	issue.say("/colony build")
	w.expectPull()

	var used []string
	for _, request := range w.hub.Requests() {
		used = append(used, request.Operation)
	}
	for _, operation := range []string{
		"apps/get-authenticated", "apps/create-installation-access-token", "users/get-by-username",
		"repos/get", "repos/get-content", "repos/get-collaborator-permission-level",
		"issues/get", "issues/list-comments", "issues/create-comment", "issues/update-comment",
		"issues/add-labels", "issues/remove-label",
		"reactions/create-for-issue-comment", "pulls/list", "pulls/create", "pulls/list-reviews", "pulls/create-review",
		"checks/list-for-ref", "checks/create",
	} {
		if !slices.Contains(used, operation) {
			t.Errorf("the story never used %s", operation)
		}
	}
}
