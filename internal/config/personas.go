package config

import (
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"colony.example/colony/instructions/personas"
	"colony.example/colony/internal/run"
)

const defaultPack = "startup"

// MaxPersonas is low because each one is a paid agent call.
const MaxPersonas = 8

var (
	packName = scalar[string]{strings.Join(Packs(), ", ") + " or a list of personas", func(text string) (string, bool) {
		name := strings.ToLower(text)
		return name, pack(name) != nil
	}}

	role = text("a job name of 1 to 50 characters", shortName.MatchString)
)

// pack returns a built-in pack, or nil if there is none of that name.
func pack(name string) []run.Persona {
	var list []run.Persona
	content, err := personas.Packs.ReadFile(name + ".yml")
	if err != nil || yaml.Unmarshal(content, &list) != nil {
		return nil
	}
	return list
}

func personaKeys(p *run.Persona) section {
	return section{
		{"role", role.into(&p.Role)},
		{"expertise", anyText.into(&p.Expertise)},
		{"perspective", anyText.into(&p.Perspective)},
		{"reviewer", boolean.into(&p.Reviewer)},
	}
}

func (s *settings) readPersonas(v value) {
	if v.node.Kind == yaml.SequenceNode {
		s.policy.Personas = withReviewers(customPersonas(v))
	} else if name, ok := packName.read(v); ok {
		s.policy.Personas = pack(name)
	}
}

func customPersonas(v value) []run.Persona {
	items := v.items("a list of personas")
	if len(items) > MaxPersonas {
		v.problem("expected at most %d personas, found %d", MaxPersonas, len(items))
	}
	var list []run.Persona
	for _, item := range items {
		var persona run.Persona
		personaKeys(&persona).read(item)
		switch {
		case persona.Role == "":
			item.problem("each persona needs a role")
		case indexOfRole(list, persona.Role) >= 0:
			item.problem("two personas have the role %q", persona.Role)
		default:
			list = append(list, persona)
		}
	}
	return list
}

// withReviewers sees to it that a list with no reviewer does not skip review.
func withReviewers(list []run.Persona) []run.Persona {
	if len(run.Policy{Personas: list}.Reviewers()) > 0 {
		return list
	}
	for _, reviewer := range (run.Policy{Personas: pack(defaultPack)}).Reviewers() {
		// A persona with the same role takes the seat, which keeps roles unique.
		if i := indexOfRole(list, reviewer.Role); i >= 0 {
			reviewer = list[i]
			reviewer.Reviewer = true
			list = slices.Delete(list, i, i+1)
		}
		list = append(list, reviewer)
	}
	return list
}

func indexOfRole(list []run.Persona, role string) int {
	return slices.IndexFunc(list, func(p run.Persona) bool { return strings.EqualFold(p.Role, role) })
}
