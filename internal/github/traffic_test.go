package github_test

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"colony.example/colony/internal/dev/sim/conformance"
	"colony.example/colony/internal/dev/sim/githubsim"
	"colony.example/colony/internal/github"
)

func TestTheTrafficWithGitHubCom(t *testing.T) {
	t.Parallel()
	w := takeTour(t, conformance.GitHubCom)
	t.Run("is all that Colony has", w.expectComplete)
	t.Run("is allowed by app.yml", w.expectPermitted)
	t.Run("has webhooks like the examples", w.expectLikeExamples)
	t.Run("has the events as described", func(t *testing.T) { w.expectEvents(t, conformance.GitHubCom) })
}

func TestTheTrafficWithEachEnterpriseServer(t *testing.T) {
	t.Parallel()
	for _, site := range conformance.EnterpriseServers(t) {
		t.Run(string(site), func(t *testing.T) {
			t.Parallel()
			w := takeTour(t, site)
			w.expectEvents(t, site)
			for _, operation := range w.lacks {
				if !relationOperation.MatchString(operation) {
					t.Errorf("it lacks %s, and only issues' relations are known to be optional", operation)
				}
			}
		})
	}
}

var relationOperation = regexp.MustCompile(`^issues/.*(sub-issue|blocked-by)`)

// operations lists those that have been asked for, each once.
func (w *tour) operations() []string {
	asked := map[string]bool{}
	for _, request := range w.hub.Requests() {
		asked[request.Operation] = true
	}
	return slices.Sorted(maps.Keys(asked))
}

func (w *tour) expectComplete(t *testing.T) {
	for _, line := range w.callers.missed() {
		t.Errorf("%s makes a request that the tour does not: add it to tour_test.go", line)
	}
	// One line can ask for several things. Whatever a story asks for is simulated.
	simulated := slices.Sorted(slices.Values(slices.Concat(githubsim.Operations(), githubsim.GraphQLOperations())))
	if diff := cmp.Diff(simulated, w.operations()); diff != "" {
		t.Errorf("the operations (-simulated +in the tour):\n%s", diff)
	}
}

// unrestricted matches the endpoints that no permission bears on: the App's own, a token's and a user's.
var unrestricted = regexp.MustCompile(`^\w+ /(app|app-manifests|installation|user|users)(/|$)|/installation$`)

// GitHub's documentation gives no permissions for GraphQL, so there the simulator is the only judge.
func (w *tour) expectPermitted(t *testing.T) {
	documented, checker, needed := conformance.Permissions(t), conformance.Load(t), github.Permissions{}
	for _, operation := range w.operations() {
		if slices.Contains(githubsim.GraphQLOperations(), operation) {
			continue
		}
		endpoint := checker.Endpoint(operation)
		if relationOperation.MatchString(operation) && documented[endpoint] == nil {
			continue // they are newer than the page
		}
		switch accepted := documented[endpoint]; {
		case slices.ContainsFunc(accepted, isGranted):
			for _, p := range accepted {
				needed[p.Name] = max(needed[p.Name], p.Level) // "write" sorts after "read"
			}
		case accepted != nil || !unrestricted.MatchString(endpoint):
			t.Errorf("app.yml does not allow %s, which takes one of %v", endpoint, accepted)
		}
	}
	if spare := github.AppManifest().Lacking(needed); spare != nil {
		t.Errorf("app.yml asks for %q, which no request needs", spare)
	}
}

func isGranted(p conformance.Permission) bool {
	needs := github.Manifest{Permissions: github.Permissions{p.Name: p.Level}}
	return needs.Lacking(github.AppManifest().Permissions) == nil
}

func (w *tour) expectLikeExamples(t *testing.T) {
	shapes := conformance.ExampleShapes(t)
	// No example has a comment on a pull request, a reply, or an App's workflow run. The descriptions cover those.
	for event, fields := range map[string][]string{
		"issue_comment":               {".issue.pull_request"},
		"pull_request_review_comment": {".comment.in_reply_to_id"},
		"workflow_run":                {".installation", ".installation.id"},
	} {
		for _, field := range fields {
			shapes[event][field] = nil
		}
	}
	w.expectWebhooks(t, shapes)
}

// expectEvents begins with the manifest, which GitHub rejects whole for one event that it cannot have.
func (w *tour) expectEvents(t *testing.T, site conformance.Site) {
	address := &url.URL{Host: "github.example.com"}
	if site == conformance.GitHubCom {
		address.Host = "github.com"
	}
	events, shapes := site.Events(t, github.HandledEvents()), map[string]conformance.Shape{}
	for _, name := range github.AppManifest().For(address).Events {
		if event, exists := events[name]; !exists {
			t.Errorf("the manifest has the event %s, and the site does not", name)
		} else if !isGranted(conformance.Permission{Name: event.Permission, Level: "read"}) {
			t.Errorf("the event %s takes the permission %q", name, event.Permission)
		}
	}
	for name, event := range events {
		shapes[name] = event.Shape
	}
	w.expectWebhooks(t, shapes)
}

// expectWebhooks holds the simulator's to GitHub's shapes. No field may have another type,
// and Colony must make the same of a payload without the fields that GitHub is not known to send.
func (w *tour) expectWebhooks(t *testing.T, shapes map[string]conformance.Shape) {
	problems, signalled := map[string]bool{}, map[string]bool{}
	for _, d := range w.hub.Deliveries() {
		shape := shapes[d.Event]
		if shape == nil {
			continue
		}
		for _, conflict := range shape.Conflicts(d.Payload) {
			problems[d.Event+": "+conflict] = true
		}
		want := must(github.Decode(d.Event, d.Payload))
		got, err := github.Decode(d.Event, shape.Trim(d.Payload))
		if diff := cmp.Diff(want, got); diff != "" || err != nil {
			problems[fmt.Sprintf("%s.%s is read by a field that GitHub lacks: %v\n%s", d.Event, d.Action, err, diff)] = true
		}
		signalled[d.Event] = signalled[d.Event] || want != nil
	}
	for _, problem := range slices.Sorted(maps.Keys(problems)) {
		t.Error(problem)
	}
	for _, event := range github.Events() {
		if !signalled[event] {
			t.Errorf("no %s event gave a signal", event)
		}
	}
}
