package conformance

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// Event is what a site's description says of a webhook event, over all its actions.
type Event struct {
	Permission string // that an App must be able to read in order to subscribe; empty for none
	Shape      Shape
}

var subscribing = regexp.MustCompile(`To subscribe to this event, [^.]* read-level access for the "([^"]+)"`)

// Events describes those of the named events that the site has.
func (site Site) Events(t testing.TB, names []string) map[string]Event {
	t.Helper()
	description := readJSON[struct {
		Components struct{ Schemas schemas }
		Webhooks   map[string]struct {
			Post struct {
				Summary     string
				OperationID string
				RequestBody struct {
					Content map[string]struct{ Schema schema }
				}
			}
		} `json:"x-webhooks"`
	}](t, site.description(t))

	events := map[string]Event{}
	for _, webhook := range description.Webhooks {
		name, _, _ := strings.Cut(strings.ReplaceAll(webhook.Post.OperationID, "-", "_"), "/")
		if !slices.Contains(names, name) {
			continue
		}
		event, begun := events[name]
		if !begun {
			event.Shape = Shape{}
		}
		if needs := subscribing.FindStringSubmatch(webhook.Post.Summary); needs != nil {
			event.Permission = permissionNamed(needs[1])
		}
		description.Components.Schemas.addTo(event.Shape, "", webhook.Post.RequestBody.Content[jsonType].Schema)
		events[name] = event
	}
	return events
}

// schema is as much of one as gives a Shape. kin-openapi does not read webhooks, and is slow.
type schema struct {
	Ref                 string `json:"$ref"`
	Type                string
	Properties          map[string]schema
	Items               *schema
	OneOf, AnyOf, AllOf []schema
}

type schemas map[string]schema

func (all schemas) addTo(shape Shape, at string, s schema) {
	if s.Ref != "" {
		s = all[path.Base(s.Ref)]
	}
	shape.add(at, strings.Replace(s.Type, "integer", "number", 1))
	for name, field := range s.Properties {
		all.addTo(shape, at+"."+name, field)
	}
	if s.Items != nil {
		all.addTo(shape, at+"[]", *s.Items)
	}
	for _, form := range slices.Concat(s.OneOf, s.AnyOf, s.AllOf) {
		all.addTo(shape, at, form)
	}
}
