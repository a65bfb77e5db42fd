package agent_test

import (
	"strings"
	"testing"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
)

// acpWords are shell functions for a program's side of the protocol. reply reads a request, and answers it.
const acpWords = `
reply() { read -r request; id=${request#*'"id":'}; echo '{"jsonrpc":"2.0","id":'"${id%%,*},$1}"; }
greet() { echo 'Starting up'; reply '"result":{"protocolVersion":1}'; reply '"result":{"sessionId":"s"}'; }
prompted() { read -r request; }
end() { printf '%s\n' "$request" | reply '"result":{"stopReason":"'$1'"}'; }
update() { printf '{"jsonrpc":"2.0","method":"session/update","params":{"sessionId":"s","update":{%s}}}\n' "$1"; }
say() { update '"sessionUpdate":"agent_message_chunk","content":{"type":"text","text":"'"$1"'"}'; }
tool() { update '"sessionUpdate":"tool_call","toolCallId":"t","title":"make","status":"completed"'; }
`

func TestEndingsOfAnACPAgent(t *testing.T) {
	for name, c := range map[string]struct{ script, answer, failure string }{
		"an answer in pieces": {`greet; prompted; say '{\"ok\":'; say 'true}'; end end_turn`, answer, ""},
		"among words": {
			`greet; prompted; say 'Not {this} or {\"ok\":1}, but\n{\"ok\":true}\nBye.'; end end_turn`, answer, "",
		},
		"not one from before a tool": {`greet; prompted; say '{\"ok\":true}'; tool; say Done.; end end_turn`, "Done.", ""},
		"in the command runner's file": {
			`greet; prompted; printf %s '` + answer + `' >"$COLONY_RESULT"; end end_turn`, answer, "",
		},
		"with leave to use a tool": {`greet; prompted
			echo '{"jsonrpc":"2.0","id":"q","method":"session/request_permission","params":{"options":[` +
			`{"optionId":"no","name":"","kind":"reject_once"},{"optionId":"yes","name":"","kind":"allow_once"}]}}'
			read -r leave; case $leave in *'"optionId":"yes"'*) say '{\"ok\":true}'; esac; end end_turn`, answer, ""},
		"and then a hang":  {`greet; prompted; say '{\"ok\":true}'; end end_turn; sleep 600`, answer, ""},
		"a refusal":        {`greet; prompted; end refusal`, "", "stopped early: refusal"},
		"another version":  {`reply '"result":{"protocolVersion":7}'; cat`, "", "speaks version 7"},
		"an error":         {`reply '"error":{"code":-32000,"message":"Sign in"}'; sleep 600`, "", "failed: Sign in"},
		"a crash":          {`greet; echo 'out of memory' >&2; exit 3`, "", "code 3: out of memory"},
		"another protocol": {`echo 'usage: agent FILE'`, "", "without reporting a result"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			result, err := agent.Run(t.Context(), scripted(t, run.ACP, acpWords+c.script))
			if string(result.Answer) != c.answer || (err == nil) != (c.failure == "") ||
				err != nil && !strings.Contains(err.Error(), c.failure) {
				t.Errorf("got %q and %v\n%s", result.Answer, err, result.Transcript)
			}
		})
	}
}

func TestAConversationIsKeptOnlyForAProgramThatCanLoadIt(t *testing.T) {
	const work = `reply '"result":{"sessionId":"s"}'; prompted
		mkdir ~/.agent ~/.cache; echo talk >~/.agent/s; echo bulk >~/.cache/x; end end_turn`
	result, err := agent.Run(t.Context(), scripted(t, run.ACP, acpWords+`reply '"result":{"protocolVersion":1}';`+work))
	if check(t, err); result.Conversation != nil {
		t.Errorf("a conversation is kept for a program that cannot load one")
	}

	const loads = acpWords + `reply '"result":{"protocolVersion":1,"agentCapabilities":{"loadSession":true}}';`
	first := scripted(t, run.ACP, loads+work)
	first.Activity = &agent.Activity{Redact: strings.Clone}
	result, err = agent.Run(t.Context(), first)
	check(t, err)
	next := scripted(t, run.ACP, loads+`say Earlier; reply '"result":{}'
		case $request in *session/load*) ;; *) exit 9; esac
		prompted; case $request in *'Be fair'*) exit 8; esac; say "$(cat ~/.agent/s ~/.cache/x)"; end end_turn`)
	next.Resume, next.Activity = result.Conversation, first.Activity
	if result, err = agent.Run(t.Context(), next); err != nil || string(result.Answer) != "talk" {
		t.Errorf("resumed, it said %q (%v)\n%s", result.Answer, err, result.Transcript)
	}
}
