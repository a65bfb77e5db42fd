package prompt

import (
	"fmt"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
)

// Numbered describes every item, one after another. It counts from 1.
func Numbered[T any](items []T, describe func(n int, item T) string) string {
	var text strings.Builder
	for i, item := range items {
		text.WriteString(describe(i+1, item) + "\n")
	}
	return text.String()
}

// Lines is Numbered without the numbers.
func Lines[T any](items []T, describe func(T) string) string {
	return Numbered(items, func(_ int, item T) string { return describe(item) })
}

// Bullets lists texts.
func Bullets(items []string) string {
	return Lines(items, func(item string) string { return "- " + item })
}

// Check gives one result in full.
func Check(c evidence.Check) string {
	text := fmt.Sprintf("[%s] %s: %s", c.Status, c.Name, c.Summary)
	for _, f := range c.Findings {
		text += "\n- " + f.String()
	}
	if c.Status == evidence.CheckFailed && c.Command != "" {
		text += "\n$ " + c.Command + "\n" + c.Output
	}
	return text
}

// Findings lists what reviewers want changed.
func Findings(list []evidence.Finding) string {
	return Lines(list, func(f evidence.Finding) string {
		return fmt.Sprintf("- %s at %s (%s): %s", f.Severity(), f.Place(), strings.Join(f.Personas, ", "), f.Message)
	})
}

// Verdicts lists the reviewers' conclusions.
func Verdicts(round evidence.Round) string {
	return Lines(round.Verdicts, func(v evidence.Verdict) string {
		return fmt.Sprintf("- %s %s: %s", v.Persona, v.Word(), v.Summary)
	})
}

// Rounds lists earlier reviews with the replies to them.
func Rounds(rounds []evidence.Round) string {
	return Numbered(rounds, func(n int, round evidence.Round) string {
		return fmt.Sprintf("Round %d:\n%s\nThe author's reply: %s\n", n, Findings(round.Findings), round.Reply)
	})
}

// Tasks lists those of a plan.
func Tasks(list []run.Task) string {
	return Numbered(list, func(n int, t run.Task) string { return fmt.Sprintf("%d. %s\n\n   %s\n", n, t.Title, t.Detail) })
}

func comments(list []run.Comment) string {
	return Lines(list, func(c run.Comment) string { return c.Author + " wrote:\n" + c.Body + "\n" })
}

func field(name, value string) string {
	if value == "" {
		return ""
	}
	return name + ": " + value + "\n"
}
