package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// Packs lists the built-in packs of personas, the default first.
func Packs() []string { return []string{defaultPack, "backend", "fullstack", "opensource"} }

// Roles lists those of a pack's personas.
func Roles(name string) []string {
	return collect.Texts(pack(name), func(p run.Persona) string { return p.Role })
}

// Personas is a pack's name, or else personas of one's own.
type Personas struct {
	Pack string
	Own  []run.Persona
}

// Starter is a first settings file.
type Starter struct {
	Project  run.Project
	Personas Personas
	Detected evidence.Build
	Test     string // for a repository in which nothing is detected
}

// Text leaves the detected gates to detection, so that they follow the repository, and only mentions them.
func (s Starter) Text() ([]byte, error) {
	type project struct {
		Name        string `yaml:"name"`
		Description string `yaml:"description,omitempty"`
		Stack       string `yaml:"stack,omitempty"`
	}
	type gates struct {
		Test string `yaml:"test,omitempty"`
	}
	head, err := encode(struct {
		Project project `yaml:"project"`
		Gates   gates   `yaml:"gates,omitempty"`
	}{project(s.Project), gates{s.Test}})
	personas, failed := s.Personas.text()
	text := slices.Concat(head, personas)
	if detected := s.Detected.Gates; len(detected) > 6 {
		text = fmt.Appendf(text, "\n# %d gates are detected. `colony gates` runs them.\n", len(detected))
	} else if len(detected) > 0 {
		text = append(text, "\n# These are detected. To change one, uncomment it and `gates:`.\n# gates:\n"...)
		for _, g := range detected {
			setting := "# from " + markup.OneLine(g.Source()) + "\n" + asSetting(g)
			text = append(text, "#   "+strings.ReplaceAll(setting, "\n", "\n#   ")+"\n"...)
		}
	}
	return text, cmp.Or(err, failed)
}

// asSetting has the gate's folder and paths too, since a configured gate takes nothing from the one that it replaces.
func asSetting(g evidence.Gate) string {
	type options struct {
		Run   string   `yaml:"run"`
		Dir   string   `yaml:"dir,omitempty"`
		Paths []string `yaml:"paths,omitempty,flow"`
	}
	text, _ := encode(map[string]string{g.Name: g.Command}) // strings always encode
	if g.Dir != "" || len(g.Paths) > 0 {
		text, _ = encode(map[string]options{g.Name: {g.Command, g.Dir, g.Paths}})
	}
	return strings.TrimSpace(string(text))
}

func (p Personas) text() ([]byte, error) {
	if p.Own == nil {
		return []byte("personas: " + p.Pack + "\n"), nil
	}
	return encode(struct{ Personas []run.Persona }{p.Own})
}

// Into replaces the personas of a valid settings file, if there is one, and leaves every other line as it is.
func (p Personas) Into(files []File) ([]byte, error) {
	personas, err := p.text()
	if err != nil || len(files) == 0 {
		return personas, err
	}
	return replace(files[0], "personas", string(personas))
}

func encode[T any](value T) ([]byte, error) {
	var out bytes.Buffer
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	err := errors.Join(encoder.Encode(value), encoder.Close())
	return out.Bytes(), err
}
