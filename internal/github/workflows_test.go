package github

import (
	"testing"

	"colony.example/colony/internal/run/pr"
)

func TestWhichWorkflowsRunForAPullRequest(t *testing.T) {
	for workflow, want := range map[string]pr.Expectation{
		"on: push":                     pr.SurelyWorkflow,
		"on: [schedule, pull_request]": pr.SurelyWorkflow,
		"'on':\r\n  pull_request:\r\n  schedule:\r\n    - cron: 0 0 * * *\r\n": pr.SurelyWorkflow,
		"on: {pull_request: {branches: main}}":                                 pr.SurelyWorkflow,
		"on: {push: {branches: ['colony/**']}}":                                pr.SurelyWorkflow,
		"on: {pull_request: {paths: ['src/**']}}":                              pr.PerhapsWorkflow,
		"on: {pull_request: {branches: ['**', '!main']}}":                      pr.PerhapsWorkflow,
		"on: {pull_request: {types: [ready_for_review]}}":                      pr.PerhapsWorkflow,
		"on: {":                                 pr.PerhapsWorkflow,
		"on: {pull_request: {types: [closed]}}": pr.NoWorkflow,
		"on: {pull_request: {branches: [stable]}}": pr.NoWorkflow,
		"on: {push: {branches: [main]}}":           pr.NoWorkflow,
		"on: {push: {tags: ['v*']}}":               pr.NoWorkflow,
		"on: pull_request_target":                  pr.NoWorkflow,
	} {
		if got := expectationOf(workflow, pr.Facts{Base: "main", Branch: "colony/1-greet"}); got != want {
			t.Errorf("%q: got %d, want %d", workflow, got, want)
		}
	}
}
