package check

import (
	"context"

	"colony.example/colony/internal/run/evidence"
)

// omissions names the parts of the repository's CI that are not among the gates.
type omissions struct{}

func (omissions) Run(_ context.Context, c *Change) (evidence.Result, error) {
	if build := c.Run.Policy.Build; len(build.LeftToCI) > 0 {
		return build.Omissions(), nil
	}
	return nil, nil
}

// toolchains says where the gates ran with other versions than the repository names.
type toolchains struct{}

func (toolchains) Run(_ context.Context, c *Change) (evidence.Result, error) {
	result := evidence.Check{
		Name: evidence.ToolchainsName, Status: evidence.CheckDoubt, Summary: "The gates did not have all that they ask for.",
	}
	for _, lack := range c.Run.Policy.Build.Lacking() {
		result.Findings = append(result.Findings, evidence.CheckFinding{Message: lack + "."})
	}
	if result.Findings == nil {
		return nil, nil
	}
	return result, nil
}
