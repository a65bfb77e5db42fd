package config

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/robfig/cron/v3"
	"go.yaml.in/yaml/v3"

	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/words"
)

const maxTimeout = 24 * time.Hour

// A scalar is a kind of single value. It reads the text as written, whatever
// type YAML would give it, so that 5, "5" and $5 are the same amount.
type scalar[T any] struct {
	expected string
	parse    func(text string) (T, bool)
}

func (s scalar[T]) read(v value) (result T, ok bool) {
	switch {
	case v.node.Kind != yaml.ScalarNode || isNull(v.node) || strings.Contains(v.node.Value, "\x00"):
		v.expected(s.expected)
	case v.source.startsWithTag(v.node):
		v.problem(`a value that starts with "!" needs quotes`)
	default:
		if result, ok = s.parse(strings.TrimSpace(v.node.Value)); !ok {
			v.expected(s.expected)
		}
	}
	return result, ok
}

// into stores a good value, and leaves the target alone after a bad one.
func (s scalar[T]) into(target *T) readFunc {
	return func(v value) {
		if result, ok := s.read(v); ok {
			*target = result
		}
	}
}

func (s scalar[T]) listInto(target *[]T, example string) readFunc {
	return func(v value) { *target = s.list(v, example) }
}

// text is a scalar that is kept as it is written.
func text(expected string, valid func(string) bool) scalar[string] {
	return scalar[string]{expected, func(text string) (string, bool) { return text, valid(text) }}
}

// list reads the good values of a list.
func (s scalar[T]) list(v value, example string) []T {
	var results []T
	for _, item := range v.items("a list such as " + example) {
		if result, ok := s.read(item); ok {
			results = append(results, result)
		}
	}
	return results
}

var (
	anyText = text("text", func(string) bool { return true })

	boolean = scalar[bool]{"true or false", func(text string) (truth, ok bool) {
		text = strings.ToLower(text)
		truth = slices.Contains([]string{"true", "yes", "on"}, text)
		return truth, truth || slices.Contains([]string{"false", "no", "off"}, text)
	}}

	dollars  = scalar[money.Amount]{"an amount of dollars above zero, such as 15 or 2.50", parseDollars}
	timeout  = scalar[time.Duration]{"a duration such as 90s, 15m or 1h30m, at most 24h", parseTimeout}
	hours    = scalar[time.Duration]{"a number of hours above zero and at most 8760, such as 8 or 0.5", parseHours}
	tokenCap = scalar[int64]{"a whole number such as 2000000, or 0 for no cap", parseTokens}
	schedule = text(`a cron schedule such as "0 6 * * MON", or "" for none`, isSchedule)
)

func parseDollars(text string) (money.Amount, bool) {
	amount, err := money.Parse(text)
	return amount, err == nil && amount > 0
}

func parseTimeout(text string) (time.Duration, bool) {
	duration, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	return duration, err == nil && 0 < duration && duration <= maxTimeout
}

func parseHours(text string) (time.Duration, bool) {
	duration, err := backlog.ParseHours(text)
	return duration, err == nil
}

func parseTokens(text string) (int64, bool) {
	tokens, err := strconv.ParseInt(strings.ReplaceAll(text, "_", ""), 10, 64)
	return tokens, err == nil && tokens >= 0
}

func isSchedule(text string) bool {
	if text == "" || (strings.Contains(text, "TZ=") && !strings.Contains(text, " ")) {
		return text == "" // the library panics at a zone alone
	}
	parsed, err := cron.ParseStandard(text)
	return err == nil && !parsed.Next(time.Now()).IsZero()
}

func between(least, most int) scalar[int] {
	return scalar[int]{fmt.Sprintf("a whole number from %d to %d", least, most), func(text string) (int, bool) {
		n, err := strconv.Atoi(text)
		return n, err == nil && least <= n && n <= most
	}}
}

func oneOf[T ~string](choices ...T) scalar[T] {
	return scalar[T]{words.Or(choices...), func(text string) (T, bool) {
		choice := T(strings.ToLower(text))
		return choice, slices.Contains(choices, choice)
	}}
}
