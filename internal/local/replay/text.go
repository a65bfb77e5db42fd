package replay

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"colony.example/colony/internal/github"
	"colony.example/colony/internal/local"
	"colony.example/colony/internal/run/backtest"
	"colony.example/colony/internal/text/markup"
)

// vague titles say where a change came from or what it was for, and not what it does.
var vague = regexp.MustCompile(`(?i)\A.*\b(backport|cherry.pick|fix\w*:? (the |failing )?(tests?|ci|build|lint)\b)`)

// saysEnough takes four words, as in "Fix the off-by-one error", to describe a task, and far more under a vague title.
func saysEnough(text string) bool {
	count := len(strings.Fields(text))
	return count >= 25 || count >= 4 && !vague.MatchString(text)
}

var (
	pullNumber = regexp.MustCompile(`\AMerge pull request #(\d+)|\A.*\(#(\d+)\)\s*(?:\n|\z)`)
	closes     = regexp.MustCompile(`(?i)\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):?\s+#(\d+)`)
	// upkeep is the subject of a later commit that tends the branch's own work, which the agent does not have.
	upkeep    = regexp.MustCompile(`(?i)\A.*(\b|_)(tests?|lint\w*|staticcheck|\w*fmt|typos?|ci|review)\b`)
	mergeLine = regexp.MustCompile(`(?m)^Merge (pull request|branch|remote-tracking branch|tag|commit) .*\n*`)
)

// word gives a task its title and text: the linked issue's, or else the pull request's, or else the commit's.
func (b *Backtest) word(ctx context.Context, t *backtest.Task, change local.Merged, s solution) (err error) {
	text := change.Message
	if t.Source = "commit"; change.IsMerge {
		all, err := b.BranchMessages(ctx, change)
		messages := strings.Join(append(all[:1], slices.DeleteFunc(all[1:], upkeep.MatchString)...), "\n")
		if text = mergeLine.ReplaceAllString(text, ""); err != nil {
			return err
		}
		if text = strings.TrimSpace(text); strings.HasPrefix(messages, text) {
			text = ""
		}
		text += "\n\n" + messages
	}
	mentions := text
	if pull, found := b.lookUp(ctx, pullNumber, change.Message); found && pull.IsPull() {
		if mentions = pull.Body + "\n" + text; strings.TrimSpace(markup.Visible(pull.Body)) != "" {
			text, t.Source = pull.Title+"\n\n"+pull.Body, fmt.Sprint("pull request #", pull.Number)
		}
	}
	if issue, found := b.lookUp(ctx, closes, mentions); found && !issue.IsPull() {
		text, t.Source = issue.Title+"\n\n"+issue.Body, fmt.Sprint("issue #", issue.Number)
	}
	text = s.hideFrom(markup.Visible(strings.ReplaceAll(text, "\r\n", "\n")))
	if !saysEnough(text) {
		return drop{why: "its text says too little"}
	}
	title, body, _ := strings.Cut(text, "\n")
	t.Title, t.Text = markup.Cut(strings.Trim(title, ":,. "), 200), markup.Cut(strings.TrimSpace(body), 32<<10)
	return nil
}

// lookUp reads the issue or pull request whose number a pattern finds. Without it, there is still the commit's message.
func (b *Backtest) lookUp(ctx context.Context, pattern *regexp.Regexp, text string) (github.Issue, bool) {
	match := pattern.FindStringSubmatch(text)
	if match == nil || b.Origin == nil {
		return github.Issue{}, false
	}
	number, _ := strconv.Atoi(strings.Join(match[1:], ""))
	issue, err := b.Origin.Issue(ctx, b.Origin.Repo, number)
	return issue, err == nil && issue.Number == number
}

var (
	codeBlock = regexp.MustCompile("(?ms)^[ \t]*(?:```|~~~)(\\w*).*?(?:^[ \t]*(?:```|~~~)[ \t]*$|\\z)")
	// pointers lead to the change itself, or say who made it.
	pointers = regexp.MustCompile(`(?im)^([\w-]+-by|PR-URL|Change-Id|Refs?|See):.*$|^\(cherry picked.*$|^-{5,}$|` +
		`\b(close[sd]?|fix(e[sd])?|resolve[sd]?):? +((\S+/\S+)?#\d+|https?://\S+)\.?| *\(#\d+\)|` +
		`https?://\S+/(pull|commits?|compare|merge_requests)/\S+|\b[0-9a-f]{40}\b`)
	blankLines = regexp.MustCompile(`\n\s*\n`)
)

// hideFrom takes out of a text the patches, the lines of the solution, and the ways to it.
// A sample that shows the fault stays.
func (s solution) hideFrom(text string) string {
	text = codeBlock.ReplaceAllStringFunc(text, func(block string) string {
		language := codeBlock.FindStringSubmatch(block)[1]
		if language == "diff" || language == "patch" || strings.Contains(block, "\n@@ ") || s.isIn(block) {
			return ""
		}
		return block
	})
	lines := slices.DeleteFunc(strings.Split(pointers.ReplaceAllString(text, ""), "\n"), s.isIn)
	// A squashed merge repeats its title for each commit.
	var seen []string
	paragraphs := slices.DeleteFunc(blankLines.Split(strings.Join(lines, "\n"), -1), func(paragraph string) bool {
		words := strings.Trim(paragraph, "*- \n")
		defer func() { seen = append(seen, words) }()
		return words == "" || slices.Contains(seen, words)
	})
	return strings.TrimSpace(strings.Join(paragraphs, "\n\n"))
}
