package price

import (
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/run/money"
)

// highestPrice, in dollars per million tokens, catches a price in the wrong unit.
const highestPrice = 10_000

// Load returns the built-in prices with the operator's laid over them.
// The override is YAML, in dollars per million tokens:
//
//	my-model: {input: 3, output: 15, cache_write: 3.75, cache_read: 0.30}
//
// Left out, cache_write is 1.25 times input and cache_read equals input.
func Load(override []byte) (List, error) {
	list := maps.Clone(BuiltIn())
	var document yaml.Node
	if err := yaml.Unmarshal(override, &document); err != nil || len(document.Content) == 0 {
		return list, err
	}
	return list, eachPair(document.Content[0], "model names and their prices", func(model, value *yaml.Node) (err error) {
		if !ModelName.MatchString(model.Value) {
			return atLine(model, "%q is not a model's name", model.Value)
		}
		list[model.Value], err = parseRate(model, value)
		return err
	})
}

func parseRate(model, node *yaml.Node) (Rate, error) {
	const unset = -1
	r, _ := BuiltIn().Find(model.Value) // for its surcharge
	r.Input, r.Output, r.CacheWrite, r.CacheRead = unset, unset, unset, unset
	keys := map[string]*perMillion{
		"input": &r.Input, "output": &r.Output, "cache_write": &r.CacheWrite, "cache_read": &r.CacheRead,
	}
	err := eachPair(node, "prices such as {input: 3, output: 15}", func(key, value *yaml.Node) error {
		switch field := keys[key.Value]; {
		case field == nil:
			return atLine(key, "unknown key %q: the keys are input, output, cache_write and cache_read", key.Value)
		case field.UnmarshalText([]byte(value.Value)) != nil || money.Amount(*field) > highestPrice*money.Dollar:
			return atLine(value, "%s must be dollars per million tokens, from 0 to %d", key.Value, highestPrice)
		}
		return nil
	})
	if r.CacheWrite == unset {
		r.CacheWrite = r.Input + r.Input/4
	}
	if r.CacheRead == unset {
		r.CacheRead = r.Input
	}
	switch {
	case err != nil:
	case r.Input == unset || r.Output == unset:
		err = atLine(model, "%s needs both input and output", model.Value)
	case r.CacheWrite < r.Input || r.CacheRead > r.Input:
		err = atLine(model, "cache_write cannot be less than input, nor cache_read more")
	}
	return r, err
}

func eachPair(node *yaml.Node, expected string, visit func(key, value *yaml.Node) error) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Kind != yaml.MappingNode {
		return atLine(node, "expected %s", expected)
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if seen[key.Value] {
			return atLine(key, "%s appears twice", key.Value)
		}
		seen[key.Value] = true
		if err := visit(key, value); err != nil {
			return err
		}
	}
	return nil
}

func atLine(node *yaml.Node, format string, args ...any) error {
	return fmt.Errorf("line %d: %s", node.Line, fmt.Sprintf(format, args...))
}
