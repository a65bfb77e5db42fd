package config

import (
	"io/fs"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/instructions/personas"
)

func TestPacks(t *testing.T) {
	names, err := fs.Glob(personas.Packs, "*.yml")
	if err != nil || len(names) == 0 {
		t.Fatalf("no packs: %v", err)
	}
	for _, file := range names {
		name := strings.TrimSuffix(file, ".yml")
		t.Run(name, func(t *testing.T) {
			policy := mustParse(t, "personas: "+name)
			if len(policy.Reviewers()) < 2 || !policy.Personas[0].Reviewer {
				t.Errorf("want two reviewers or more, one of them first: %+v", policy.Personas)
			}
			if !slices.Contains(Packs(), name) {
				t.Errorf("the pack is missing from %q", Packs())
			}
			content, err := personas.Packs.ReadFile(file)
			if err != nil {
				t.Fatal(err)
			}
			equal(t, mustParse(t, "personas:\n"+string(content)).Personas, policy.Personas)
		})
	}
}

func TestCustomPersonasAlwaysHaveReviewers(t *testing.T) {
	for list, want := range map[string][]string{
		"[{role: QA, reviewer: yes}, {role: PM}]": {"QA"},
		"[{role: PM}]":                {"Senior engineer", "Security engineer"},
		"[{role: security engineer}]": {"Senior engineer", "security engineer"},
	} {
		var roles []string
		for _, reviewer := range mustParse(t, "personas: "+list).Reviewers() {
			roles = append(roles, reviewer.Role)
		}
		equal(t, roles, want)
	}
}
