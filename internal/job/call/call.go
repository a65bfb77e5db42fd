// Package call puts a prompt to an agent, and returns its answer as a Go value. The value's type is also the schema
// that the agent is given. An answer that an earlier attempt has paid for is used again.
package call

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"colony.example/colony/internal/job"
	"colony.example/colony/internal/job/checkout"
	"colony.example/colony/internal/job/prompt"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/model/gateway"
	"colony.example/colony/internal/panics"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/sandbox"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/markup"
)

// Caller makes one job's agent calls.
type Caller struct {
	*job.Job
	common    func() (*agent.Schema, error)
	readOnly  func() (*checkout.Checkout, error) // one for all of its agents that only read
	settingUp *sync.Mutex                        // so that setup runs once
}

// New makes no checkout until an agent needs one. common admits every answer that it may be asked for.
func New(ctx context.Context, j *job.Job, common func() (*agent.Schema, error)) Caller {
	readOnly := sync.OnceValues(func() (*checkout.Checkout, error) { return checkout.ReadOnly(ctx, j) })
	return Caller{j, common, readOnly, new(sync.Mutex)}
}

// Progress is embedded in an answer to let an agent say that it cannot do its job. The run then waits for a person.
type Progress struct {
	Status  string `json:"status" enum:"done,question,blocked"`
	Summary string `json:"summary" jsonschema:"What the prompt asks for there; or the question or the obstacle."`
}

// Done reports whether the agent did its job.
func (p Progress) Done() bool { return p.Status == "done" }

// Standing implements Reporter.
func (p Progress) Standing() Progress { return p }

// A Reporter is an answer that says how far the agent got.
type Reporter interface{ Standing() Progress }

// NeedsPlan is the status of a builder that will not start without one.
const NeedsPlan = "needs_plan"

// Ask has an agent read the run's head and answer. check finds what a schema cannot express, and may be nil.
func Ask[A any](ctx context.Context, c Caller, p *prompt.Prompt, check func(A) error) (A, error) {
	return ask(ctx, call{by: c, prompt: p, checkout: c.readOnly}, check)
}

// Probe is Ask for an agent that may run and change the code, in a copy of its own that is thrown away.
func Probe[A any](ctx context.Context, c Caller, p *prompt.Prompt, check func(A) error) (A, error) {
	throwaway := func() (*checkout.Checkout, error) {
		c.settingUp.Lock()
		defer c.settingUp.Unlock()
		own, err := checkout.New(c.Job)
		if err == nil {
			_, err = own.SetUp(ctx, c.Run.Work.Head) // if setup fails there, the gates have said so
		}
		return own, err
	}
	return ask(ctx, call{by: c, prompt: p, checkout: throwaway}, check)
}

func ask[A any](ctx context.Context, question call, check func(A) error) (answer A, err error) {
	question.answer = &answer
	if check != nil {
		question.check = func() error { return check(answer) }
	}
	_, err = question.put(ctx)
	return answer, err
}

// AskPanel asks every persona at once. One's failure does not interrupt the
// others: their answers are paid for, and the next attempt reuses them.
func AskPanel[A any](personas []run.Persona, ask func(run.Persona) (A, error)) ([]A, error) {
	answers := make([]A, len(personas))
	var panel errgroup.Group
	for i, persona := range personas {
		panel.Go(func() error {
			return panics.Catch(func() (err error) {
				answers[i], err = ask(persona)
				return err
			})
		})
	}
	return answers, panel.Wait()
}

// call is a question for one agent.
type call struct {
	by       Caller
	prompt   *prompt.Prompt
	checkout func() (*checkout.Checkout, error) // not asked for when an earlier answer is reused
	check    func() error
	answer   any // points to the struct that gets it, as for json.Unmarshal
	// collect takes the agent's edits out of its box, also if the call was cut short and so did not finish.
	// It is nil for an agent that only reads.
	collect func(b checkout.Box, finished bool) (record.CallResult, error)
}

func (c call) key() record.CallKey {
	key := record.CallKey{
		RunID: c.by.Run.ID, Step: c.by.Run.Step, Name: string(c.prompt.Name), Tree: c.by.Run.Work.Head.Tree,
	}
	if c.prompt.Persona != "" {
		key.Name += " as " + c.prompt.Persona
	}
	return key
}

func (c call) progress() Progress {
	if has, ok := c.answer.(Reporter); ok {
		return has.Standing()
	}
	return Progress{Status: "done"}
}

// put fills in the answer: the one that an earlier attempt at this step paid for, or else a new one.
func (c call) put(ctx context.Context) (record.CallResult, error) {
	result, found, err := c.by.Store.FinishedCall(ctx, c.key())
	if err = cmp.Or(c.prompt.Err, err); err == nil && found {
		err = json.Unmarshal(result.Answer, c.answer)
	} else if err == nil {
		err = c.by.whileRunnerIsWell(ctx, func(onTraffic func()) (err error) {
			result, err = c.converse(ctx, onTraffic)
			return err
		})
	}
	switch p := c.progress(); {
	case err != nil || p.Done():
		return result, err
	case p.Status == NeedsPlan:
		return result, job.Exit{Outcome: run.NeedsPlan{Why: markup.Cut(markup.OneLine(p.Summary), 500)}}
	case p.Status == "question": // asking again would only cost more
		return result, job.Halt(run.Question, "%s", p.Summary)
	default:
		return result, job.Halt(run.Obstacle, "%s", p.Summary)
	}
}

// once runs one agent process and records it, however it ends.
func (c call) once(
	ctx context.Context, where *checkout.Checkout, t *turn, onTraffic func(),
) (result record.CallResult, _ error) {
	process, access, err := c.process(t)
	if err != nil {
		return result, err
	}
	c.by.settingUp.Lock() // agents that only read share a checkout
	err = where.SetAside(ctx, agent.Lookup(process.Agent.Runner).Obeys(c.prompt.Altered))
	if c.by.settingUp.Unlock(); err != nil {
		return result, err
	}
	var served atomic.Bool
	access.OnServed = func() { served.Store(true); onTraffic() }
	id, err := c.by.Store.StartCall(ctx, record.Call{
		CallKey: c.key(), Token: access.Account.Call, Phase: c.by.Run.Phase, Agent: process.Agent,
		Prompt: c.by.Redact(t.shown(process)),
	})
	if err != nil {
		return result, err
	}
	var said agent.Result
	err = where.Open(ctx, access, c.prompt.Files, func(b checkout.Box) (err error) {
		said, err = c.by.runAgent(ctx, b, process, id, *access.Account)
		b.Session.Close() // the token dies with the agent
		result, err = c.conclude(b, process.Schema, said, err)
		return err
	})
	if t.served = served.Load(); t.served || t.whole {
		c.remember(t, said.Conversation, &result)
	}
	return result, errors.Join(err, c.by.finish(ctx, id, result, c.by.Redact(said.Transcript)))
}

// finish tries for as long as the phase lasts, since what it stores has been paid for.
func (c Caller) finish(ctx context.Context, id int64, result record.CallResult, transcript string) error {
	for {
		err := c.Store.FinishCall(context.WithoutCancel(ctx), id, result, transcript)
		if err == nil || (result.Answer == nil && result.Bundle == nil) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(c.Breaker.Backoff):
		}
	}
}

// conclude takes the answer and the edits of an agent that has ended. The edits are paid for, and kept however it did.
func (c call) conclude(
	b checkout.Box, schema *agent.Schema, said agent.Result, err error,
) (result record.CallResult, _ error) {
	if err != nil {
		err = errors.Join(err, b.Session.Rejected())
	} else if err = c.decode(schema, said.Answer); err != nil {
		err = agent.UnfitError{Err: err}
	}
	if turnedAway := b.Session.Err(); err != nil && turnedAway != nil { // the gateway knows better than the agent why
		err = turnedAway
	}
	if err == nil && c.collect != nil {
		result, err = c.collect(b, c.progress().Done())
	}
	if err != nil && !job.IsExit(err) && c.collect != nil {
		result, _ = c.collect(b, false)
	}
	if err == nil {
		result.Answer, err = json.Marshal(c.answer)
	}
	return result, err
}

func (c call) decode(schema *agent.Schema, text []byte) error {
	reflect.ValueOf(c.answer).Elem().SetZero() // of what a first try left
	err := schema.Validate(text)
	if err == nil {
		err = json.Unmarshal(text, c.answer)
	}
	switch p := c.progress(); {
	case err != nil:
	case !p.Done() && p.Summary == "":
		err = errors.New("summary must hold the question or the obstacle")
	case c.check != nil:
		err = c.check()
	}
	return err
}

// process describes an agent's process, and what it may reach.
func (c call) process(t *turn) (_ agent.Call, _ gateway.Access, err error) {
	by, p := c.by, c.prompt
	process, access := plan(by.Job, by.Run.Policy.Agents[by.Run.Phase])
	process.Persona, access.Account.Persona, process.Builder = p.Persona, p.Persona, c.isBuilder()
	process.Shared, process.MCP = p.Shared(), untouched(process.MCP, p.Touched)
	if process.Prompt = t.message(p); t.past != nil {
		process.Resume = &agent.Conversation{ID: t.past.ID, Content: t.past.Content}
	}
	if usesLogin(by.Tools, process.Agent.Runner) { // its HOME is then its user's
		process.Prompt += "\n## Your files\n\nWhere this prompt names a file as `~/name`, it is `$COLONY_FILES/name`.\n"
	}
	if process.Schema, err = agent.SchemaOf(reflect.TypeOf(c.answer).Elem()); err == nil {
		process.Common, err = by.common()
	}
	return process, access, err
}

// plan is the part of that which does not depend on the prompt.
func plan(j *job.Job, chosen run.Agent) (agent.Call, gateway.Access) {
	process := agent.Call{
		Agent: chosen, Phase: j.Run.Phase, Timeouts: j.Run.Policy.Timeouts, MCP: j.Run.Policy.MCP,
		Upstreams: j.Gateway.Upstreams(), Heartbeat: &agent.Heartbeat{Clock: j.Clock},
		Activity: &agent.Activity{Redact: j.Redact},
	}
	access := j.PackageAccess()
	access.Account = &run.Account{RunID: j.Run.ID, Phase: j.Run.Phase, Call: rand.Text()}
	access.Protocol, access.Persistent = agent.Lookup(chosen.Runner).Protocol, chosen.Runner == run.ACP
	access.Model, access.OnActivity = chosen.Model, process.Heartbeat.Beat
	return process, access
}

// untouched leaves out a server whose own files the change has edited, since it would run as the change has left them.
func untouched(servers []run.MCPServer, touched []string) []run.MCPServer {
	return collect.Filter(servers, func(s run.MCPServer) bool {
		return !slices.ContainsFunc(s.Files, func(file string) bool { return slices.Contains(touched, file) })
	})
}

// runAgent runs the process, and keeps what it is doing in the store for those who watch.
func (c Caller) runAgent(
	ctx context.Context, b checkout.Box, process agent.Call, callID int64, account run.Account,
) (agent.Result, error) {
	process.Box, process.Home, process.Token, process.Services = b.Box, b.HostHome, b.Session.Token(), b.Services()
	ended, activity := make(chan struct{}), process.Activity
	var noting sync.WaitGroup
	noting.Go(func() {
		for ticks, over := time.Tick(time.Second), false; !over; {
			select {
			case <-ended:
				over = true
			case <-ticks:
			}
			if deeds := activity.Take(); len(deeds) > 0 {
				_ = c.Store.NoteActivity(context.WithoutCancel(ctx), callID, deeds) // it is only for show
			}
		}
	})
	defer noting.Wait()
	defer close(ended)
	said, err := c.start(ctx, process, account)
	// A reader has no setup behind it, and an editor may be there to fix the service. Neither has started yet.
	if errors.As(err, new(*sandbox.ServiceError)) {
		process.Services = nil
		return c.start(ctx, process, account)
	}
	return said, err
}

func (c Caller) start(ctx context.Context, process agent.Call, account run.Account) (agent.Result, error) {
	if !usesLogin(c.Tools, process.Agent.Runner) {
		return agent.Run(ctx, process)
	}
	// It passes the gateway by, so the caps are checked only between calls, and the cost is the program's word.
	process.LoginEnv = append(slices.Clip(c.LoginEnv), "COLONY_FILES="+process.Box.Home)
	settle, err := c.Gateway.Admit(ctx, account, agent.Lookup(process.Agent.Runner).Protocol.Maker, process.Agent.Model)
	if err != nil {
		return agent.Result{}, err
	}
	said, err := agent.Run(ctx, process)
	return said, errors.Join(err, settle(said.Reported))
}

// usesLogin reports whether a runner has no key, and may use its user's own login.
func usesLogin(t *job.Tools, name run.Runner) bool {
	runner := agent.Lookup(name)
	return runner.IsBuiltIn() && t.LoginEnv != nil && t.Gateway.Endpoint(runner.Protocol) == nil
}
