package store

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/markup"
)

// Filter chooses runs for a list. What is zero chooses any, but for the scope.
type Filter struct {
	Scope  Scope
	States []run.State
	Result run.Result
	Cause  run.Cause // that it stands at, or did when it was cancelled
	Phase  run.Phase // likewise
	Had    run.Phase // that it has been through
	Source run.Source
	Asker  string
	Words  string // each of which is in its title, its repository's name, its numbers, its branch or its asker

	// From and To are when it was under way. With a fate they are when its pull request met that,
	// and with Spent when it spent.
	From, To time.Time
	Fate     pr.Outcome // a pull request that was reverted counts as merged too
	Reworked bool
	Route    run.Route
	Spent    bool
	SpentIn  run.Phase
	Model    string // that it spent on or, with a fate, that built it

	Before, After int64 // runs' IDs
	Order         Order
	Limit         int
}

// AnyFate chooses the runs whose pull request is no longer open.
const AnyFate pr.Outcome = "settled"

// UnknownModel stands for that of a builder that spent nothing through the gateway.
const UnknownModel = "unknown"

// Order is that of a list.
type Order int

// The orders.
const (
	Newest         Order = iota
	LatestFirst          // by when a run last moved, which for one that has ended is its end
	QuestionsFirst       // those that wait only for a person's word, and then the newest
)

// conditions are joined by AND, with the values of their parameters.
type conditions struct {
	parts []string
	args  []any
}

func (c *conditions) String() string { return strings.Join(c.parts, " AND ") }

// bind returns the parameter that stands for a value.
func (c *conditions) bind(value any) string {
	c.args = append(c.args, value)
	return fmt.Sprint("$", len(c.args))
}

// equals is a condition to follow others, or nothing for the empty text.
func equals[T ~string](c *conditions, column string, value T) string {
	if value == "" {
		return ""
	}
	return " AND " + column + " = " + c.bind(storable(string(value)))
}

// where is a condition on a row of listing.
func (f Filter) where() *conditions {
	c := &conditions{}
	add := func(condition ...string) { c.parts = append(c.parts, strings.Join(condition, "")) }
	add(f.Scope.sql(), equals(c, "result", f.Result), equals(c, "cause", f.Cause), equals(c, "phase", f.Phase),
		equals(c, "source", f.Source))
	if f.Before != 0 || f.After != 0 {
		add("run_id < ", c.bind(cmp.Or(f.Before, math.MaxInt64)), " AND run_id > ", c.bind(f.After))
	}
	if f.Had != "" {
		add("run_id IN (SELECT run_id FROM event WHERE duration_ms > 0 AND run_id > ", c.bind(f.After),
			equals(c, "phase", f.Had), ")")
	}
	if len(f.States) > 0 {
		var states []string
		for _, state := range f.States {
			states = append(states, "'"+strings.ReplaceAll(string(state), "'", "''")+"'")
		}
		column := "state"
		if f.States[0].Ended() { // as most are, so the index would only make for sorting
			column = "state || ''"
		}
		add(column, " IN (", strings.Join(states, ", "), ")")
	}
	if asker := searchable(strings.TrimPrefix(f.Asker, "@")); asker != "" { // a name in Slack has more words after it
		add("(asker = ", c.bind(asker), " OR asker LIKE ", c.bind(likeEscaper.Replace(asker)+" %"), likeEscape, ")")
	}
	for word := range strings.FieldsSeq(searchable(f.Words)) {
		if strings.HasPrefix(word, "#") {
			word += " "
		}
		like := " LIKE " + c.bind("%"+likeEscaper.Replace(word)+"%") + likeEscape
		add("(words", like,
			" OR repository_id + 0 IN (SELECT id FROM repository WHERE lower(owner || '/' || name)", like, "))")
	}
	f.inPeriod(c, add)
	return c
}

func (f Filter) inPeriod(c *conditions, add func(...string)) {
	if f.Fate == "" && !f.Spent && f.From.IsZero() && f.To.IsZero() {
		return
	}
	from, to := c.bind(asMillis(&f.From)), c.bind(asMillis(new(cmp.Or(f.To, time.UnixMilli(math.MaxInt64>>12)))))
	if f.Fate == "" {
		add("created_ms < ", to, " AND updated_ms + 0 >= ", from)
	}
	switch {
	case f.Fate != "":
		fate := map[pr.Outcome]string{pr.WasMerged: " AND fate <> 'closed'", AnyFate: " "}[f.Fate]
		if fate == "" {
			fate = equals(c, "fate", f.Fate)
		}
		if f.Reworked {
			fate += " AND reworked"
		}
		// One pass over the period is quicker than a look-up for each run, where few match.
		add("run_id IN (SELECT origin_id FROM outcome WHERE closed_ms >= ", from, " AND closed_ms < ", to,
			" AND ", f.Scope.sql(), fate, equals(c, "route", f.Route),
			equals(c, "coalesce(nullif(model, ''), '"+UnknownModel+"')", f.Model), ")")
	case f.Spent:
		add("EXISTS (SELECT 1 FROM ledger WHERE ledger.run_id = listing.run_id AND at_ms >= ", from, " AND at_ms < ", to,
			equals(c, "ledger.phase", f.SpentIn), equals(c, "model", f.Model), " AND NOT in_flight)")
	}
}

const likeEscape = ` ESCAPE '!'`

var likeEscaper = strings.NewReplacer("!", "!!", "%", "!%", "_", "!_")

// storable is text that either database takes.
func storable(text string) string { return markup.OneLine(strings.ToValidUTF8(text, "")) }

func searchable(text string) string { return strings.ToLower(storable(text)) }

// list keeps a run's row in listing current. Its reason is left out of the words, since a search must not
// give away what a page conceals of it.
func (tx *txn) list(number int, id int64, r run.Run) {
	words := []string{r.Request.Title, r.Request.Asker(), string(r.Flow), fmt.Sprint(id), fmt.Sprint("#", max(number, 0))}
	if title := r.Title(); title != r.Request.Title {
		words = append(words, markup.Cut(title, 200))
	}
	if pull := r.Work.PullRequest; pull != nil {
		words = append(words, fmt.Sprint("#", pull.Number), pull.Branch)
	}
	tx.exec(`
		INSERT INTO listing (run_id, repository_id, state, phase, source, created_ms, updated_ms, result, cause, asker, words)
		SELECT id, repository_id, state, phase, source, created_ms, updated_ms, $2, $3, $4, $5 FROM run WHERE id = $1
		ON CONFLICT (run_id) DO UPDATE SET state = excluded.state, phase = excluded.phase, updated_ms = excluded.updated_ms,
			result = $2, cause = $3, asker = $4, words = $5`,
		id, r.Result(), cmp.Or(r.Cause, r.Work.BlockedBy), searchable(r.Request.Asker()),
		searchable(strings.Join(words, " "))+" ")
}

// listEarlierRuns lists those from before there was a listing, oldest first, so that it can be cut short.
func (s *Store) listEarlierRuns(ctx context.Context) error {
	const unlisted = `id > (SELECT coalesce(max(run_id), 0) FROM listing)`
	for q := s.read(ctx); one[bool](q, `SELECT EXISTS (SELECT 1 FROM run WHERE `+unlisted+`)`) || q.Err() != nil; {
		err := cmp.Or(q.Err(), s.transact(ctx, func(tx *txn) {
			into := func(e *Entry) fields { return append(runFields(&e.Run), changeFields(&e.Change)...) }
			for _, e := range list(tx, into, withChanges(``, unlisted+` ORDER BY id LIMIT 1000`)) {
				tx.list(e.Change.Number, e.Run.ID, e.Run)
			}
		}))
		if err != nil {
			return err
		}
	}
	return nil
}
