package report

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/fault"
	"colony.example/colony/internal/run/pr"
)

// Query asks for some runs, in the words of an address. What is empty asks for any.
type Query struct {
	Words, Repo, Group, Outcome, Cause, Person string
	From, To                                   string // days in UTC, both included

	// Figures lead to their runs with these.
	Source, Route, Model string
	Spent                string // in a phase, or anyPhase
	At, Had              string // phases
	After, Before        string // runs' IDs
}

const anyPhase = "any"

type parameter struct {
	name  string
	value *string
}

func (q *Query) parameters() []parameter {
	return []parameter{
		{"q", &q.Words}, {"repo", &q.Repo}, {"group", &q.Group}, {"outcome", &q.Outcome}, {"cause", &q.Cause},
		{"person", &q.Person}, {"from", &q.From}, {"to", &q.To}, {"source", &q.Source}, {"route", &q.Route},
		{"model", &q.Model}, {"spent", &q.Spent}, {"at", &q.At}, {"had", &q.Had},
		{"after", &q.After}, {"before", &q.Before},
	}
}

// ParseQuery reads one.
func ParseQuery(values url.Values) (q Query) {
	for _, p := range q.parameters() {
		*p.value = strings.TrimSpace(values.Get(p.name))
	}
	return q
}

// Encode is the query as it stands in an address.
func (q Query) Encode() string {
	values := url.Values{}
	for _, p := range q.parameters() {
		if *p.value != "" {
			values.Set(p.name, *p.value)
		}
	}
	return values.Encode()
}

// Outcome is a choice of what runs have come to.
type Outcome struct {
	Name, Label string

	result   run.Result
	fate     pr.Outcome
	reworked bool
}

// Outcomes lists the choices.
func Outcomes() []Outcome {
	of := func(result run.Result, label string) Outcome {
		return Outcome{Name: string(result), Label: label, result: result}
	}
	return []Outcome{
		of(run.Failure, "Failed"), of(run.Flawed, "Delivered, but not ready"), of(run.Success, "Succeeded"),
		of(run.AwaitsPerson, "Waiting for a person"), of(run.Ongoing, "Under way or queued"), of(run.CalledOff, "Cancelled"),
		{Name: "merged", Label: "Merged", fate: pr.WasMerged},
		{Name: "reworked", Label: "Merged after a person's push", fate: pr.WasMerged, reworked: true},
		{Name: "reverted", Label: "Reverted", fate: pr.WasReverted},
		{Name: "closed", Label: "Closed without a merge", fate: pr.WasClosed},
		{Name: "settled", Label: "Merged or closed", fate: store.AnyFate},
	}
}

// Narrowing says in words what the query asks for that a form of filters has no field for.
func (q Query) Narrowing() (phrases []string) {
	add := func(value, format string) {
		if value != "" {
			phrases = append(phrases, fmt.Sprintf(format, value))
		}
	}
	add(cmp.Or(run.Source(q.Source).Label(), q.Source), "from %s")
	add(q.Route, "on the %s route")
	add(q.Model, "with the model %s")
	add(q.Spent, "that spent in %s phase")
	add(q.At, "that stopped at %s")
	add(q.Had, "that went through %s")
	add(q.After, "after run %s")
	return phrases
}

const maxWords = 200

// numberedRepo is the start of a name such as acme/app#12, which is searched for as two words.
var numberedRepo = regexp.MustCompile(`(/[\w.-]+)#`)

func (q Query) filter(scope store.Scope) (f store.Filter, _ error) {
	f = store.Filter{
		Scope: scope, States: StatesOf(q.Group), Cause: run.Cause(q.Cause), Phase: run.Phase(q.At), Asker: q.Person,
		Source: run.Source(q.Source), Route: run.Route(q.Route), Model: q.Model, Spent: q.Spent != "",
		Words: numberedRepo.ReplaceAllString(q.Words, "$1 #"), Had: run.Phase(q.Had),
	}
	f.After, _ = strconv.ParseInt(q.After, 10, 64) // what is no number narrows nothing
	f.Before, _ = strconv.ParseInt(q.Before, 10, 64)
	if q.Spent != anyPhase {
		f.SpentIn = run.Phase(q.Spent)
	}
	if i := slices.IndexFunc(Outcomes(), func(o Outcome) bool { return o.Name == q.Outcome }); i >= 0 {
		o := Outcomes()[i]
		f.Result, f.Fate, f.Reworked = o.result, o.fate, o.reworked
	} else if q.Outcome != "" {
		return f, fault.Refusal(fmt.Sprintf("%.40q is not an outcome.", q.Outcome))
	}
	if len(q.Words) > maxWords {
		return f, fault.Refusal(fmt.Sprintf("A search may have %d characters.", maxWords))
	}
	var badFrom, badTo error
	f.From, badFrom = parseDay(q.From, 0)
	f.To, badTo = parseDay(q.To, 1)
	if !f.To.IsZero() && !f.From.Before(f.To) {
		return f, fault.Refusal("The first day is after the last.")
	}
	return f, cmp.Or(badFrom, badTo)
}

func parseDay(text string, plusDays int) (time.Time, error) {
	if text == "" {
		return time.Time{}, nil
	}
	day, err := time.Parse("2006-1-2", text)
	if err != nil {
		return day, fault.Refusal(fmt.Sprintf("%.40q is not a day such as %s.", text, time.Now().UTC().Format(time.DateOnly)))
	}
	return day.AddDate(0, 0, plusDays), nil
}

// Find lists so many of the runs that a query asks for, newest first. It refuses one that makes no sense.
// The caller has narrowed the scope to the query's repository.
func (r Reader) Find(ctx context.Context, q Query, limit int) ([]Row, error) {
	f, err := q.filter(r.Scope)
	if f.Limit = limit; err != nil {
		return nil, err
	}
	return r.list(ctx, f)
}
