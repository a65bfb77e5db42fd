package githubsim

import (
	"fmt"
	"reflect"
)

// The JSON types have every field that GitHub's OpenAPI description requires.
// Those that the simulator has no state for keep their zero value.

// null is a field that is always null.
type null *struct{}

// orNull encodes an empty string as null.
func orNull[T comparable](s T) *T {
	if s == *new(T) {
		return nil
	}
	return &s
}

type identity struct {
	ID     int64  `json:"id"`
	NodeID string `json:"node_id"`
}

func identify(kind string, id int64) identity {
	return identity{ID: id, NodeID: fmt.Sprintf("%s_%x", kind, id)}
}

type hrefJSON struct {
	Href string `json:"href"`
}

// linksFrom fills a struct of URLs, each with base followed by the field's link tag.
func linksFrom[Links any](base string) Links {
	var links Links
	for field, value := range reflect.ValueOf(&links).Elem().Fields() {
		value.SetString(base + field.Tag.Get("link"))
	}
	return links
}
