package conformance

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/segmentio/encoding/json"
	"github.com/tidwall/gjson"
)

// Example is a webhook that GitHub has published.
type Example struct {
	Source  string // where to find it
	Event   string
	Payload []byte // compact, as GitHub sends it
}

// Examples returns those of github.com and of each Enterprise Server.
func Examples(t testing.TB) (all []Example) {
	t.Helper()
	for _, path := range installed(t, "@octokit/webhooks-examples", "*/index.json") {
		for _, event := range readJSON[[]struct {
			Name     string
			Examples []json.RawMessage
		}](t, path) {
			for i, payload := range event.Examples {
				source := fmt.Sprintf("%s %s[%d]", filepath.Base(filepath.Dir(path)), event.Name, i)
				all = append(all, Example{source, event.Name, []byte(gjson.GetBytes(payload, "@ugly").Raw)})
			}
		}
	}
	return all
}

// ExampleShapes adds up each event's examples.
func ExampleShapes(t testing.TB) map[string]Shape {
	t.Helper()
	shapes := map[string]Shape{}
	for _, example := range Examples(t) {
		if shapes[example.Event] == nil {
			shapes[example.Event] = Shape{}
		}
		shapes[example.Event].addValue("", gjson.ParseBytes(example.Payload))
	}
	return shapes
}

// Recording is a request that was made of the real github.com, and the answer.
type Recording struct {
	Method, Path   string // the path has the query
	Body, Response json.RawMessage
	Status         int
	Headers        struct{ Link, Location string }
}

// RecordedOwner owns the recordings' repositories.
const RecordedOwner = "octokit-fixture-org"

// Recordings returns each scenario's, in order.
func Recordings(t testing.TB) map[string][]Recording {
	t.Helper()
	scenarios := map[string][]Recording{}
	for _, path := range installed(t, "@octokit/fixtures", "scenarios/api.github.com/*/normalized-fixture.json") {
		recordings := readJSON[[]Recording](t, path)
		for i, r := range recordings {
			recordings[i].Method = strings.ToUpper(r.Method)
		}
		scenarios[filepath.Base(filepath.Dir(path))] = recordings
	}
	return scenarios
}
