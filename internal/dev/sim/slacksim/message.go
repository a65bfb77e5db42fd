package slacksim

import (
	"slices"
	"strings"
	"time"
)

// Message is a message as Slack's API shows it.
type Message struct {
	Channel string  `json:"channel"`
	TS      string  `json:"ts"`
	Thread  string  `json:"thread_ts,omitempty"`
	User    string  `json:"user"`
	BotID   string  `json:"bot_id,omitempty"`
	Text    string  `json:"text"`
	Blocks  []Block `json:"blocks,omitempty"`
	Edited  *Edit   `json:"edited,omitempty"`

	LatestReply string     `json:"latest_reply,omitempty"`
	Reactions   []Reaction `json:"reactions,omitempty"`
}

// Reaction is an emoji on a message.
type Reaction struct {
	Name  string   `json:"name"`
	Users []string `json:"users"`
}

// Block is a section of a message.
type Block struct {
	Type string `json:"type"`
	ID   string `json:"block_id,omitempty"`
	Text struct {
		Type string `json:"type"`
		Text string `json:"text"`
	} `json:"text"`
}

// Edit is a message's latest edit.
type Edit struct {
	TS string `json:"ts"`
}

// String is the text of the message's blocks, one to a line.
func (m Message) String() string {
	var lines []string
	for _, block := range m.Blocks {
		lines = append(lines, block.Text.Text)
	}
	return strings.Join(lines, "\n")
}

// Say posts a message, and returns it with its timestamp.
func (s *Server) Say(m Message) Message {
	s.mu.Lock()
	defer s.mu.Unlock()
	m.TS = s.stamp()
	s.messages = append(s.messages, new(m))
	if parent := s.find(m.Channel, m.Thread); parent != nil {
		parent.LatestReply = m.TS
	}
	s.emit(event{Type: "message", EventTS: m.TS, Message: m})
	s.announce(m)
	return m
}

// Edit changes a message's text. As on Slack, a mention in it is reported again.
func (s *Server) Edit(m Message, text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	stored := s.find(m.Channel, m.TS)
	stored.Text, stored.Edited = text, &Edit{TS: timestamp(s.clock.Truncate(time.Second))}
	s.announce(*stored)
}

// Delete removes a message.
func (s *Server) Delete(m Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	gone := s.find(m.Channel, m.TS)
	s.messages = slices.DeleteFunc(s.messages, func(m *Message) bool { return m == gone })
}

// React adds a reaction to a message.
func (s *Server) React(m Message, user, emoji string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if stored := s.find(m.Channel, m.TS); stored != nil {
		stored.Reactions = append(stored.Reactions, Reaction{Name: emoji, Users: []string{user}})
	}
	s.emit(event{
		Type: "reaction_added", EventTS: s.stamp(), Message: Message{User: user},
		Reaction: emoji, Item: &item{Type: "message", Channel: m.Channel, TS: m.TS},
	})
}

// Posted lists the app's messages, oldest first.
func (s *Server) Posted() (posted []Message) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, m := range s.messages {
		if m.User == BotUser {
			posted = append(posted, *m)
		}
	}
	return posted
}

func (s *Server) announce(m Message) {
	if strings.Contains(m.Text, "<@"+BotUser+">") {
		s.emit(event{Type: "app_mention", EventTS: m.TS, Message: m})
	}
}

func (s *Server) find(channel, ts string) *Message {
	for _, m := range s.messages {
		if m.Channel == channel && m.TS == ts {
			return m
		}
	}
	return nil
}
