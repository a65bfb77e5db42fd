package evidence

import (
	"cmp"
	"strings"

	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/words"
)

// Build is how a repository is built and tested: its settings, completed by detection.
type Build struct {
	Setup    string     `json:"setup"`
	Gates    []Gate     `json:"gates"`
	Format   string     `json:"format,omitempty"` // runs before each commit
	Services []Service  `json:"services,omitempty"`
	Env      []Variable `json:"env,omitempty"`
	Image    string     `json:"image,omitempty"` // a container image, in place of the host's toolchains
	Tools    []Tool     `json:"tools,omitempty"`

	OnlyManifests bool       `json:"only_manifests,omitempty"` // detection leaves the workflows alone
	LeftToCI      []Omission `json:"left_to_ci,omitempty"`
}

// Service is a server that agents and gates find running in their sandbox.
type Service struct {
	Name  string `json:"name"`
	Run   string `json:"run"`
	Ready string `json:"ready"` // exits 0 once the service can be used; may be empty
}

// Variable is an environment variable.
type Variable struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// An Omission is a part of the repository's CI that Colony does not run.
type Omission struct {
	What string `json:"what"`
	Why  string `json:"why"`
}

func (o Omission) String() string { return o.What + ": " + o.Why }

// Omissions is the check that names them.
func (b Build) Omissions() Check {
	c := Check{Name: "Left to CI", Status: CheckSkipped}
	c.Summary = "Colony does not run " + words.Count(len(b.LeftToCI), "part") + " of the repository's CI."
	for _, o := range b.LeftToCI {
		c.Findings = append(c.Findings, CheckFinding{Message: o.String() + "."})
	}
	return c
}

// A Tool is a toolchain that the repository needs, and what it has been given.
type Tool struct {
	Name     string   `json:"name"`
	Versions []string `json:"versions,omitempty"` // any of these will do, and the first is best; none for any at all
	From     string   `json:"from,omitempty"`     // the file that says so

	Found     string `json:"found,omitempty"`     // the version that commands get, if it was asked for
	Installed string `json:"installed,omitempty"` // as the version manager knows it, unless it is the machine's own
	Problem   string `json:"problem,omitempty"`   // why it is not one of Versions
}

// Describe says what was wanted and what was found.
func (t Tool) Describe() string {
	wanted := strings.TrimSpace(t.Name + " " + strings.Join(collect.First(t.Versions, 3), " or "))
	if more := len(t.Versions) - 3; more > 0 {
		wanted += " or " + words.Count(more, "other")
	}
	if t.From != "" {
		wanted += ", from " + t.From
	}
	switch {
	case t.Problem != "":
		return wanted + ": found " + cmp.Or(t.Found, "none") + ", and " + t.Problem
	case t.Installed != "":
		return wanted + ": installed " + t.Found
	}
	return wanted + ": the machine has " + cmp.Or(t.Found, "it")
}

// Lacking describes the tools that could not be had.
func (b Build) Lacking() []string {
	return collect.Texts(collect.Filter(b.Tools, func(t Tool) bool { return t.Problem != "" }), Tool.Describe)
}

// ToolchainsName is that of the check that shows them. Its doubt is about the machine, so nobody rules on it.
const ToolchainsName = "Toolchains"
