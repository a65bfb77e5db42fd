package modelsim

import (
	"encoding/json"
	"strings"
)

// content is how both protocols carry text: as a string, or as a list of blocks.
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
	Name  string `json:"name"`
	Tools []tool `json:"tools"`
}

func offers(tools []tool, name string) bool {
	for _, t := range tools {
		if t.Name == name || offers(t.Tools, name) {
			return true
		}
	}
	return false
}
