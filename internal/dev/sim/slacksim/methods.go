package slacksim

import (
	"encoding/json"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// pageSize is small so that tests turn pages: Slack may return fewer than were asked for.
const pageSize = 2

// answer has the fields of every method's answer.
type answer struct {
	OK       bool       `json:"ok"`
	Error    string     `json:"error,omitempty"`
	URL      string     `json:"url,omitempty"`
	UserID   string     `json:"user_id,omitempty"`
	User     *named     `json:"user,omitempty"`
	Channel  *named     `json:"channel,omitempty"`
	TS       string     `json:"ts,omitempty"`
	Type     string     `json:"type,omitempty"`
	Message  *Message   `json:"message,omitempty"`
	Messages []*Message `json:"messages,omitempty"`
	Paging   struct {
		Next string `json:"next_cursor"`
	} `json:"response_metadata,omitzero"`
}

type named struct {
	Name string `json:"name"`
}

func (s *Server) open(url.Values) answer {
	return answer{URL: "wss" + strings.TrimPrefix(s.http.URL, "https") + "/link"}
}

func (s *Server) identify(url.Values) answer { return answer{UserID: BotUser} }

func (s *Server) user(form url.Values) answer {
	if name, known := s.names[form.Get("user")]; known {
		return answer{User: &named{name}}
	}
	return answer{Error: "user_not_found"}
}

func (s *Server) channel(form url.Values) answer {
	if name, known := s.names[form.Get("channel")]; known {
		return answer{Channel: &named{name}}
	}
	return answer{Error: "channel_not_found"}
}

func (s *Server) reacted(form url.Values) answer {
	if m := s.find(form.Get("channel"), form.Get("timestamp")); m != nil {
		return answer{Type: "message", Message: m}
	}
	return answer{Error: "message_not_found"}
}

func (s *Server) replies(form url.Values) answer {
	parent := s.find(form.Get("channel"), form.Get("ts"))
	if parent == nil {
		return answer{Error: "thread_not_found"}
	}
	thread := []*Message{parent}
	for _, m := range s.messages {
		if m.Channel == parent.Channel && m.Thread == parent.TS && m.TS > form.Get("oldest") {
			thread = append(thread, m)
		}
	}
	return pageOf(thread, form)
}

// history is newest first, and leaves out replies.
func (s *Server) history(form url.Values) answer {
	var found []*Message
	for _, m := range slices.Backward(s.messages) {
		if m.Channel == form.Get("channel") && m.Thread == "" && m.TS > form.Get("oldest") {
			found = append(found, m)
		}
	}
	return pageOf(found, form)
}

func pageOf(all []*Message, form url.Values) answer {
	from, _ := strconv.Atoi(form.Get("cursor")) // the first page has none
	to := min(from+pageSize, len(all))
	a := answer{Messages: all[min(from, to):to]}
	if to < len(all) {
		a.Paging.Next = strconv.Itoa(to)
	}
	return a
}

func (s *Server) post(form url.Values) answer {
	m := &Message{
		Channel: form.Get("channel"), TS: s.stamp(), Thread: form.Get("thread_ts"), User: BotUser, BotID: "B0COLONY",
	}
	a := m.write(form)
	if a.Error == "" {
		s.messages = append(s.messages, m)
	}
	return a
}

func (s *Server) update(form url.Values) answer {
	switch m := s.find(form.Get("channel"), form.Get("ts")); {
	case m == nil:
		return answer{Error: "message_not_found"}
	case m.User != BotUser:
		return answer{Error: "cant_update_message"}
	default:
		return m.write(form)
	}
}

func (m *Message) write(form url.Values) answer {
	var blocks []Block
	misfit := func(b Block) bool { return b.Text.Text == "" || utf8.RuneCountInString(b.Text.Text) > 3000 }
	if json.Unmarshal([]byte(form.Get("blocks")), &blocks) != nil || slices.ContainsFunc(blocks, misfit) {
		return answer{Error: "invalid_blocks"}
	}
	m.Text, m.Blocks = form.Get("text"), blocks
	return answer{TS: m.TS}
}
