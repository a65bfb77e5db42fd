package agent

import (
	"bytes"
	"fmt"
	"strings"
	"sync"

	"colony.example/colony/internal/text/markup"
)

const (
	maxTranscript = 2 << 20
	maxLine       = 16 << 20 // one event can carry a whole image
	maxKeptLine   = 32 << 10
)

// transcript keeps the latest lines that an agent printed, on either stream.
type transcript struct {
	mu      sync.Mutex
	lines   []string
	size    int
	dropped int
}

func (t *transcript) add(line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines, t.size = append(t.lines, line), t.size+len(line)+1
	for t.size > maxTranscript {
		t.size -= len(t.lines[0]) + 1
		t.lines, t.dropped = t.lines[1:], t.dropped+1
	}
}

func (t *transcript) String() string {
	text := strings.Join(t.lines, "\n")
	if t.dropped > 0 {
		return fmt.Sprintf("[%d earlier lines are left out]\n%s", t.dropped, text)
	}
	return text
}

// lineWriter splits one output stream into lines.
type lineWriter struct {
	into      *transcript
	onLine    func([]byte)
	heartbeat *Heartbeat
	partial   []byte
	last      string
}

func (t *transcript) stream(onLine func([]byte), heartbeat *Heartbeat) *lineWriter {
	return &lineWriter{into: t, onLine: onLine, heartbeat: heartbeat}
}

func (w *lineWriter) Write(p []byte) (int, error) {
	w.heartbeat.Beat()
	for piece := range bytes.Lines(p) {
		w.partial = append(w.partial, piece[:min(len(piece), maxLine-len(w.partial))]...)
		if bytes.HasSuffix(piece, []byte("\n")) {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if line := bytes.TrimRight(w.partial, " \t\r\n"); len(line) > 0 {
		w.onLine(line)
		w.last = string(line[:min(len(line), maxKeptLine)])
		w.into.add(w.last)
	}
	w.partial = w.partial[:0]
}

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
