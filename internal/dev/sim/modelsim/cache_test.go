package modelsim

import (
	"fmt"
	"strings"
	"testing"
)

func TestTheCacheServesOnlyAnEarlierPrefixOfTheSameModel(t *testing.T) {
	long := strings.Repeat("x", 40_000)
	for provider, format := range map[Provider]string{
		Anthropic: `{"system": [{"text": "%s", "cache_control": {}}], "messages": [{"content": "%s"}]}`,
		OpenAI:    `{"instructions": "%s", "input": [{"content": "%s"}]}`,
	} {
		c := cache{}
		for _, step := range []struct {
			model, first, last string
			hit                bool
		}{
			{"a", long, "One", false},
			{"a", long, "Two", true},
			{"a", "y" + long, "Two", false},
			{"b", long, "Two", false},
		} {
			u := c.bill(Request{Provider: provider, Model: step.model}, fmt.Appendf(nil, format, step.first, step.last))
			total := u.Input + u.CacheWrite + u.CacheRead
			if total < 10_000 || total > 10_030 || (step.hit && u.CacheRead < 9_900) || (!step.hit && u.CacheRead > 0) {
				t.Errorf("%s billed %+v for %s, %.3s…, %s", provider, u, step.model, step.first, step.last)
			}
		}
	}
}
