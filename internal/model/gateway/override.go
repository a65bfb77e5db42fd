package gateway

import (
	"fmt"
	"slices"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/run/money"
)

// highestPrice, in dollars per million tokens, catches a price in the wrong unit.
const highestPrice = 10_000

func parseOverride(text []byte) (map[string]price, error) {
	var document yaml.Node
	if err := yaml.Unmarshal(text, &document); err != nil {
		return nil, err
	}
	prices := map[string]price{}
	if len(document.Content) == 0 {
		return prices, nil
	}
	err := eachPair(document.Content[0], "model names and their prices", func(model, value *yaml.Node) (err error) {
		if !modelName.MatchString(model.Value) {
			return atLine(model, fmt.Sprintf("%q is not a model's name", model.Value))
		}
		prices[model.Value], err = parsePrice(model, value)
		return err
	})
	return prices, err
}

func parsePrice(model, node *yaml.Node) (price, error) {
	const unset = -1
	p := price{input: unset, output: unset, cacheWrite: unset, cacheRead: unset}
	keys := map[string]*money.Amount{"input": &p.input, "output": &p.output, "cache_write": &p.cacheWrite, "cache_read": &p.cacheRead}
	err := eachPair(node, "prices such as {input: 3, output: 15}", func(key, value *yaml.Node) error {
		field, ok := keys[key.Value]
		if !ok {
			return atLine(key, fmt.Sprintf("unknown key %q: the keys are input, output, cache_write and cache_read", key.Value))
		}
		amount, err := money.Parse(value.Value)
		if err != nil || amount > highestPrice*money.Dollar {
			return atLine(value, fmt.Sprintf("%s must be dollars per million tokens, from 0 to %d", key.Value, highestPrice))
		}
		*field = amount
		return nil
	})
	if err != nil {
		return p, err
	}
	if p.input == unset || p.output == unset {
		return p, atLine(model, model.Value+" needs both input and output")
	}
	if p.cacheWrite == unset {
		p.cacheWrite = p.input + p.input/4
	}
	if p.cacheRead == unset {
		p.cacheRead = p.input
	}
	if p.cacheWrite < p.input || p.cacheRead > p.input {
		return p, atLine(model, "cache_write cannot be less than input, nor cache_read more")
	}
	return p, nil
}

func eachPair(node *yaml.Node, expected string, visit func(key, value *yaml.Node) error) error {
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	if node.Kind != yaml.MappingNode {
		return atLine(node, "expected "+expected)
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		if seen[key.Value] {
			return atLine(key, key.Value+" appears twice")
		}
		seen[key.Value] = true
		if err := visit(key, value); err != nil {
			return err
		}
	}
	return nil
}

func atLine(node *yaml.Node, problem string) error {
	return fmt.Errorf("line %d: %s", node.Line, problem)
}
