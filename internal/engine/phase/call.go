package phase

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"colony.example/colony/instructions"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/model/agent"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/text/markup"
)

// call is a question for one agent.
type call[A answer] struct {
	brief    *brief
	checkout func(context.Context) (checkout, error) // not asked for when an earlier answer is reused
	check    func(A) error                           // what depends on the run; may be nil
	// collect takes the agent's edits out of its box, with no answer if the call was cut short. It is nil for an agent that only reads.
	collect func(context.Context, box, *A) (record.CallResult, error)
}

func (a *attempt) callKey(b *brief) record.CallKey {
	return record.CallKey{RunID: a.run.ID, Step: a.run.Step, Name: b.callName(), Tree: a.run.Work.Head.Tree}
}

// invalidAnswerError is a call that went well but for the form of its answer.
type invalidAnswerError struct{ error }

// ask returns an agent's valid answer: the one that an earlier attempt at this
// step paid for, or else a new one, with one more try if that is unreadable.
func ask[A answer](ctx context.Context, a *attempt, c call[A]) (reply A, result record.CallResult, err error) {
	key := a.callKey(c.brief)
	result, found, err := a.Store.FinishedCall(ctx, key)
	if err != nil {
		return reply, result, err
	}
	if !found {
		result, err = c.callTwice(ctx, a, key)
	}
	if err != nil {
		return reply, result, err
	}
	err = json.Unmarshal(result.Answer, &reply)
	return reply, result, err
}

func (c call[A]) callTwice(ctx context.Context, a *attempt, key record.CallKey) (result record.CallResult, err error) {
	err = a.whileRunnerIsWell(ctx, func(onTraffic func()) error {
		where, err := c.checkout(ctx)
		if err != nil {
			return err
		}
		prompt := c.brief.String()
		result, err = c.callOnce(ctx, a, key, where, prompt, onTraffic)
		if invalid, ok := errors.AsType[invalidAnswerError](err); ok {
			prompt += "\n## Your last try\n\nYou have done this job once already, and any edits are still in the checkout. " +
				"Only your answer was refused. Give one that fits the schema.\n\n" + markup.Fence(invalid.Error(), "") + "\n"
			result, err = c.callOnce(ctx, a, key, where, prompt, onTraffic)
		}
		if invalid, ok := errors.AsType[invalidAnswerError](err); ok {
			return fmt.Errorf("the answer to %q was unreadable twice: %w", key.Name, invalid)
		}
		return err
	})
	return result, err
}

// callOnce runs one agent process and records it, however it ends.
func (c call[A]) callOnce(ctx context.Context, a *attempt, key record.CallKey, where checkout, prompt string, onTraffic func()) (record.CallResult, error) {
	source, err := instructions.Schema(c.brief.name)
	if err != nil {
		return record.CallResult{}, err
	}
	schema, err := agent.NewSchema(source)
	if err != nil {
		return record.CallResult{}, err
	}
	if _, signedIn := a.usesLogin(a.run.Policy.Agents[a.run.Phase].Runner); signedIn { // its HOME is then its user's
		prompt += "\n## Your files\n\nWhere this prompt names a file as `~/name`, it is `$COLONY_FILES/name`.\n"
	}
	process := agent.Call{
		Agent: a.run.Policy.Agents[a.run.Phase], Phase: a.run.Phase, Persona: c.brief.persona,
		Prompt: prompt, Schema: schema, Timeouts: a.run.Policy.Timeouts, Pulse: &agent.Pulse{},
	}
	grant := a.packageAccess()
	grant.Account = &run.Account{RunID: a.run.ID, Phase: a.run.Phase, Persona: process.Persona, Call: rand.Text()}
	grant.Provider, _ = agent.Provider(process.Agent.Runner)
	grant.Model = process.Agent.Model
	grant.OnActivity, grant.OnServed = process.Pulse.Beat, onTraffic
	callID, err := a.Store.StartCall(ctx, record.Call{CallKey: key, Token: grant.Account.Call, Phase: a.run.Phase, Agent: process.Agent, Prompt: a.Text.Secrets.Redact(prompt)})
	if err != nil {
		return record.CallResult{}, err
	}
	var result record.CallResult
	var said agent.Result
	err = a.inBox(ctx, where, grant, c.brief.files, func(b box) (err error) {
		process.Box, process.Home, process.Token = b.Box, b.home, b.session.Token()
		said, err = a.runAgent(ctx, process, callID, *grant.Account)
		b.session.Close() // the token dies with the agent
		result, err = c.conclude(ctx, b, schema, said, err)
		return err
	})
	return result, errors.Join(err, a.finishCall(ctx, callID, result, a.Text.Secrets.Redact(said.Transcript)))
}

// finishCall tries for as long as the phase lasts, since what it stores has been paid for.
func (a *attempt) finishCall(ctx context.Context, id int64, result record.CallResult, transcript string) error {
	for {
		err := a.Store.FinishCall(context.WithoutCancel(ctx), id, result, transcript)
		if err == nil || (result.Answer == nil && result.Bundle == nil) {
			return err
		}
		select {
		case <-ctx.Done():
			return err
		case <-time.After(a.Breaker.Backoff):
		}
	}
}

// conclude takes the answer and the edits of an agent that has ended. The edits are paid for, so they are kept however it did.
func (c call[A]) conclude(ctx context.Context, b box, schema *agent.Schema, said agent.Result, err error) (result record.CallResult, _ error) {
	var reply A
	if err != nil {
		err = errors.Join(err, b.session.Rejected())
	} else if reply, err = c.decode(schema, said.Answer); err != nil {
		err = invalidAnswerError{err}
	}
	if turnedAway := b.session.Err(); err != nil && turnedAway != nil { // the gateway knows better than the agent why
		err = turnedAway
	}
	if err == nil && c.collect != nil {
		result, err = c.collect(ctx, b, &reply)
	}
	if _, refused := errors.AsType[earlyError](err); err != nil && !refused && c.collect != nil {
		result, _ = c.collect(ctx, b, nil)
	}
	if err != nil {
		return result, err
	}
	result.Answer, err = json.Marshal(reply)
	return result, err
}

func (c call[A]) decode(schema *agent.Schema, text []byte) (reply A, err error) {
	if err := schema.Validate(text); err != nil {
		return reply, err
	}
	if err := json.Unmarshal(text, &reply); err != nil {
		return reply, err
	}
	if err := reply.check(); err != nil || c.check == nil {
		return reply, err
	}
	return reply, c.check(reply)
}
