package agent

import (
	"strings"
	"sync"

	"colony.example/colony/internal/text/markup"
)

const activityLines, activityWidth = 50, 300

// Activity is the latest of what an agent has been doing, in words for people. It is safe for concurrent use.
type Activity struct {
	Redact func(string) string // applied before a line is cut short

	mu    sync.Mutex
	lines []string
}

func (a *Activity) note(text string) {
	if a == nil || strings.TrimSpace(text) == "" {
		return
	}
	line := markup.Cut(strings.Join(strings.Fields(a.Redact(markup.Cut(text, maxKeptLine))), " "), activityWidth)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.lines = append(a.lines[max(len(a.lines)+1-activityLines, 0):], line)
}

func (a *Activity) String() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return strings.Join(a.lines, "\n")
}
