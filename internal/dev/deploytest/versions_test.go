// Package deploytest keeps the files that deploy Colony in step with what is tested.
package deploytest

import (
	"os"
	"regexp"
	"slices"
	"testing"
)

func TestTheImageHasTheAgentsThatAreTested(t *testing.T) {
	for _, agent := range []string{"@anthropic-ai/claude-code", "@openai/codex"} {
		pinned := regexp.QuoteMeta(agent) + `@([0-9][\w.-]*)`
		if image, tested := find(t, "Dockerfile", pinned), find(t, ".ci/run", pinned); !slices.Equal(image, tested) {
			t.Errorf("the Dockerfile has %s %v, and .ci/run tests %v", agent, image, tested)
		}
	}
}

func TestTheImageHasTheModulesGo(t *testing.T) {
	image, module := find(t, "Dockerfile", `golang:(\d+\.\d+)`), find(t, "go.mod", `(?m)^go (\d+\.\d+)`)
	if !slices.Equal(image, module) {
		t.Errorf("the Dockerfile has Go %v, and go.mod asks for %v", image, module)
	}
}

// find returns what a pattern's group matches in one of the repository's files.
func find(t *testing.T, file, pattern string) (found []string) {
	t.Helper()
	text, err := os.ReadFile("../../../" + file)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(text, -1) {
		found = append(found, string(match[1]))
	}
	if found == nil {
		t.Fatalf("nothing in %s matches %s", file, pattern)
	}
	return slices.Compact(found)
}
