package command

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/text/collect"
	"colony.example/colony/internal/text/suggest"
)

const (
	prefix      = "/colony"
	maxCommands = 5
	punctuation = ".,:;!?"
)

var (
	// Phones turn "--" into a dash.
	flag       = regexp.MustCompile(`^(--?|[–—])\pL`)
	politeness = regexp.MustCompile(`(?i)([ ,.!]|please|pls|thanks|thank you)+$`)
	notPlain   = regexp.MustCompile(`[^\pL\pN .,$=_–—-]`)
)

// Parse returns a comment's first five commands, and a problem if there are more. A command is a line that
// starts with /colony, outside code, quotes and HTML comments.
func Parse(comment string) []Command {
	comment = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\x00", "\ufffd").Replace(comment)
	starts := append(commandStarts(comment), len(comment))
	var commands []Command
	for i := range min(len(starts)-1, maxCommands) {
		commands = append(commands, parse(comment[starts[i]:starts[i+1]]))
	}
	if len(starts)-1 > maxCommands {
		commands = append(commands,
			problem("", "Colony reads only the first five commands of a comment. Put the rest in another."))
	}
	return commands
}

// parse reads one command, from its "/colony" up to the next command.
func parse(text string) Command {
	_, words := cutWord(text)
	word, rest := cutWord(words)
	if strings.EqualFold(word, "please") {
		word, rest = cutWord(rest)
	}
	line, _, _ := strings.Cut(rest, "\n")
	arguments := strings.FieldsFunc(line, isSpace)

	switch verb := Verb(strings.ToLower(word)); {
	case verb == "":
		return Command{Verb: Help}
	case verb.entry().Verb == "" && slices.ContainsFunc(strings.Fields(politeness.ReplaceAllString(rest, "")), isWord) &&
		!slices.ContainsFunc(arguments, flag.MatchString), IsQuestion(words) && verb.entry().Verb == "":
		return withText(Say, words, "")
	case verb.entry().Verb == "":
		return problem("", "%s is not a command. The nearest is `/colony %s`, and `/colony help` lists them all.",
			quote(word), suggest.Nearest(word, collect.Texts(Usage(), func(e Entry) string { return string(e.Verb) })))
	case verb == Answer:
		return withText(verb, rest, "your answer")
	case verb == Ask:
		return withText(verb, rest, "a question")
	case verb == Waive:
		return withText(verb, rest, "a reason")
	case verb == Revise:
		return withText(verb, rest, "what to change")
	case verb == Forget:
		return forget(strings.Join(arguments, " "))
	case verb == Budget:
		return budget(strings.Join(arguments, " "))
	default:
		return withOptions(verb, arguments)
	}
}

func withOptions(verb Verb, arguments []string) Command {
	c, e := Command{Verb: verb}, verb.entry()
	for i, argument := range arguments {
		name, value, joined := strings.Cut(argument, "=")
		switch option := strings.ToLower(strings.Trim(argument, "-–—"+punctuation)); {
		case !flag.MatchString(argument):
		case e.takes("base") && strings.EqualFold(strings.TrimLeft(name, "-–—"), "base"):
			if !joined && i+1 < len(arguments) {
				value = arguments[i+1]
			}
			// A branch's name cannot end in a full stop, and seldom ends in other punctuation.
			c.Base = strings.Trim(strings.TrimRight(value, punctuation), "`\"'")
			if c.Base == "" || len(c.Base) > 255 || flag.MatchString(c.Base) {
				return problem(verb, "`/colony %s --base` needs the name of a branch after it.", verb)
			}
		case e.takes("fix") && option == "fix":
			c.Fix = true
		case e.takes("decide") && option == "decide":
			c.Decide = true
		default:
			return problem(verb, "`/colony %s` has no option %s.", verb, quote(argument))
		}
	}
	return c
}

func forget(arguments string) Command {
	number, err := strconv.ParseInt(strings.TrimPrefix(politeness.ReplaceAllString(arguments, ""), "#"), 10, 64)
	if err != nil || number <= 0 {
		return problem(Forget, "`/colony forget` needs one lesson's number, as `/colony lessons` lists them.")
	}
	return Command{Verb: Forget, Lesson: number}
}

func withText(verb Verb, text, what string) Command {
	// Text that begins on a later line keeps its indentation, which may make it code.
	text = strings.TrimLeft(strings.TrimLeftFunc(text, isBlank), "\n")
	if text = strings.TrimRightFunc(text, isSpace); text == "" {
		return problem(verb, "`/colony %s` needs %s after it, on the same line or below.", verb, what)
	}
	return Command{Verb: verb, Text: text}
}

// budget allows only politeness after the amount: "20 EUR", "1 500" and "5 more" are not guessed at.
func budget(arguments string) Command {
	amount, err := money.Parse(politeness.ReplaceAllString(arguments, ""))
	if err != nil || amount == 0 {
		return problem(Budget, "`/colony budget` needs the new cap in US dollars, above zero, "+
			"such as `/colony budget 25` or `/colony budget 7.50`.")
	}
	return Command{Verb: Budget, Amount: amount}
}

func problem(verb Verb, format string, args ...any) Command {
	return Command{Verb: verb, Problem: fmt.Sprintf(format, args...)}
}

// cutWord takes the next word of the current line, less any punctuation that ends it.
func cutWord(text string) (word, rest string) {
	text = strings.TrimLeftFunc(text, isBlank)
	end := strings.IndexFunc(text, isSpace)
	if end < 0 {
		end = len(text)
	}
	return strings.TrimRight(text[:end], punctuation), text[end:]
}

// isSpace includes the invisible characters that come along with pasted text.
func isSpace(r rune) bool { return unicode.IsSpace(r) || r == '\u200b' || r == '\ufeff' }

func isWord(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func isBlank(r rune) bool { return r != '\n' && isSpace(r) }

// quote shows a person's word as a code span that it cannot break out of.
func quote(word string) string {
	return fmt.Sprintf("`%.30s`", notPlain.ReplaceAllString(word, "?"))
}
