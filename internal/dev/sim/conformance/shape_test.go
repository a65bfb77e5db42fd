package conformance_test

import (
	"slices"
	"testing"

	"colony.example/colony/internal/dev/sim/conformance"
)

func TestAShapeTellsOtherTypesAndOtherFields(t *testing.T) {
	shape := conformance.ShapeOf([]byte(`{"id": 1, "body": null, "labels": [{"name": "bug", "default": true}]}`))
	document := []byte(`{"id":"1","body":"Hi","new":1,"labels":[{"name":null,"default":0,"new":{}}]}`)

	want := []string{".id is string, not number", ".labels[].default is number, not boolean"}
	if got := shape.Conflicts(document); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := string(shape.Trim(document)); got != `{"id":"1","body":"Hi","labels":[{"name":null,"default":0}]}` {
		t.Errorf("trimming leaves %s", got)
	}
}
