package provider

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/text/collect"
)

const maxDepth = 32

// fields are one JSON object's members by their folded names. Only strings
// have a value.
type fields map[string]string

// A screener walks a request for whatever would make the provider fetch or run
// something. It goes by tokens, because decoding hides repeated members.
type screener struct {
	*Protocol
	in       *json.Decoder
	attached int64
}

// screen returns how many tokens the attachments may take beyond their size.
func screen(p *Protocol, body []byte) (attached int64, err error) {
	s := screener{Protocol: p, in: json.NewDecoder(bytes.NewReader(body))}
	s.in.UseNumber()
	_, err = s.value("", 0)
	return s.attached, err
}

// value reads the value of the member called name, and returns it if it is a string.
func (s *screener) value(name string, depth int) (string, error) {
	if depth > maxDepth {
		return "", errors.New("the request is nested too deeply")
	}
	if slices.Contains(s.opaque, name) {
		return "", s.in.Decode(new(json.RawMessage))
	}
	token, err := s.in.Token()
	switch token {
	case json.Delim('{'):
		return "", s.object(name, depth)
	case json.Delim('['):
		return "", s.array(name, depth)
	}
	if text, ok := token.(string); ok {
		return text, checkText(name, text)
	}
	if number, ok := token.(json.Number); ok {
		return "", checkText(name, number.String())
	}
	return "", err
}

func (s *screener) array(name string, depth int) error {
	for s.in.More() {
		if _, err := s.value(name, depth+1); err != nil {
			return err
		}
	}
	_, err := s.in.Token()
	return err
}

func (s *screener) object(name string, depth int) error {
	members := fields{}
	for s.in.More() {
		token, err := s.in.Token()
		if err != nil {
			return err
		}
		// Some servers ignore case, even that of "ſ".
		member := strings.ToLower(strings.ToUpper(token.(string)))
		if _, repeated := members[member]; repeated {
			return errors.New("an object in the request repeats a field")
		}
		if members[member], err = s.value(member, depth+1); err != nil {
			return err
		}
	}
	if _, err := s.in.Token(); err != nil {
		return err
	}
	return s.checkObject(name, members)
}

var errStored = errors.New("content that the provider has stored is not allowed")

func checkText(name, text string) error {
	switch {
	case name == "tools":
		return errors.New("a tool must be an object")
	case collect.OneOf(name, "candidatecount", "candidate_count") && text != "1":
		return errors.New("only one answer may be asked for")
	case collect.OneOf(name, "file_id", "fileuri", "file_uri"):
		return errStored
	case (name == "url" || strings.HasSuffix(name, "_url")) && !strings.HasPrefix(text, "data:"),
		name == "file_data" && strings.Contains(text, ":") && !strings.HasPrefix(text, "data:"): // base64 has no colon
		return errors.New("content that the provider would fetch from a URL is not allowed")
	}
	return nil
}

// plainWord is the only text of a request that an error repeats.
var plainWord = regexp.MustCompile(`^[a-z0-9_]{1,40}`)

func (s *screener) checkObject(name string, object fields) error {
	kind, media := object["type"], object["mimetype"]+object["mime_type"]
	switch {
	case (name == "tools" || name == "tool_choice") && !s.runsLocally(object):
		return fmt.Errorf("the tool type %q is not allowed, because the provider would run it", plainWord.FindString(kind))
	case kind == "item_reference", name == "input" && kind == "" && object["role"] == "":
		return errStored
	case collect.OneOf(kind, "image", "input_image", "image_url", "computer_screenshot"),
		strings.HasPrefix(media, "image/"):
		s.attached += imageTokens
	case collect.OneOf(kind, "document", "input_file", "file", "input_audio", "video_url"), media != "":
		s.attached += largestPrompt // a PDF is compressed
	}
	return nil
}
