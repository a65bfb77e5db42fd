package agent

import (
	"encoding/json"
	"strings"
	"sync"

	"github.com/aymanbagabas/go-udiff"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

const maxUntaken, maxDeedText, maxDeedDetail = 200, 2 << 10, 6 << 10

// Activity collects what an agent does, in words for people. It is safe for concurrent use.
type Activity struct {
	Redact func(string) string // applied before a text is cut short

	mu    sync.Mutex
	deeds []run.Deed
	last  run.Deed
}

// A noter is told of each deed.
type noter func(run.Deed)

func (n noter) add(kind run.DeedKind, text string) { n(run.Deed{Kind: kind, Text: text}) }

func (n noter) edit(path, before, after string) {
	deed := run.Deed{Kind: run.Edited, Text: path}
	if len(before)+len(after) <= 4*maxKeptLine { // or comparing them would hold up the agent's output
		line := func(text string) string { return strings.TrimPrefix(strings.TrimSuffix(text, "\n")+"\n", "\n") }
		deed.Detail = strings.TrimPrefix(udiff.Unified("a", "b", line(before), line(after)), "--- a\n+++ b\n")
	}
	n(deed)
}

func (a *Activity) note(d run.Deed) {
	isAnswer := d.Kind == run.Said && strings.HasPrefix(d.Text, "{") && json.Valid([]byte(d.Text))
	if d.Text = strings.TrimRight(d.Text, " \t\r\n"); a == nil || d.Text == "" || isAnswer {
		return
	}
	clean := func(text string, limit int) string {
		return markup.Cut(a.Redact(markup.Cut(text, maxKeptLine)), limit)
	}
	d.Text, d.Detail = clean(d.Text, maxDeedText), clean(d.Detail, maxDeedDetail)
	a.mu.Lock()
	defer a.mu.Unlock()
	if d == a.last && d.Kind != run.Printed { // a program may tell of a tool again as it ends
		return
	}
	a.last, a.deeds = d, append(a.deeds[max(len(a.deeds)+1-maxUntaken, 0):], d)
}

// Take returns the latest of what has been done since it was last called.
func (a *Activity) Take() (deeds []run.Deed) {
	a.mu.Lock()
	defer a.mu.Unlock()
	deeds, a.deeds = a.deeds, nil
	return deeds
}
