package github

import (
	"testing"

	"colony.example/colony/internal/run"
)

func TestWhichWorkflowsRunForAPullRequest(t *testing.T) {
	for workflow, want := range map[string]run.Expectation{
		"on: push":                     run.SurelyWorkflow,
		"on: [schedule, pull_request]": run.SurelyWorkflow,
		"'on':\r\n  pull_request:\r\n  schedule:\r\n    - cron: 0 0 * * *\r\n": run.SurelyWorkflow,
		"on: {pull_request: {branches: main}}":                                 run.SurelyWorkflow,
		"on: {push: {branches: ['colony/**']}}":                                run.SurelyWorkflow,
		"on: {pull_request: {paths: ['src/**']}}":                              run.PerhapsWorkflow,
		"on: {pull_request: {branches: ['**', '!main']}}":                      run.PerhapsWorkflow,
		"on: {pull_request: {types: [ready_for_review]}}":                      run.PerhapsWorkflow,
		"on: {":                                 run.PerhapsWorkflow,
		"on: {pull_request: {types: [closed]}}": run.NoWorkflow,
		"on: {pull_request: {branches: [stable]}}": run.NoWorkflow,
		"on: {push: {branches: [main]}}":           run.NoWorkflow,
		"on: {push: {tags: ['v*']}}":               run.NoWorkflow,
		"on: pull_request_target":                  run.NoWorkflow,
	} {
		if got := expectationOf(workflow, run.PullFacts{Base: "main", Branch: "colony/1-greet"}); got != want {
			t.Errorf("%q: got %d, want %d", workflow, got, want)
		}
	}
}
