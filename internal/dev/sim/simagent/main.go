// Simagent is the smallest agent for Colony's command runner. It lets the model
// simulator's scripts drive a run where claude and codex are not installed.
//
// It reads a prompt from standard input, runs the model's shell commands in its
// working directory, and writes the model's answer to $COLONY_RESULT.
package main

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "simagent:", err)
		os.Exit(1)
	}
}

func run() error {
	prompt, err := io.ReadAll(os.Stdin)
	if err != nil {
		return fmt.Errorf("reading the prompt: %w", err)
	}
	answer, err := converse(string(prompt))
	if err != nil {
		return err
	}
	return os.WriteFile(os.Getenv("COLONY_RESULT"), answer, 0o644)
}

// converse runs the model's commands until it answers.
func converse(prompt string) (answer []byte, err error) {
	messages := []message{{Role: "user", Content: []block{{Type: "text", Text: prompt}}}}
	for {
		reply, err := ask(messages)
		if err != nil {
			return nil, fmt.Errorf("asking the model: %w", err)
		}
		var text []byte
		var results []block
		for _, b := range reply.Content {
			switch b.Name {
			case answerTool:
				return b.Input, nil
			case shellTool:
				results = append(results, shell(b))
			default:
				text = append(text, b.Text...)
			}
		}
		if results == nil {
			return text, nil
		}
		messages = append(messages, reply, message{Role: "user", Content: results})
	}
}

// shell reports a failure to the model, as real agents do, and carries on.
func shell(call block) block {
	var input struct {
		Command string `json:"command"`
	}
	var output []byte
	err := json.Unmarshal(call.Input, &input)
	if err == nil {
		output, err = exec.Command("sh", "-c", input.Command).CombinedOutput()
	}
	if err != nil {
		output = fmt.Appendln(output, err)
	}
	return block{Type: "tool_result", ToolUseID: call.ID, Content: string(output), IsError: err != nil}
}
