package store_test

import (
	"cmp"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/check/checkup"
	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/outbox"
	"colony.example/colony/internal/run/pr"
)

// stored has each type that the database holds as JSON.
type stored struct {
	Request   run.Request
	Policy    run.Policy
	Work      run.Work
	Pull      pr.State
	Shown     outbox.Shown
	External  backlog.ExternalRequest
	Labelling backlog.Labelling
	Checkup   checkup.Report
	Signal    github.Signal
	Slack     store.SlackAsk
	GateKey   record.GateKey
}

// keysOf lists the path and kind of each value in a type's JSON.
func keysOf(path string, t reflect.Type) (keys []string) {
	for t.Kind() == reflect.Pointer || t.Kind() == reflect.Slice || t.Kind() == reflect.Map {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t.PkgPath() == "time" {
		return []string{path[1:] + " " + t.Kind().String()}
	}
	for field := range t.Fields() {
		switch name, _, _ := strings.Cut(field.Tag.Get("json"), ","); {
		case field.Anonymous && name == "":
			keys = append(keys, keysOf(path, field.Type)...)
		case field.IsExported() && name != "-":
			keys = append(keys, keysOf(path+"."+cmp.Or(name, field.Name), field.Type)...)
		}
	}
	return keys
}

// A field that is renamed without its key, or two that share one, would lose what users have stored, in silence.
func TestStoredJSONKeepsEveryReleasedKey(t *testing.T) {
	released, err := os.ReadFile("../../../testdata/formats/keys.txt")
	check(t, err)
	keys := slices.Sorted(slices.Values(keysOf("", reflect.TypeFor[stored]())))
	for key := range strings.Lines(string(released)) {
		if !slices.Contains(keys, strings.TrimSpace(key)) {
			t.Errorf("this key is gone: %s", key)
		}
	}
	for i, key := range keys[1:] {
		if strings.Fields(key)[0] == strings.Fields(keys[i])[0] {
			t.Errorf("two fields have the key %s", key)
		}
	}
}
