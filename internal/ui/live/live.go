// Package live is the terminal's live view of runs. It needs only the store, so it can watch another process's work.
package live

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"colony.example/colony/internal/text/secret"
	"colony.example/colony/internal/ui/report"
)

const (
	refresh    = 250 * time.Millisecond
	statusRows = 50
	unattended = 2 * time.Minute
)

// Source is what the view reads.
type Source struct {
	report.Reader
	Secrets secret.Scanner
	// Do returns the run that an action was about, or began. It is nil where nothing can be done.
	Do func(context.Context, Action) (runID int64, _ error)
}

// Follow shows a run until it stops, and leaves its last state on the screen. It returns context.Canceled for Ctrl-C.
func Follow(ctx context.Context, source Source, id int64) error {
	return show(ctx, model{Source: source, following: true, runID: id, screen: runScreen})
}

// Browse lists the runs, and opens any of them, until the person quits.
func Browse(ctx context.Context, source Source) error {
	if err := show(ctx, model{Source: source}); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

func show(ctx context.Context, m model) error {
	m.ctx, m.width, m.height = ctx, 80, 24
	last, err := tea.NewProgram(m, tea.WithoutSignalHandler()).Run()
	if err != nil {
		return err
	}
	return last.(model).err
}

// A screen opens from the one before it.
type screen int

const (
	statusScreen screen = iota
	runScreen
	documentsScreen
	textScreen
)

type model struct {
	Source
	ctx           context.Context
	following     bool
	width, height int
	frame         int
	pressed       time.Time // the last key

	screen   screen
	status   report.Status
	runID    int64 // chosen on the status screen, and shown on the next
	detail   report.Detail
	document int
	title    string // of the open document, whose place in the list can change
	text     string
	lines    []string // of the text, wrapped
	top      int      // the first of those that is shown

	asking  *Action // that waits for its text, or to be confirmed
	message []rune
	acting  bool
	refusal string // of the last action

	ended bool
	err   error
}

// reading is the store's latest.
type reading struct {
	status report.Status
	detail report.Detail
	err    error
}

func (m model) Init() tea.Cmd { return m.read }

func (m model) read() tea.Msg {
	var r reading
	if !m.following {
		r.status, r.err = m.Status(m.ctx, statusRows)
	}
	if m.runID != 0 && r.err == nil {
		r.detail, r.err = m.Run(m.ctx, m.runID)
	}
	r.err = cmp.Or(m.ctx.Err(), r.err)
	return r
}

func (m model) Update(message tea.Msg) (tea.Model, tea.Cmd) {
	switch message := message.(type) {
	case tea.WindowSizeMsg:
		m.width, m.height = max(message.Width, 20), max(message.Height, 6)
		m.wrap()
	case tea.KeyPressMsg:
		m.pressed = time.Now()
		if m.asking != nil && message.String() != "ctrl+c" {
			return m.typed(message)
		}
		return m.press(message.String())
	case tea.PasteMsg:
		if m.asking != nil {
			m.message = append(slices.Clip(m.message), []rune(strings.ReplaceAll(message.Content, "\r", "\n"))...)
		}
	case acted:
		return m.hear(message), nil
	case time.Time:
		return m, m.read
	case reading:
		if message.err != nil {
			return m.end(message.err)
		}
		if m.status, m.frame = message.status, m.frame+1; message.detail.ID == m.runID {
			m.detail = message.detail
		}
		if m.screen == statusScreen {
			m.choose(0)
		}
		// Someone who is reading a log is not thrown out of it. One that was left open must not hold up the next run.
		free := m.screen == runScreen || time.Since(m.pressed) > unattended
		if m.following && free && !m.detail.State.Scheduled() {
			return m.end(nil)
		}
		return m, tea.Tick(refresh, func(now time.Time) tea.Msg { return now })
	}
	return m, nil
}

func (m model) end(err error) (tea.Model, tea.Cmd) {
	m.ended, m.err = true, err
	if m.following {
		m.screen = runScreen
	}
	return m, tea.Quit
}

func (m model) press(key string) (tea.Model, tea.Cmd) {
	page := m.height - 3
	switch key {
	case "ctrl+c":
		return m.end(context.Canceled)
	case "q", "esc", "left", "backspace":
		switch {
		case m.screen == statusScreen && (key == "q" || key == "esc"):
			return m.end(nil)
		case m.screen > runScreen || (m.screen == runScreen && !m.following):
			m.screen--
		}
	case "n", "m", "a", "r", "p", "x":
		return m.offerOf(key)
	case "enter", "right", "l":
		m.open()
	default:
		m.move(map[string]int{
			"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "b": -page, "pgdown": page, "space": page,
			"home": math.MinInt32, "g": math.MinInt32, "end": math.MaxInt32, "G": math.MaxInt32,
		}[key])
	}
	return m, nil
}

func (m *model) open() {
	var err error
	switch {
	case m.runID == 0 || m.screen == textScreen:
		return
	case m.screen == statusScreen:
		m.document = 0
		m.detail, err = m.Run(m.ctx, m.runID)
	case m.screen == documentsScreen:
		m.move(0)
		document := m.Documents(m.detail)[m.document]
		m.text, err = document.Read(m.ctx)
		m.title, m.text, m.top = document.Name, cmp.Or(strings.TrimSpace(m.text), "There is nothing in it yet."), 0
		m.wrap()
	}
	if err == nil { // otherwise the next reading will say
		m.screen++
	}
}

func (m *model) move(by int) {
	switch m.screen {
	case statusScreen:
		m.choose(by)
	case documentsScreen:
		m.document = within(m.document+by, len(m.Documents(m.detail)))
	case textScreen:
		m.top = within(m.top+by, len(m.lines)-(m.height-2)+1)
	case runScreen:
	}
}

// choose moves among the listed runs. The choice stays with its run while the list changes around it.
func (m *model) choose(by int) {
	var rows []report.Row
	for _, group := range m.status.Groups() {
		rows = append(rows, group.Runs...)
	}
	if len(rows) > 0 {
		at := max(slices.IndexFunc(rows, func(r report.Row) bool { return r.ID == m.runID }), 0)
		m.runID = rows[within(at+by, len(rows))].ID
	}
}

func within(index, length int) int { return max(min(index, length-1), 0) }
