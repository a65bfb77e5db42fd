package modelsim

type modelResponse struct {
	ID      string         `json:"id"`
	Object  string         `json:"object"`
	Model   string         `json:"model"`
	Created int64          `json:"created_at"`
	Status  string         `json:"status"`
	Output  []outputItem   `json:"output"`
	Usage   *responseUsage `json:"usage"`
}

type outputItem struct {
	Type      string       `json:"type"`
	ID        string       `json:"id"`
	Status    string       `json:"status"`
	Role      string       `json:"role,omitempty"`
	Content   []outputText `json:"content,omitempty"`
	CallID    string       `json:"call_id,omitempty"`
	Name      string       `json:"name,omitempty"`
	Arguments string       `json:"arguments,omitempty"`
	Input     string       `json:"input,omitempty"`
}

type outputText struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// responseUsage counts the cache within the input, unlike Anthropic's usage.
type responseUsage struct {
	Input        int64 `json:"input_tokens"`
	InputDetails struct {
		CacheRead  int64 `json:"cached_tokens"`
		CacheWrite int64 `json:"cache_write_tokens"`
	} `json:"input_tokens_details"`
	Output        int64 `json:"output_tokens"`
	OutputDetails struct {
		Reasoning int64 `json:"reasoning_tokens"`
	} `json:"output_tokens_details"`
	Total int64 `json:"total_tokens"`
}

func newModelResponse(model string, item outputItem, u Usage) modelResponse {
	item.Status = "completed"
	usage := &responseUsage{Input: u.Input + u.CacheWrite + u.CacheRead, Output: u.Output}
	usage.InputDetails.CacheRead, usage.InputDetails.CacheWrite = u.CacheRead, u.CacheWrite
	usage.OutputDetails.Reasoning = u.Output / 3 // part of the output, not more of it
	usage.Total = usage.Input + usage.Output
	return modelResponse{
		ID: newID("resp"), Object: "response", Model: model, Status: "completed", Output: []outputItem{item}, Usage: usage,
	}
}

type responseEvent struct {
	Type     string         `json:"type"`
	Response *modelResponse `json:"response,omitempty"`
	Index    *int           `json:"output_index,omitempty"`
	Item     *outputItem    `json:"item,omitempty"`
	ItemID   string         `json:"item_id,omitempty"`
	Delta    string         `json:"delta,omitempty"`
}

func (e responseEvent) name() string { return e.Type }

// stream sends a response of one item.
func (r modelResponse) stream() response {
	start := r
	start.Status, start.Output, start.Usage = "in_progress", []outputItem{}, nil
	begun := r.Output[0]
	delta := responseEvent{
		Type: "response.function_call_arguments.delta", Index: new(0), ItemID: begun.ID, Delta: begun.Arguments,
	}
	if begun.Content != nil {
		delta.Type, delta.Delta = "response.output_text.delta", begun.Content[0].Text
		begun.Content = []outputText{{Type: "output_text"}}
	} else if begun.Input != "" {
		delta.Type, delta.Delta = "response.custom_tool_call_input.delta", begun.Input
	}
	return stream(
		responseEvent{Type: "response.created", Response: &start},
		responseEvent{Type: "response.output_item.added", Index: new(0), Item: &begun},
		delta,
		responseEvent{Type: "response.output_item.done", Index: new(0), Item: &r.Output[0]},
		responseEvent{Type: "response.completed", Response: &r},
	)
}
