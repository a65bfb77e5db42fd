package agent

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/coder/acp-go-sdk"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
)

var acpRunner = &Runner{
	Name:      run.ACP,
	Example:   "[opencode, acp]",
	Protected: []string{"**/opencode.json", "**/opencode.jsonc", "**/.opencode/**"},
	obeys:     steering,
	newDriver: func() driver { return &acpDriver{tools: map[acp.ToolCallId]bool{}} },
}

// acpGrace is how long a program that has finished, or been told to stop, has to put its conversation in order.
const acpGrace = 2 * time.Second

// acpDriver drives any program that speaks the Agent Client Protocol.
type acpDriver struct {
	toSession io.Writer // gets the program's requests and responses
	turn      acpTurn   // once run has returned

	mu        sync.Mutex
	prompted  bool // before that, updates only repeat an earlier conversation
	ended     bool
	compacted bool
	tools     map[acp.ToolCallId]bool // that are running
	message   strings.Builder         // since the last tool
}

func (*acpDriver) start(call Call) (sandbox.Command, error) {
	env, err := call.environment()
	cmd := sandbox.Command{Args: call.Agent.Command, Env: env}
	err = errors.Join(err, settleGemini(call, &cmd), settleOpencode(call, &cmd))
	return cmd, err
}

func (d *acpDriver) run(ctx context.Context, call Call, cmd sandbox.Command) (int, error) {
	stdin, toProgram := io.Pipe()
	fromProgram, toSession := io.Pipe()
	cmd.Stdin, d.toSession = stdin, toSession

	running, kill := context.WithCancelCause(context.WithoutCancel(ctx))
	defer kill(nil)
	killSoon := func() { time.AfterFunc(acpGrace, func() { kill(errLingered) }) }
	defer context.AfterFunc(ctx, killSoon)()
	var talking sync.WaitGroup
	talking.Go(func() {
		defer killSoon()
		defer fromProgram.Close()
		defer toProgram.Close() // at which a program exits
		d.turn = newACPSession(call, toProgram, fromProgram).converse(ctx, d.begin)
	})
	exitCode, err := call.Box.Run(running, cmd)
	_, _ = stdin.Close(), toSession.Close()
	talking.Wait()
	return exitCode, cmp.Or(context.Cause(ctx), err)
}

func (d *acpDriver) begin() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.prompted = true
}

// observe takes in updates itself, so that they are in order, and passes every other message to the session.
func (d *acpDriver) observe(line []byte, note noter) state {
	var message struct {
		Method string
		Params struct{ Update acp.SessionUpdate }
		Result struct{ StopReason string }
	}
	_ = json.Unmarshal(line, &message) // what does not fit is for the session, or for nobody
	if message.Method != acp.ClientMethodSessionUpdate && bytes.HasPrefix(line, []byte("{")) {
		defer fmt.Fprintf(d.toSession, "%s\n", line)
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	switch u := message.Params.Update; {
	case !d.prompted:
	case message.Result.StopReason != "":
		note.add(run.Said, d.message.String())
		d.ended = true
	case u.AgentMessageChunk != nil && u.AgentMessageChunk.Content.Text != nil && d.message.Len() <= maxAnswer:
		d.message.WriteString(u.AgentMessageChunk.Content.Text.Text)
	case u.ToolCall != nil:
		d.useTool(u.ToolCall.ToolCallId, u.ToolCall.Status, u.ToolCall.Title, note)
		noteTool(u.ToolCall.Kind, u.ToolCall.Title, u.ToolCall.Content, note)
	case u.ToolCallUpdate != nil:
		status, _ := u.ToolCallUpdate.Status.Value()
		title, _ := u.ToolCallUpdate.Title.Value()
		d.useTool(u.ToolCallUpdate.ToolCallId, status, title, note)
		kind, _ := u.ToolCallUpdate.Kind.Value()
		content, _ := u.ToolCallUpdate.Content.Value()
		noteTool(kind, title, content, note)
	case u.CompactionUpdate != nil:
		d.compacted = true
	}
	return stateOf(d.ended, len(d.tools))
}

func (d *acpDriver) useTool(id acp.ToolCallId, status acp.ToolCallStatus, title string, note noter) {
	note.add(run.Said, d.message.String())
	d.message.Reset()
	if status == acp.ToolCallStatusCompleted || status == acp.ToolCallStatusFailed {
		delete(d.tools, id)
	} else if status != "" || title != "" {
		d.tools[id] = true
	}
}

func noteTool(kind acp.ToolKind, title string, content []acp.ToolCallContent, note noter) {
	for _, c := range content {
		if c.Diff != nil {
			note.edit(c.Diff.Path, *cmp.Or(c.Diff.OldText, new("")), c.Diff.NewText)
			title = ""
		}
	}
	if kind == acp.ToolKindExecute {
		note.add(run.Ran, title)
	} else {
		note.add(run.Used, title)
	}
}

// history is whatever the program keeps in its home, apart from settings, caches and logs.
func (d *acpDriver) history() history {
	return history{id: d.turn.resumable, holds: func(name string) bool {
		over := d.prompted && (d.turn.resumable == "" || d.compacted)
		return !over && strings.HasPrefix(name, ".") && !slices.ContainsFunc(strings.Split(name, "/"), notHistory)
	}}
}

func notHistory(name string) bool {
	return collect.OneOf(name, "..", ".config", ".cache", ".npm", "node_modules", "log", "logs", "locks", "settings.json")
}

// reported is only a floor, since programs disagree on whether to count a whole turn or its last request.
func (d *acpDriver) reported() money.Charge {
	return money.Charge{Usage: money.Usage{Input: d.turn.tokens}}
}

func (d *acpDriver) answer(call Call) ([]byte, error) {
	if d.turn.err != nil {
		return nil, d.turn.err
	}
	if written, err := (command{}).answer(call); written != nil || err != nil {
		return written, err
	}
	return lastObject(d.message.String()), nil
}

// lastObject finds the JSON in a message, since models put words and fences round it. Failing that, it is the message.
func lastObject(message string) []byte {
	found := []byte(message)
	for rest := message; ; {
		start := strings.Index(rest, "{")
		if start < 0 {
			return found
		}
		rest = rest[start:]
		var object json.RawMessage
		err := json.NewDecoder(strings.NewReader(rest)).Decode(&object)
		switch syntax, malformed := errors.AsType[*json.SyntaxError](err); {
		case err == nil:
			found, rest = object, rest[len(object):]
		case malformed:
			rest = rest[max(syntax.Offset-1, 1):]
		default:
			return []byte(rest) // which was cut short
		}
	}
}
