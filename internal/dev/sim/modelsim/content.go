package modelsim

import (
	"encoding/json"
	"slices"
	"strings"
)

// content is how most protocols carry text: as a string, or as a list of blocks.
type content []contentBlock

type contentBlock struct {
	Type    string  `json:"type"`
	Text    string  `json:"text"`
	Content content `json:"content"` // of Anthropic's tool_result
}

func (c *content) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*c = content{{Type: "text", Text: text}}
		return nil
	}
	return json.Unmarshal(data, (*[]contentBlock)(c))
}

func (c content) text() string {
	var texts []string
	for _, block := range c {
		if block.Text != "" {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// A tool is one that the client offers, or a namespace of them.
type tool struct {
	Name         string `json:"name"`
	Type         string `json:"type"`
	Tools        []tool `json:"tools"`
	Function     *tool  `json:"function"`             // in Chat Completions
	Declarations []tool `json:"functionDeclarations"` // Gemini's
}

func names(tools []tool) (all []string) {
	for _, t := range tools {
		if t.Function != nil {
			t = *t.Function
		}
		all = slices.Concat(all, []string{t.Name}, names(t.Tools), names(t.Declarations))
	}
	return all
}

func offers(tools []tool, name string) bool { return slices.Contains(names(tools), name) }

// invocation is the tool that a step calls, by the client's own name for it, and its arguments. ok is false if the
// step only speaks.
func (s Step) invocation(tools []tool) (name string, arguments json.RawMessage, ok bool) {
	fits := func(name string) bool { return strings.HasSuffix(name, s.tool) }
	switch name, arguments = s.tool, []byte(s.text); s.kind {
	case stepShell:
		fits = func(name string) bool { return strings.EqualFold(name, "bash") || name == "run_shell_command" }
		name, arguments = "Bash", mustMarshal(struct {
			Command string `json:"command"`
		}{s.text})
	case stepTool:
	default:
		return "", nil, false
	}
	if i := slices.IndexFunc(names(tools), fits); i >= 0 {
		name = names(tools)[i]
	}
	return name, arguments, true
}
