package live

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"colony.example/colony/internal/github/command"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
	"colony.example/colony/internal/ui/report"
)

// style is a parameter of the terminal's Select Graphic Rendition.
type style string

const bold, faint, red, green, yellow, blue style = "1", "2", "31", "32", "33", "34"

func (s style) of(text string) string {
	if os.Getenv("NO_COLOR") != "" {
		return text
	}
	return "\x1b[" + string(s) + "m" + text + "\x1b[m"
}

// safe is someone else's text, on one line.
func (m model) safe(text string) string {
	return markup.OneLine(m.Secrets.Redact(text))
}

func (m *model) wrap() {
	text := strings.NewReplacer("\t", "    ", "\r", "").Replace(markup.VisibleCharacters(m.Secrets.Redact(m.text)))
	m.lines = strings.Split(ansi.Wrap(text, m.width, ""), "\n")
	m.top = within(m.top, len(m.lines))
}

func (m model) View() tea.View {
	var lines []string
	var keys string
	switch m.screen {
	case statusScreen:
		lines, keys = m.statusLines(), "↑↓ choose · enter open · q quit"
	case runScreen:
		if lines, keys = m.runLines(), "l logs · esc back"; m.following {
			keys = "l logs · ctrl+c pause"
		}
		lines = append(lines, m.talkLines()...)
	case documentsScreen:
		lines, keys = m.documentLines(), "↑↓ choose · enter read · esc back"
	case textScreen:
		last := min(m.top+m.height-2, len(m.lines))
		lines = append([]string{bold.of(m.safe(m.title))}, m.lines[m.top:last]...)
		keys = fmt.Sprintf("↑↓ space scroll · esc back · %d%%", 100*last/len(m.lines))
	}
	if m.screen <= runScreen {
		lines = append(lines, m.actionLines()...)
	}
	if m.asking != nil {
		keys = "enter send · esc back"
	}
	if m.ended || (m.asking != nil && m.asking.Verb == command.Cancel) {
		keys = ""
	} else if m.following && !m.detail.State.Scheduled() && m.screen > runScreen {
		keys = "The run has stopped · esc back"
	}
	lines = append(lines, faint.of(keys))
	for i, line := range lines {
		lines[i] = ansi.Truncate(line, m.width, "…")
	}
	view := tea.NewView(strings.Join(lines, "\n"))
	view.AltScreen = !m.following || m.screen > runScreen
	return view
}

// around is as many lines as there is room for, with one of them among them.
func around(lines []string, wanted, room int) []string {
	from := within(wanted-room/2, len(lines)-room+1)
	return lines[from:min(from+room, len(lines))]
}

func pointer(chosen bool) string {
	if chosen {
		return blue.of("> ")
	}
	return "  "
}

func (m model) statusLines() (lines []string) {
	if m.status.IsEmpty() {
		return []string{"There are no runs yet.", ""}
	}
	chosen := 0
	for _, group := range m.status.Groups() {
		if group.Count == 0 {
			continue
		}
		lines = append(lines, bold.of(fmt.Sprintf("%s (%d)", group.Title, group.Count)))
		for _, row := range group.Runs {
			if row.ID == m.runID {
				chosen = len(lines)
			}
			about := m.safe(row.Title)
			if m.width >= 70 {
				about = fmt.Sprintf("%7s  %s %s", row.Cost, faint.of(row.Subject()), about)
			}
			lines = append(lines, fmt.Sprintf("%s%-3d %s %s", pointer(row.ID == m.runID), row.ID,
				toneOf(row).of(fmt.Sprintf("%-11s", row.Label())), about))
		}
		lines = append(lines, "")
	}
	return around(lines, chosen, max(m.height-1-len(m.actionLines()), 1))
}

func toneOf(row report.Row) style {
	switch {
	case row.Failed:
		return red
	case row.Result == run.Success:
		return green
	case row.State == run.Running:
		return blue
	}
	return yellow
}

func (m model) documentLines() []string {
	var lines []string
	for i, document := range m.Documents(m.detail) {
		lines = append(lines, pointer(i == m.document)+m.safe(document.Name))
	}
	return slices.Concat([]string{bold.of(fmt.Sprintf("Run %d: logs and artifacts", m.runID))},
		around(lines, m.document, m.height-3), []string{""})
}

var spinner = []rune("⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")

func (m model) runLines() []string {
	d := m.detail
	if d.ID != m.runID {
		return nil
	}
	busy := blue.of(string(spinner[m.frame%len(spinner)]))
	var steps []string
	for _, step := range d.Steps {
		mark := green.of("✓")
		switch {
		case step.Failed || step.SentBack != "":
			mark = red.of("✗")
		case step.Current && m.ended:
			mark = yellow.of("-")
		case step.Current:
			mark = busy
		}
		steps = append(steps, fmt.Sprintf("%s %-11s %s", mark, step.Phase, faint.of(step.Took.String())))
	}
	var now []string
	if !m.ended {
		now = m.nowLines(busy)
	}
	room := max(m.height-len(now)-len(m.talkLines())-len(m.actionLines())-4, 1)
	return slices.Concat([]string{bold.of(fmt.Sprintf("Run %d: %s", d.ID, m.safe(d.Title)))},
		steps[max(len(steps)-room, 0):], now, []string{m.costLine()})
}

// nowLines say why the run is where it is, and what each agent is doing.
func (m model) nowLines(busy string) (lines []string) {
	reason := strings.Split(ansi.Wrap(m.safe(m.detail.Reason), m.width-2, ""), "\n")
	if !m.detail.State.Scheduled() {
		lines = []string{toneOf(m.detail.Row).of(m.detail.Headline)}
	}
	for _, line := range reason[:min(len(reason), 3)] {
		lines = append(lines, "  "+line)
	}
	if m.detail.Doing != "" {
		lines = append(lines, "  "+busy+" "+m.safe(m.detail.Doing))
	}
	calls := m.detail.CurrentCalls()
	for _, call := range calls {
		mark, activity := busy, strings.Split(call.Activity, "\n")
		if !call.Finished.IsZero() {
			mark, activity = green.of("✓"), nil
		}
		_, persona, _ := strings.Cut(call.Name, " as ")
		lines = append(lines, fmt.Sprintf("  %s %s", mark,
			m.safe(cmp.Or(persona, strings.TrimSpace(string(call.Runner)+" "+call.Model)))))
		for _, line := range activity[max(len(activity)-max(3/len(calls), 1), 0):] {
			if line != "" {
				lines = append(lines, "    "+faint.of(m.safe(line)))
			}
		}
	}
	return lines
}

// talkLines show the last message to the builder, and what has come of it.
func (m model) talkLines() (lines []string) {
	if work := m.detail.Work; len(work.Remarks) > 0 && !m.ended {
		last := work.Remarks[len(work.Remarks)-1]
		lines = append(lines, faint.of("You: "+m.safe(last.Text)))
		if i := slices.IndexFunc(work.Replies, func(r run.Reply) bool { return r.Remark == last.Key }); i >= 0 {
			reply := ansi.Wrap(m.safe(work.Replies[i].Text), m.width, "")
			lines = append(lines, collect.First(strings.Split(reply, "\n"), 4)...)
		}
	}
	return lines
}

// actionLines show what can be done, or what is being typed, and why the last action was refused.
func (m model) actionLines() (lines []string) {
	wrapped := func(s style, text string) {
		for _, line := range collect.First(strings.Split(ansi.Wrap(text, m.width, ""), "\n"), 3) {
			lines = append(lines, s.of(line))
		}
	}
	if m.refusal != "" {
		wrapped(red, m.safe(m.refusal))
	}
	switch offers := m.offers(); {
	case m.ended:
	case m.acting:
		lines = append(lines, faint.of("One moment…"))
	case m.asking != nil:
		if lines = append(lines, bold.of(m.asking.question())); m.asking.Verb != command.Cancel {
			typed := strings.ReplaceAll(markup.VisibleCharacters(string(m.message)), "\n", " ")
			lines = append(lines, "> "+ansi.TruncateLeft(typed, ansi.StringWidth(typed)-(m.width-3), "")+"█")
		}
	case len(offers) > 0:
		wrapped(faint, strings.Join(collect.Texts(offers, func(o offer) string { return o.key + " " + o.label }), " · "))
	}
	return lines
}

func (m model) costLine() string {
	d := m.detail
	if d.Cap == 0 || !d.Flow.CallsAgents() {
		return ""
	}
	words := fmt.Sprintf("%s of %s", d.Spent, d.Cap)
	if d.Reported {
		words += ", as reported"
	}
	cells := within(m.width-len(words)-2, 21)
	used := within(int(money.Amount(cells)*d.Spent/d.Cap), cells+1)
	return strings.Repeat("█", used) + faint.of(strings.Repeat("░", cells-used)) + " " + words
}
