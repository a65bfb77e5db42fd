package command

import (
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/text/collect"
)

// Speech is what code can tell of a comment with no command in it. Whatever it cannot tell is left to the builder.
type Speech struct {
	Addressed bool // it mentions Colony
	ToOthers  bool // it begins by calling on a person or another bot
	Courtesy  bool // it only approves or thanks
	Thanks    bool
	Question  bool
	Command   *Command // that is all that follows the mention
}

var (
	mention  = regexp.MustCompile(`(?:^|[^\w/@.])@([\w-]+(?:/[\w-]+)?)(?:\[bot\])?`)
	toOthers = regexp.MustCompile(`(?i)^\W*?((cc|fyi|hey|hi|ping)\W+)?@\w|^/\w[\w-]*(\s|$)`)
	wordRun  = regexp.MustCompile(`[+-]1|[\pL\pN']+|[?👎❌]`)

	thanks   = collect.SetOf("thanks thank thx ty cheers merci danke gracias")
	approval = collect.SetOf(`lgtm +1 good great nice perfect awesome excellent cool neat lovely approved approving
		ship shipit done fixed tada rocket`)
	filler = collect.SetOf(`a all and catch colony for fine is it it's job looks lot many me much now ok okay really
		so that the this to very well work you quick`)

	sentenceEnd = regexp.MustCompile(`[.!?]+(\s+|$)|\n+`)
	// "Could you", "how about" and "why not" ask for a change.
	asking = regexp.MustCompile(`(?i)^\W*(?:(?:and|but|so|hm+|wait|hey|hi)\W+)?` +
		`(why|what|how|where|when|which|who|will|won't|` +
		`(?:is|are|was|were|do|does|did|has|have|would|could|should)(?:n't)?|can)\b`)
	suggesting = regexp.MustCompile(`(?i)\b(how about|what about|why (not|don't)|is it possible|are you able|` +
		`(can|could|would|will) (you|we)|please)\b`)
	waiting = regexp.MustCompile(`(?i)(not|n.?t|never) (to |be |yet )?(merge|land|ship)|` +
		`\b(hold (on|off|this|it)|on hold|not ready)\b|^\W*(stop|wait)\b`)
)

// Listen reads a comment as the App with a slug does.
func Listen(comment, slug string) (s Speech) {
	said := strings.TrimSpace(Prose(comment))
	var others bool
	rest := mention.ReplaceAllStringFunc(said, func(match string) string {
		ours := strings.EqualFold(mention.FindStringSubmatch(match)[1], slug)
		s.Addressed, others = s.Addressed || ours, others || !ours
		return " "
	})
	s.ToOthers, s.Question = !s.Addressed && toOthers.MatchString(said), IsQuestion(comment)
	words := wordRun.FindAllString(strings.ToLower(rest), -1)
	s.Thanks = slices.ContainsFunc(words, func(word string) bool { return thanks[word] })
	polite := s.Thanks || slices.ContainsFunc(words, func(word string) bool { return approval[word] })
	plain := !strings.ContainsAny(comment, "`<[") && !strings.Contains(comment, "://")
	s.Courtesy = plain && (polite || (len(words) == 0 && strings.TrimSpace(rest) != "")) &&
		!slices.ContainsFunc(words, func(word string) bool { return !thanks[word] && !approval[word] && !filler[word] })

	bare := strings.Join(strings.Fields(politeness.ReplaceAllString(strings.TrimLeft(rest, " ,:"), "")), "-")
	verb := Verb(strings.TrimPrefix(strings.ToLower(bare), "please-"))
	if e := verb.entry(); s.Addressed && !others && plain && e.Verb != "" && !strings.Contains(e.Arguments, "<") {
		s.Command = &Command{Verb: verb}
	}
	return s
}

// IsQuestion reports whether a comment only asks for information.
func IsQuestion(comment string) bool {
	said := strings.TrimSpace(mention.ReplaceAllString(Prose(comment), " "))
	if !strings.HasSuffix(said, "?") || suggesting.MatchString(said) || strings.Contains(comment, "```suggestion") {
		return false
	}
	return !slices.ContainsFunc(sentenceEnd.Split(said, -1), func(sentence string) bool {
		return strings.TrimSpace(sentence) != "" && !asking.MatchString(sentence)
	})
}

// AsksToWait reports whether a comment may mean that a pull request is not to be merged.
func AsksToWait(comment string) bool {
	return waiting.MatchString(mention.ReplaceAllString(Prose(comment), " "))
}

// Besides is a comment without its lines that are commands.
func Besides(comment string) string {
	var rest strings.Builder
	for line := range strings.Lines(comment) {
		if word, _ := cutWord(line); !strings.EqualFold(word, prefix) {
			rest.WriteString(line)
		}
	}
	return strings.TrimSpace(rest.String())
}
