package live

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/secret"
	"colony.example/colony/internal/ui/report"
)

const key = "a-made-up-key"

// inReview follows a run with one reviewer finished, and one at work who prints what would steer a terminal.
func inReview(t *testing.T, width int) (model, report.Detail) {
	d := report.Detail{
		Row: report.Row{
			ID: 7, Title: "Stop a cart's total from going below zero, whatever the discount", State: run.Running,
			Reason: "Review round 1.",
		},
		Request: run.Request{Title: "The cart", Body: strings.Repeat("A line\n", 50) + "The end"},
		Spent:   3 * money.Dollar, Cap: 15 * money.Dollar,
		Steps: []report.Step{{Phase: run.VerifyPhase}, {Phase: run.ReviewPhase, Current: true}},
		Calls: make([]store.CallRecord, 2),
	}
	d.Entry.Run = run.Run{Flow: run.BuildFlow, State: run.Running}
	d.Calls[0].Name, d.Calls[0].Finished = "review as Security engineer", time.Now()
	d.Calls[1].Name, d.Calls[1].Activity = "review as Designer", "\x1b]0;title\a"+key+strings.Repeat(" 漢字", 40)
	m := model{
		Source: Source{Secrets: secret.NewScanner(key)}, ctx: t.Context(), following: true, runID: d.ID, screen: runScreen,
	}
	return m.after(tea.WindowSizeMsg{Width: width, Height: 12}, reading{detail: d}), d
}

func (m model) after(messages ...tea.Msg) model {
	for _, message := range messages {
		next, then := m.Update(message)
		if m = next.(model); m.acting {
			m = m.after(then())
		}
	}
	return m
}

func (m model) expect(t *testing.T, texts ...string) {
	t.Helper()
	shown := ansi.Strip(m.View().Content)
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			t.Errorf("the screen lacks %q:\n%s", text, shown)
		}
	}
	lines := strings.Split(shown, "\n")
	for _, line := range lines {
		if ansi.StringWidth(line) > m.width || len(lines) > m.height {
			t.Fatalf("it does not fit in %d by %d:\n%s", m.width, m.height, shown)
		}
	}
}

func TestTheViewFitsAndShowsEachReviewer(t *testing.T) {
	for _, width := range []int{80, 40} {
		m, _ := inReview(t, width)
		m.expect(t, "Run 7: Stop", "✓ verify", "✓ Security engineer", "Designer", "漢字",
			"████░░░░░░░░░░░░░░░░ $3.00 of $15.00", "ctrl+c pause")
		for noColor, styled := range map[string]bool{"": true, "1": false} {
			t.Setenv("NO_COLOR", noColor)
			if shown := m.View().Content; strings.Contains(shown, "\x1b") != styled || strings.Contains(shown, "\x1b]") ||
				strings.Contains(shown, key) {
				t.Errorf("with NO_COLOR=%s it shows %q", noColor, shown)
			}
		}
	}
}

func TestAReaderKeepsTheirPlaceWhenTheRunStops(t *testing.T) {
	m, d := inReview(t, 40)
	enter, back := tea.KeyPressMsg{Code: tea.KeyEnter}, tea.KeyPressMsg{Code: tea.KeyEscape}
	m = m.after(tea.KeyPressMsg{Code: 'l', Text: "l"})
	m.expect(t, "> task", "review as Designer: prompt")
	m = m.after(enter, tea.KeyPressMsg{Code: tea.KeyEnd})
	m.expect(t, "The end", "100%")
	if interrupted := m.after(tea.KeyPressMsg{Code: 'c', Mod: tea.ModCtrl}); !errors.Is(interrupted.err,
		context.Canceled) {
		t.Errorf("Ctrl-C gave %v", interrupted.err)
	}

	d.State = run.Done
	m = m.after(reading{detail: d})
	m.expect(t, "The end", "The run has stopped")
	if m = m.after(back, back, reading{detail: d}); !m.ended || m.err != nil {
		t.Errorf("back on the run, ended is %t, with %v", m.ended, m.err)
	}
}

func TestAnOpenPaperOutlastsItsPlaceInTheList(t *testing.T) {
	m, d := inReview(t, 40)
	enter := tea.KeyPressMsg{Code: tea.KeyEnter}
	d.Calls, d.Work.Plan = nil, &run.Plan{Title: "Clamp the total"}
	m = m.after(reading{detail: d}, enter, tea.KeyPressMsg{Code: tea.KeyEnd}, enter)
	d.Work.Plan = nil // as the diff leaves the list after each fix
	m.after(reading{detail: d}).expect(t, "plan\nClamp the total")
}

func letter(r rune) tea.Msg { return tea.KeyPressMsg{Code: r, Text: string(r)} }

func TestAMessageIsTypedAndSentAndKeptIfItIsRefused(t *testing.T) {
	m, _ := inReview(t, 80)
	var sent []string
	refusal := errors.New("too late")
	m.Do = func(_ context.Context, a Action) (int64, error) {
		sent = append(sent, a.Text)
		return a.Run, refusal
	}
	enter := tea.KeyPressMsg{Code: tea.KeyEnter}
	m = m.after(letter('m'), letter('l'), letter('q'),
		tea.KeyPressMsg{Code: tea.KeyBackspace}, tea.PasteMsg{Content: "é!"})
	m.expect(t, "> lé!", "enter send")
	m = m.after(enter)
	m.expect(t, "too late")

	refusal = nil
	if m = m.after(letter('m'), enter); len(sent) != 2 || sent[1] != "lé!" || len(m.message) > 0 || m.asking != nil {
		t.Errorf("it sent %q, and still has %q", sent, string(m.message))
	}
}

func TestBrowsingOffersWhatTheChosenRunTakes(t *testing.T) {
	enter := tea.KeyPressMsg{Code: tea.KeyEnter}
	for _, c := range []struct {
		state  run.State
		cause  run.Cause
		offers string
		keys   []tea.Msg
		want   []Action
	}{
		{
			run.Blocked, run.Unapproved, "m answer · a approve · x cancel · n new task",
			[]tea.Msg{letter('p'), letter('a'), letter('m'), letter('y'), enter},
			[]Action{{command.Approve, 7, ""}, {command.Answer, 7, "y"}},
		},
		{
			run.Running, "", "m message · p pause · x cancel",
			[]tea.Msg{letter('x'), enter, letter('p'), letter('x'), letter('y')},
			[]Action{{command.Pause, 7, ""}, {command.Cancel, 7, ""}},
		},
		{run.Blocked, run.RedGates, "r retry", []tea.Msg{letter('r')}, []Action{{command.Retry, 7, ""}}},
		{
			run.Cancelled, "", "\nn new task\n",
			[]tea.Msg{letter('r'), letter('n'), letter('q'), enter},
			[]Action{{command.Build, 7, "q"}},
		},
	} {
		var done []Action
		d := report.Detail{Row: report.Row{ID: 7, State: c.state}}
		d.Entry.Run = run.Run{Flow: run.BuildFlow, State: c.state, Cause: c.cause}
		m := model{ctx: t.Context(), runID: d.ID, width: 80, height: 12}
		m.Do = func(_ context.Context, a Action) (int64, error) {
			done = append(done, a)
			return a.Run, nil
		}
		m = m.after(reading{status: report.Status{Running: report.Group{Count: 1, Runs: []report.Row{d.Row}}}, detail: d})
		m.expect(t, c.offers)
		if m.after(c.keys...); !slices.Equal(done, c.want) {
			t.Errorf("a run that is %s %s got %v, want %v", c.state, c.cause, done, c.want)
		}
	}
}
