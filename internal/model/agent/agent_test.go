package agent_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/money"
)

// An ending wants the answer, or else an error that holds its failure.
type ending struct{ name, script, answer, failure string }

func (e ending) expect(t *testing.T, call agent.Call) {
	t.Helper()
	result, err := agent.Run(t.Context(), call)
	e.check(t, result, err)
}

func (e ending) check(t *testing.T, result agent.Result, err error) {
	t.Helper()
	if string(result.Answer) != e.answer || (err == nil) != (e.failure == "") ||
		!strings.Contains(fmt.Sprint(err), e.failure) {
		t.Errorf("got %q, %v; want %q, %s", result.Answer, err, e.answer, e.failure)
	}
}

func TestEndings(t *testing.T) {
	for _, e := range []ending{
		{"success", "begin_tool 1; end_tool 1; succeed", answer, ""},
		{
			"success among noise",
			`echo warning; echo '{"type":"error"}'; echo '{"type":'; echo; printf %s "$(succeed)"`, answer, "",
		},
		{"a failure with exit code 0", "fail", "", "the key was refused"},
		{"a failure with exit code 1", "fail; echo noise >&2; exit 1", "", "exited with code 1: the key was refused"},
		{"exit code 0 without a result", "begin_tool 1", "", "without reporting a result"},
		{"a result on the wrong stream", "succeed >&2", "", "without reporting a result"},
		{"a crash", "echo first >&2; echo out of memory >&2; exit 3", "", "exited with code 3: out of memory"},
		{"a crash after the result", "succeed; exit 3", "", "exited with code 3: it printed no error"},
	} {
		forEachCLI(t, e.name, func(t *testing.T, runner run.Runner) { e.expect(t, scripted(t, runner, e.script)) })
	}
}

func TestEndingsOfACommand(t *testing.T) {
	const write = "printf '" + answer + `' >"$COLONY_RESULT"; `
	for _, e := range []ending{
		{"an answer", write, answer, ""},
		{"no answer", "echo '" + answer + "'", "", ""},
		{"an answer and a crash", write + "echo broken >&2; exit 2", "", "exited with code 2: broken"},
		{"a link", `echo private >file; ln -s "$PWD/file" "$COLONY_RESULT"`, "", "not a regular file"},
		{"a linked folder", write + `mv ~/colony ~/other; ln -s other ~/colony`, "", "not a regular file"},
		{"a pipe", `mkfifo "$COLONY_RESULT"`, "", "not a regular file"},
		{"too large an answer", `head -c 262145 /dev/zero >"$COLONY_RESULT"`, "", "larger than 262144 bytes"},
	} {
		t.Run(e.name, func(t *testing.T) {
			t.Parallel()
			e.expect(t, scripted(t, run.Command, e.script))
		})
	}
}

func TestCodexReportsEachKindOfTokenOnce(t *testing.T) {
	const usage = `{"input_tokens":600,"cached_input_tokens":300,"cache_write_input_tokens":200,"output_tokens":50}`
	result, err := agent.Run(t.Context(),
		scripted(t, run.Codex, `say '{\"ok\":true}'; echo '{"type":"turn.completed","usage":`+usage+`}'`))
	check(t, err)
	if want := (money.Usage{Input: 100, CacheWrite: 200, CacheRead: 300, Output: 50}); result.Reported.Usage != want {
		t.Errorf("got %+v, want %+v", result.Reported.Usage, want)
	}
}

func TestACommandIsToldItsJob(t *testing.T) {
	call := scripted(t, run.Command,
		`echo "$COLONY_PHASE, $COLONY_PERSONA, $COLONY_MODEL, $ANTHROPIC_API_KEY, $OPENAI_API_KEY"
		cat "$COLONY_RESULT_SCHEMA" -`)
	result, err := agent.Run(t.Context(), call)
	check(t, err)
	want := "review, Security Engineer, some-model, " + call.Token + ", " + call.Token + "\n" + schemaSource +
		call.Shared + "\n" + call.Prompt
	if result.Transcript != want {
		t.Errorf("got  %q\nwant %q", result.Transcript, want)
	}
}

func TestALargePrompt(t *testing.T) {
	prompt := strings.Repeat("$(List<String>) '\x00é\n", 300_000)
	forEachCLI(t, "arrives whole", func(t *testing.T, runner run.Runner) {
		call := scripted(t, runner, "cat >~/prompt; succeed")
		call.Prompt = prompt
		ending{answer: answer}.expect(t, call)
		if got, err := os.ReadFile(filepath.Join(call.Home, "prompt")); !strings.HasPrefix(string(got), prompt) {
			t.Errorf("got %d of %d bytes, %v", len(got), len(prompt), err)
		}
	})
	forEachCLI(t, "need not be read", func(t *testing.T, runner run.Runner) {
		call := scripted(t, runner, "succeed")
		call.Prompt = prompt
		ending{answer: answer}.expect(t, call)
	})
}

func TestTheTranscriptOfAFailedCallKeepsItsEnd(t *testing.T) {
	call := scripted(t, run.Command,
		`yes "$(seq 300 | tr -d '\n')" | head -n 4000; head -c 100000 /dev/zero | tr '\0' x; echo; printf last; exit 1`)
	result, err := agent.Run(t.Context(), call)
	first, _, _ := strings.Cut(result.Transcript, "\n")
	if err == nil || !strings.HasSuffix(first, "earlier lines are left out]") || len(result.Transcript) > 2<<20+100 {
		t.Errorf("got %v, and %d bytes that begin %.50q", err, len(result.Transcript), first)
	}
	if !strings.HasSuffix(result.Transcript, "300\n"+strings.Repeat("x", 32<<10)+"\nlast") {
		t.Error("the last lines are not there, with the long one cut")
	}
}
