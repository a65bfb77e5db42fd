package detect

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"colony.example/colony/internal/language/project"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
)

// A devContainer is the machine that a repository describes for the people who work on it.
type devContainer struct {
	Image string

	OnCreateCommand, UpdateContentCommand, PostCreateCommand lifecycleCommand
}

func devContainerOf(r project.Dir) (c devContainer) {
	for _, name := range collect.First(r.Existing(".devcontainer/devcontainer.json", ".devcontainer.json"), 1) {
		text, err := hujson.Standardize([]byte(r.Read(name)))
		if err != nil || json.Unmarshal(text, &c) != nil {
			return devContainer{}
		}
	}
	if !sandbox.ValidImage(c.Image) {
		c.Image = ""
	}
	return c
}

func (c devContainer) script() string {
	return strings.Join(slices.Concat(c.OnCreateCommand, c.UpdateContentCommand, c.PostCreateCommand), "\n")
}

// A lifecycleCommand is written as a script, as a program's arguments, or as a table of either.
type lifecycleCommand []string

func (c *lifecycleCommand) UnmarshalJSON(text []byte) error {
	var script string
	var arguments []string
	var several map[string]lifecycleCommand
	switch {
	case json.Unmarshal(text, &script) == nil:
		*c = lifecycleCommand{script}
	case json.Unmarshal(text, &arguments) == nil:
		*c = lifecycleCommand{strings.Join(collect.Texts(arguments, project.Quote), " ")}
	default:
		err := json.Unmarshal(text, &several)
		for _, name := range slices.Sorted(maps.Keys(several)) {
			*c = append(*c, several[name]...)
		}
		return err
	}
	return nil
}
