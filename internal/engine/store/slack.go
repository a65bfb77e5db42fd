package store

import (
	"context"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/fault"
)

// SlackAsk is a mention, or a reaction to a message. Slack names a message by its timestamp.
type SlackAsk struct {
	Channel   string `json:"channel"`
	Message   string `json:"message"`
	Asker     string `json:"asker"`
	Thread    string `json:"thread"`              // for a reaction, empty until the message has been read
	Text      string `json:"text"`                // likewise; in Slack's markup
	Overheard bool   `json:"overheard,omitempty"` // in a request's thread, with no mention

	At time.Time `json:"-"`
}

// Key is the same for every way of asking about one message.
func (a SlackAsk) Key() string { return "slack/" + a.Channel + "/" + a.Message }

// SlackStage is how far a request has come.
type SlackStage string

// The stages of a request.
const (
	SlackReceived SlackStage = "received"
	SlackAccepted SlackStage = "accepted" // its request is fixed, and counts towards the hourly limit
	SlackFiled    SlackStage = "filed"
	SlackRelayed  SlackStage = "relayed" // to the builder of the request in whose thread it is
	SlackRefused  SlackStage = "refused"
)

// SlackRequest is an ask, and what has become of it.
type SlackRequest struct {
	SlackAsk
	Stage    SlackStage
	Refusal  fault.Refusal
	Accepted time.Time
	Repo     run.Repo
	Request  backlog.ExternalRequest

	Reply string // Colony's message in the thread
	Shown string // a digest of what that message says

	Streak run.Streak
	Due    time.Time // zero once nothing is left to do
}

// ReceiveSlackAsk stores an ask durably. One about a message that it knows is
// passed over, unless the last was refused and this one was made later.
func (s *Store) ReceiveSlackAsk(ctx context.Context, ask SlackAsk) error {
	return s.exec(ctx, `
		INSERT INTO slack_request (key, ask, asked_ms, stage, refusal, due_ms) VALUES ($1, $2, $3, $4, $5, $6)
		ON CONFLICT (key) DO UPDATE SET ask = $2, asked_ms = $3, stage = $4, refusal = $5, due_ms = $6, shown = '',
			failures = 0, waits = 0
		WHERE slack_request.stage = $7 AND slack_request.asked_ms < $3`,
		ask.Key(), asJSON(&ask), asMillis(&ask.At), SlackReceived, blob(""), nowMillis(), SlackRefused)
}

// SlackRequestIn returns the key of the latest request that was filed from an ask's thread, if any was.
func (s *Store) SlackRequestIn(ctx context.Context, ask SlackAsk) (key string, _ error) {
	q := s.read(ctx)
	q.lookup(fields{&key}, `SELECT key FROM slack_request WHERE key LIKE $1 AND ask LIKE $2 AND stage = $3
		ORDER BY asked_ms DESC LIMIT 1`, "slack/"+ask.Channel+"/%", `%"thread":"`+ask.Thread+`"%`, SlackFiled)
	return key, q.Err()
}

// SlackReply returns what the builder has said to a message, once it has dealt with it.
func (s *Store) SlackReply(ctx context.Context, ask SlackAsk) (text string, dealtWith bool, _ error) {
	q := s.read(ctx)
	dealtWith = q.lookup(fields{&text}, `SELECT body FROM notice WHERE key = $1 ORDER BY id DESC LIMIT 1`, ask.Key())
	return text, dealtWith, q.Err()
}

// NextSlackRequest returns a request that is due, or nil. Those still to be filed come first.
func (s *Store) NextSlackRequest(ctx context.Context) (*SlackRequest, error) {
	into := func(r *SlackRequest) fields {
		return fields{asJSON(&r.SlackAsk), asMillis(&r.At), &r.Stage, &r.Refusal, asMillis(&r.Accepted), asJSON(&r.Repo),
			asJSON(&r.Request), &r.Reply, &r.Shown, &r.Streak.Failures, &r.Streak.Waits, asMillis(&r.Due)}
	}
	q := s.read(ctx)
	return find(q, into, `
		SELECT ask, asked_ms, stage, refusal, accepted_ms, repository, errand, reply, shown, failures, waits, due_ms
		FROM slack_request WHERE due_ms > 0 AND due_ms <= $1
		ORDER BY stage IN ($2, $3) DESC, due_ms, asked_ms LIMIT 1`, nowMillis(), SlackReceived, SlackAccepted), q.Err()
}

// SaveSlackRequest records a request's progress, unless a later ask has taken its place.
func (s *Store) SaveSlackRequest(ctx context.Context, r *SlackRequest) error {
	return s.exec(ctx, `
		UPDATE slack_request
		SET ask = $3, stage = $4, refusal = $5, accepted_ms = $6, repository = $7, errand = $8,
		    reply = $9, shown = $10, failures = $11, waits = $12, due_ms = $13
		WHERE key = $1 AND asked_ms = $2`,
		r.Key(), asMillis(&r.At), asJSON(&r.SlackAsk), r.Stage, blob(string(r.Refusal)), asMillis(&r.Accepted),
		asJSON(&r.Repo), asJSON(&r.Request), r.Reply, r.Shown, r.Streak.Failures, r.Streak.Waits, asMillis(&r.Due))
}

// CountSlackAccepted counts the requests that were accepted after a moment, and not refused since.
func (s *Store) CountSlackAccepted(ctx context.Context, after time.Time) (int, error) {
	q := s.read(ctx)
	return one[int](q, `SELECT count(*) FROM slack_request WHERE accepted_ms > $1 AND stage IN ($2, $3)`,
		asMillis(&after), SlackAccepted, SlackFiled), q.Err()
}
