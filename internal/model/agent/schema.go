package agent

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

// Schema is the form of an answer.
type Schema struct {
	source   []byte
	strict   []byte // every field required and no others, as OpenAI demands
	compiled *jsonschema.Schema
}

// NewSchema compiles a JSON Schema.
func NewSchema(source []byte) (*Schema, error) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(source))
	if err != nil {
		return nil, err
	}
	const name = "colony:answer"
	compiler := jsonschema.NewCompiler()
	if err := compiler.AddResource(name, document); err != nil {
		return nil, err
	}
	compiled, err := compiler.Compile(name)
	if err != nil {
		return nil, err
	}
	var root node
	decoder := json.NewDecoder(bytes.NewReader(source))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&root); err != nil {
		return nil, err
	}
	root.tighten()
	strict, err := json.Marshal(root)
	return &Schema{source: source, strict: strict, compiled: compiled}, err
}

// Validate says what is wrong with an answer, in words meant for the agent's second try.
func (s *Schema) Validate(answer []byte) error {
	switch {
	case len(bytes.TrimSpace(answer)) == 0:
		return errors.New("there was no answer")
	case len(answer) > maxAnswer:
		return fmt.Errorf("it is longer than %d KiB", maxAnswer>>10)
	}
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(answer))
	if err != nil {
		return fmt.Errorf("it is not JSON: %w", err)
	}
	return s.compiled.Validate(document)
}

// node is the part of JSON Schema that OpenAI's structured output supports.
type node struct {
	Type                 string           `json:"type"`
	Description          string           `json:"description,omitempty"`
	Enum                 []string         `json:"enum,omitempty"`
	Items                *node            `json:"items,omitempty"`
	MaxItems             int              `json:"maxItems,omitempty"`
	Properties           map[string]*node `json:"properties,omitempty"`
	Required             []string         `json:"required,omitempty"`
	AdditionalProperties *bool            `json:"additionalProperties,omitempty"`
}

func (n *node) tighten() {
	if n.Items != nil {
		n.Items.tighten()
	}
	if n.Type == "object" {
		n.Required, n.AdditionalProperties = slices.Sorted(maps.Keys(n.Properties)), new(false)
	}
	for _, property := range n.Properties {
		property.tighten()
	}
}
