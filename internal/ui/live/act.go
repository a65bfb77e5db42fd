package live

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"colony.example/colony/internal/github/command"
)

// Action is something that a person asks for.
type Action struct {
	Verb command.Verb
	Run  int64 // zero for a new one
	Text string
}

// offer is a key that does something just now.
type offer struct {
	key, label string
	verb       command.Verb
}

func (m model) offers() (offers []offer) {
	if m.Do == nil || m.screen > runScreen || m.acting {
		return nil
	}
	d := m.detail
	chosen := m.runID != 0 && d.ID == m.runID
	if chosen && !m.following && d.TakesAnswer() {
		offers = append(offers, offer{"m", "answer", command.Answer})
	} else if chosen && d.State.Scheduled() && d.Entry.Run.Listens() {
		offers = append(offers, offer{"m", "message", command.Say})
	}
	if m.following { // the command that has the run asks its own questions
		return offers
	}
	keys := map[command.Verb]string{
		command.Approve: "a", command.Resume: "r", command.Retry: "r", command.Pause: "p", command.Cancel: "x",
	}
	if chosen && !d.State.Ended() {
		for _, verb := range d.Verbs() {
			offers = append(offers, offer{keys[verb], string(verb), verb})
		}
	}
	return append(offers, offer{"n", "new task", command.Build})
}

// offerOf takes up the offer with a key, if there is one.
func (m model) offerOf(key string) (model, tea.Cmd) {
	offers := m.offers()
	i := slices.IndexFunc(offers, func(o offer) bool { return o.key == key })
	if i < 0 {
		return m, nil
	}
	a := Action{Verb: offers[i].verb, Run: m.runID}
	if m.refusal = ""; a.question() == "" {
		return m.act(a)
	}
	m.asking = &a
	return m, nil
}

// question is what must be asked before the action, if anything.
func (a Action) question() string {
	return map[command.Verb]string{
		command.Build: "What should be built?", command.Answer: "Your answer:", command.Say: "Your message:",
		command.Cancel: "Cancel the run for good? [y/N]",
	}[a.Verb]
}

func (m model) typed(key tea.KeyPressMsg) (model, tea.Cmd) {
	a := *m.asking
	switch name := key.String(); {
	case a.Verb == command.Cancel && strings.EqualFold(name, "y"):
		return m.act(a)
	case a.Verb == command.Cancel:
		m.asking = nil
	case name == "esc":
		m.asking, m.message = nil, nil
	case name == "backspace":
		m.message = m.message[:max(len(m.message)-1, 0)]
	case name != "enter":
		m.message = append(slices.Clip(m.message), []rune(key.Text)...)
	default:
		if a.Text = strings.TrimSpace(string(m.message)); a.Text != "" {
			return m.act(a)
		}
		m.asking, m.message = nil, nil
	}
	return m, nil
}

// acted is what came of an action.
type acted struct {
	Action
	err error
}

// act leaves the view live, since workers can take a while to start.
func (m model) act(a Action) (model, tea.Cmd) {
	m.asking, m.acting = nil, true
	return m, func() tea.Msg {
		done := acted{Action: a}
		done.Run, done.err = m.Do(m.ctx, a)
		return done
	}
}

func (m model) hear(done acted) model {
	switch m.acting = false; {
	case done.err != nil:
		m.refusal = done.err.Error() // and the text is kept
	case done.Verb == command.Build:
		m.message, m.runID, m.screen = nil, done.Run, runScreen
	case done.Text != "":
		m.message = nil
	}
	return m
}
