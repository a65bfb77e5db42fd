package agent

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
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
