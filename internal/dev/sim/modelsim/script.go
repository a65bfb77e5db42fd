package modelsim

import (
	"encoding/json"
	"net/http"
	"strings"
)

// Script decides the model's next step from the conversation so far. It is
// called for many conversations at once, and again when a client retries.
type Script func(Request) Step

// Steps is the script that takes one step for each turn, and repeats the last.
func Steps(steps ...Step) Script {
	return func(r Request) Step { return steps[min(r.Turn, len(steps)-1)] }
}

// Provider names a protocol.
type Provider string

// The protocols that a Server speaks.
const (
	Anthropic Provider = "anthropic"
	OpenAI    Provider = "openai"
	Chat      Provider = "chat"
	Gemini    Provider = "gemini"
)

// Request is a conversation, as a client has sent it.
type Request struct {
	Provider       Provider
	Model          string
	System         string   // all system and developer text
	Prompt         string   // all user text, with whatever the client added to it
	Messages       []string // of that, each that the user wrote: more than one if the conversation was resumed
	Turn           int      // len(ToolResults)
	ToolResults    []string // since the last message, oldest first, in the client's own format
	EarlierResults []string // before it
	Effort         string
	Tools          []string // that the client offers
	Header         http.Header
}

// hear adds user text. What a client adds by itself stands in tags or brackets.
func (r *Request) hear(text string) {
	if text == "" {
		return
	}
	r.Prompt = strings.TrimPrefix(r.Prompt+"\n"+text, "\n")
	if !strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "[") {
		r.Messages = append(r.Messages, text)
		r.EarlierResults, r.ToolResults = append(r.EarlierResults, r.ToolResults...), nil
	}
}

// Step is one response of the model.
type Step struct {
	kind   stepKind
	text   string // the command, the arguments, the answer's JSON, the text or the error message
	tool   string // the end of its name
	status int
	header http.Header
}

type stepKind int

const (
	stepText stepKind = iota
	stepShell
	stepTool
	stepAnswer
	stepFail
	stepHang
	stepCut
)

// Shell has the client run a command with its own shell tool. After 30 seconds
// Codex takes the next step, and leaves the command running.
func Shell(command string) Step { return Step{kind: stepShell, text: command} }

// Tool has the client call the tool whose name ends so, such as an MCP server's, with arguments in JSON.
func Tool(name, arguments string) Step { return Step{kind: stepTool, tool: name, text: arguments} }

// Answer ends the conversation with value, in JSON, as its structured answer.
// It panics if value cannot be encoded.
func Answer(value any) Step { return Step{kind: stepAnswer, text: string(mustMarshal(value))} }

// Text ends the conversation with plain text.
func Text(s string) Step { return Step{kind: stepText, text: s} }

// Fail answers with an API error. The header may be nil.
func Fail(status int, header http.Header) Step {
	return Step{kind: stepFail, text: "scripted failure", status: status, header: header}
}

// Hang sends nothing, until the client leaves or the server closes.
func Hang() Step { return Step{kind: stepHang} }

// Cut begins a streamed answer, and drops the connection before its end.
func Cut() Step { return Step{kind: stepCut} }

func mustMarshal(v any) []byte {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return data
}
