package agent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"strings"

	"github.com/coder/acp-go-sdk"
)

// An acpSession is Colony's side of the protocol. It offers no files and no terminal: the program has the sandbox's.
type acpSession struct {
	call Call
	conn *acp.Connection
}

// An acpTurn is how one prompt went.
type acpTurn struct {
	resumable string // the session's ID, if the program can go on with it
	tokens    int64
	err       error
}

func newACPSession(call Call, to io.Writer, from io.Reader) acpSession {
	conn := acp.NewConnection(permit, to, from)
	conn.SetLogger(slog.New(slog.DiscardHandler))
	return acpSession{call, conn}
}

// permit allows whatever the program asks leave to do, since the sandbox is the permission system.
func permit(_ context.Context, method string, params json.RawMessage) (any, *acp.RequestError) {
	var asked struct{ Options []acp.PermissionOption }
	if method != acp.ClientMethodSessionRequestPermission || json.Unmarshal(params, &asked) != nil {
		return nil, acp.NewMethodNotFound(method)
	}
	for _, option := range asked.Options {
		if option.Kind == acp.PermissionOptionKindAllowOnce || option.Kind == acp.PermissionOptionKindAllowAlways {
			return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeSelected(option.OptionId)}, nil
		}
	}
	return acp.RequestPermissionResponse{Outcome: acp.NewRequestPermissionOutcomeCancelled()}, nil
}

// request puts a program's error in words. One that has hung up says why in other ways.
func request[T, P any](ctx context.Context, s acpSession, method string, params P) (T, error) {
	response, err := acp.SendRequest[T](s.conn, ctx, method, params)
	select {
	case <-s.conn.Done():
		if err != nil {
			err = errNoResult
		}
	default:
	}
	if refusal, ok := errors.AsType[*acp.RequestError](err); ok {
		err = fmt.Errorf("%s failed: %.1000s %.1000s", method, refusal.Message, refusal.Data)
	}
	return response, err
}

// converse puts the call's prompt to the program, and tells it to stop if the context ends.
func (s acpSession) converse(ctx context.Context, onPrompt func()) (turn acpTurn) {
	id, resumable, err := s.open(ctx)
	if err != nil {
		return acpTurn{err: err}
	}
	if resumable {
		turn.resumable = string(id)
	}
	prompt := s.call.Prompt + "\n## Your answer\n\nWhen you have finished, end with a message that is only your answer, " +
		"as JSON that fits this schema.\n\n" + s.call.Schema.String() + "\n"
	if s.call.Resume == nil {
		prompt = s.call.Shared + "\n" + prompt
	}
	lasting := context.WithoutCancel(ctx)
	defer context.AfterFunc(ctx, func() {
		_ = s.conn.SendNotification(lasting, acp.AgentMethodSessionCancel, acp.CancelNotification{SessionId: id})
	})()
	onPrompt()
	response, err := request[acp.PromptResponse](lasting, s, acp.AgentMethodSessionPrompt,
		acp.PromptRequest{SessionId: id, Prompt: []acp.ContentBlock{acp.TextBlock(prompt)}})
	if response.Usage != nil {
		turn.tokens = response.Usage.TotalTokens
	}
	if turn.err = err; err == nil && response.StopReason != acp.StopReasonEndTurn {
		turn.err = fmt.Errorf("the agent stopped early: %.100s", response.StopReason)
	}
	return turn
}

// acpOpened is what Colony reads of a session that has been made, loaded or resumed.
type acpOpened struct {
	SessionID     acp.SessionId
	ConfigOptions []struct {
		ID       acp.SessionConfigId
		Category string
		Options  []struct{ Value acp.SessionConfigValueId }
	}
}

func (s acpSession) open(ctx context.Context) (_ acp.SessionId, resumable bool, err error) {
	program, err := request[acp.InitializeResponse](ctx, s, acp.AgentMethodInitialize,
		acp.InitializeRequest{ProtocolVersion: acp.ProtocolVersionNumber})
	if err != nil {
		return "", false, err
	} else if program.ProtocolVersion != acp.ProtocolVersionNumber {
		return "", false, fmt.Errorf("the agent speaks version %d of the Agent Client Protocol, and Colony version %d",
			program.ProtocolVersion, acp.ProtocolVersionNumber)
	}
	can, servers := program.AgentCapabilities, s.servers()
	var opened acpOpened
	if s.call.Resume == nil {
		opened, err = request[acpOpened](ctx, s, acp.AgentMethodSessionNew,
			acp.NewSessionRequest{Cwd: s.call.Box.Checkout, McpServers: servers})
	} else {
		method, id := acp.AgentMethodSessionLoad, acp.SessionId(s.call.Resume.ID)
		if can.SessionCapabilities.Resume != nil { // which takes the same, and does not repeat the conversation
			method = acp.AgentMethodSessionResume
		}
		opened, err = request[acpOpened](ctx, s, method,
			acp.LoadSessionRequest{SessionId: id, Cwd: s.call.Box.Checkout, McpServers: servers})
		opened.SessionID = id
	}
	if err == nil {
		err = s.choose(ctx, opened)
	}
	return opened.SessionID, can.LoadSession || can.SessionCapabilities.Resume != nil, err
}

// choose sets the model and the effort, where the program offers them.
func (s acpSession) choose(ctx context.Context, opened acpOpened) error {
	for _, option := range opened.ConfigOptions {
		wanted := map[string]string{"model": s.call.Agent.Model, "thought_level": s.call.Agent.Effort}[option.Category]
		for _, offered := range option.Options {
			if wanted == "" || !strings.HasSuffix("/"+string(offered.Value), "/"+wanted) {
				continue
			}
			_, err := request[json.RawMessage](ctx, s, acp.AgentMethodSessionSetConfigOption,
				acp.SetSessionConfigOptionValueId{SessionId: opened.SessionID, ConfigId: option.ID, Value: offered.Value})
			if err != nil {
				return err
			}
			break
		}
	}
	return nil
}

func (s acpSession) servers() []acp.McpServer {
	servers := []acp.McpServer{}
	for _, server := range s.call.MCP {
		stdio := &acp.McpServerStdio{
			Name: server.Name, Command: server.Command[0], Args: server.Command[1:], Env: []acp.EnvVariable{},
		}
		for _, v := range server.Env {
			stdio.Env = append(stdio.Env, acp.EnvVariable{Name: v.Name, Value: v.Value})
		}
		servers = append(servers, acp.McpServer{Stdio: stdio})
	}
	return servers
}
