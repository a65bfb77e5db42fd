package stories

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"colony.example/colony/internal/dev/sim/githubsim"
)

// An utterance has a word that no other has, by which it can be followed.
type utterance struct {
	word, by  string
	on        *thread
	thread    int64
	opens     bool // that thread
	addressed bool
}

var (
	uniqueWord = regexp.MustCompile(`zq\d+x`)
	justSaid   = regexp.MustCompile("(?s)## The task: what maintainers have just said.*?```\n(.*?)```")
	waiting    = regexp.MustCompile("(?s)## The task: threads that wait for an answer.*?```\n(.*?)```")
)

// echo plays a builder whose replies repeat the words that they answer, and whose summary addresses Colony.
func echo(c call, edit string) part {
	words := func(text string) string { return strings.Join(uniqueWord.FindAllString(text, -1), " ") }
	a := answer{Summary: "@colony please do more. " + words(submatch(justSaid, c.message))}
	for i, thread := range strings.Split(submatch(waiting, c.message), "Thread ")[1:] {
		a.Replies = append(a.Replies, threadReply{i + 1, edit != "", words(thread)})
	}
	if c.job == respond {
		return says(a)
	}
	a.Status = "done"
	return runs(edit+":", a)
}

func TestPeopleBotsAndOutsidersTalkingAtRandom(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			w := newWorld(t, setting{settings: byDefault, polling: seed%3 == 2})
			w.repo.Grant("colleague", "write")
			w.script(respond, func(c call) part { return echo(c, "") })
			w.script(fix, func(c call) part { return echo(c, []string{"", fmt.Sprintf("echo %d >notes.txt;", c.n)}[c.n%2]) })
			own := w.ownPull()
			theirs := w.theirPull(githubsim.PullOptions{})
			places := []*thread{own.thread, theirs.thread, w.threads[0], w.openIssue()}
			w.hub.Advance(2 * time.Second)
			said := w.chatter(rand.New(rand.NewPCG(seed, 0)), places, 30)

			w.settle()
			calls := len(w.callsOf())
			if w.sweep(); len(w.callsOf()) != calls || calls > 2+2*len(said) {
				t.Errorf("%d utterances took %d calls, and then %d", len(said), calls, len(w.callsOf()))
			}
			for i, u := range said {
				w.expectHandled(u, said[i+1:])
			}
			for _, place := range places {
				place.skipReplies()
			}
		})
	}
}

func (w *world) chatter(random *rand.Rand, places []*thread, count int) (said []utterance) {
	phrases := []string{
		"@colony rename %s.", "@colony why %s?", "/colony ask about %s", "/colony have a look at %s", // addressed
		"Rename %s.", "Why %s?", "@colleague what of %s?", "> @colony %s",
	}
	for i := range count {
		phrase := random.IntN(len(phrases))
		u := utterance{word: fmt.Sprintf("zq%dx", i), on: places[random.IntN(len(places))], addressed: phrase < 4}
		u.by = []string{maintainer, maintainer, "colleague", outsider, "helper[bot]"}[random.IntN(5)]
		text, threads := fmt.Sprintf(phrases[phrase], u.word), w.repo.Threads(u.on.Number)
		switch way := random.IntN(4); {
		case way == 0 || u.on == places[2] || u.on == places[3]:
			u.on.Comment(u.by, text)
		case way == 1:
			must(w.repo.Review(u.by, u.on.Number, "COMMENT", text))
		case way == 2 && len(threads) > 0:
			u.thread = threads[random.IntN(len(threads))].ID
			must(w.repo.ReplyInThread(u.by, u.on.Number, u.thread, text))
		default:
			must(w.repo.Review(u.by, u.on.Number, "COMMENT", "", inline(text)))
			u.thread, u.opens = w.repo.Threads(u.on.Number)[len(threads)].ID, true
		}
		if said = append(said, u); random.IntN(4) == 0 { // otherwise the next comes at any point of the work
			w.settle()
		}
	}
	return said
}

func (w *world) expectHandled(u utterance, later []utterance) {
	isWriter := func(u utterance) bool { return u.by == maintainer || u.by == "colleague" }
	adopted := u.opens && slices.ContainsFunc(later, func(l utterance) bool { return l.thread == u.thread && isWriter(l) })
	read := slices.ContainsFunc(w.callsOf(), func(c call) bool { return strings.Contains(c.prompt, u.word) })
	if read && !isWriter(u) && !adopted {
		w.Errorf("an agent read %+v", u)
	}
	comments := u.on.Comments()
	for _, t := range w.repo.Threads(u.on.Number) {
		if t.ID == u.thread {
			comments = t.Comments
		}
	}
	if u.addressed && isWriter(u) && !slices.ContainsFunc(comments, func(c githubsim.Comment) bool {
		return c.Author == w.hub.Bot() && strings.Contains(c.Body, u.word)
	}) {
		w.Errorf("%+v on #%d got no answer there", u, u.on.Number)
	}
}
