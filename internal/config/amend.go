package config

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/run"
)

// Path is where a repository has its own settings.
const Path = ".github/colony.yml"

// buildKeys say how a repository is set up and tested. None of them widens what a command can reach.
var buildKeys = []string{"setup", "gates", "tools", "env", "services", "detect"}

// Amend puts an agent's draft in the repository's own file, in place of the keys that the draft has.
// It returns that file, and the policy that then results from all of them.
func Amend(layers []File, draft string) ([]byte, run.Policy, error) {
	if _, err := Parse(File{"text", []byte(draft)}); err != nil {
		return nil, run.Policy{}, err
	}
	own := File{Name: Path}
	if last := len(layers) - 1; last >= 0 && layers[last].Name == Path {
		layers, own = layers[:last], layers[last]
	}
	root, ok := open(File{Content: []byte(draft)}, new(Error)).document()
	if !ok {
		return nil, run.Policy{}, fmt.Errorf("text sets none of %s", strings.Join(buildKeys, ", "))
	}
	var err error
	for pair := range slices.Chunk(root.node.Content, 2) {
		if key := pair[0]; !slices.Contains(buildKeys, key.Value) || key.Column != 1 {
			return nil, run.Policy{}, fmt.Errorf("text may set only %s, each at the start of a line",
				strings.Join(buildKeys, ", "))
		} else if own.Content, err = replace(own, key.Value, ""); err != nil {
			return nil, run.Policy{}, err
		}
	}
	if own.Content, err = replace(own, "", draft); err != nil {
		return nil, run.Policy{}, err
	}
	policy, err := Parse(append(slices.Clip(layers), own)...)
	return own.Content, policy, err
}

// replace puts a text in the place of a top-level key, or else at the end, and leaves every other line as it is.
func replace(file File, name, text string) ([]byte, error) {
	src := open(file, new(Error))
	lines, newline := src.lines, "\n"
	if bytes.Contains(file.Content, []byte("\r")) {
		newline = "\r\n"
	}
	if len(lines) == 0 || lines[len(lines)-1] != "" {
		lines = append(lines, "")
	}
	from, to := len(lines)-1, len(lines)-1
	if root, ok := src.document(); ok {
		if root.node.Style == yaml.FlowStyle {
			return nil, fmt.Errorf("%s is all in braces, so only a person can change it", file.Name)
		}
		for pair := range slices.Chunk(root.node.Content, 2) {
			if key := pair[0]; key.Value == name {
				from = key.Line - 1
			} else if key.Line-1 > from {
				to = min(to, key.Line-1)
			}
		}
	}
	for to > from+1 && (lines[to-1] == "" || lines[to-1][0] == '#') { // these belong to what follows
		to--
	}
	var added []string
	if text != "" {
		added = lineBreak.Split(strings.TrimSpace(text), -1)
	}
	return []byte(strings.Join(slices.Concat(lines[:from], added, lines[to:]), newline)), nil
}
