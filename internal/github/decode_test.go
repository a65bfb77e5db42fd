package github

import "testing"

func TestNoIgnoredWouldHaveBeenASignal(t *testing.T) {
	p := payload{Sender: account{Login: "maintainer"}}
	p.Comment.Body, p.Label.Name = "/colony build", "colony"
	for event, actions := range ignored {
		for _, action := range actions {
			if signals := p.signals(event + "." + action); len(signals) > 0 {
				t.Errorf("%s.%s is dropped unread, and would give %+v", event, action, signals)
			}
		}
	}
	for body, want := range map[string]bool{
		`{"action":"opened","issue":{}}`: true, `{"action":"labeled"}`: false, `{"changes":{"action":"opened"}}`: false,
	} {
		if got := isIgnored("issues", []byte(body)); got != want {
			t.Errorf("%s: got %t", body, got)
		}
	}
}
