package stories

import (
	"os/exec"
	"slices"
	"strings"

	"colony.example/colony/internal/dev/sim/githubsim"
)

const statusMarker = "<!-- colony:status -->"

// thread is an issue, with a note of which of Colony's comments the story has read.
type thread struct {
	*githubsim.Issue
	w    *world
	read int
}

func (w *world) openIssue() *thread {
	return w.watch(w.repo.OpenIssue(maintainer, "Greet by name", "`greet.sh` should use the name that it is given."))
}

func (w *world) watch(issue *githubsim.Issue) *thread {
	t := &thread{Issue: issue, w: w}
	w.threads = append(w.threads, t)
	return t
}

// labelledIssue opens the usual issue and labels it, without waiting.
func (w *world) labelledIssue() *thread {
	issue := w.openIssue()
	issue.Label(maintainer, "colony")
	return issue
}

// build labels the usual issue and lets Colony do what it will.
func (w *world) build() *thread {
	w.Helper()
	issue := w.labelledIssue()
	w.settle()
	return issue
}

// say comments as the maintainer and lets Colony do what it will.
func (t *thread) say(body string) {
	t.w.Helper()
	t.Comment(maintainer, body)
	t.w.settle()
}

func (t *thread) byColony(status bool) []githubsim.Comment {
	return slices.DeleteFunc(t.Comments(), func(c githubsim.Comment) bool {
		return c.Author != t.w.hub.Bot() || strings.HasPrefix(c.Body, statusMarker) != status
	})
}

func (t *thread) status() string {
	if comments := t.byColony(true); len(comments) > 0 {
		return comments[0].Body
	}
	return ""
}

func (t *thread) awaitStatus(text string) {
	t.w.Helper()
	t.w.await("the status to say "+text, func() bool { return strings.Contains(t.status(), text) })
}

func (t *thread) expectStatus(texts ...string) {
	t.w.Helper()
	t.w.expectText("the status comment", t.status(), texts...)
}

// expectComment reads Colony's next new comment.
func (t *thread) expectComment(texts ...string) string {
	t.w.Helper()
	comments := t.byColony(false)
	if len(comments) <= t.read {
		t.w.Fatalf("no new comment saying %q; the status is:\n%s", texts, t.status())
	}
	t.read++
	t.w.expectText("the comment", comments[t.read-1].Body, texts...)
	return comments[t.read-1].Body
}

// expectComments reads one for each text.
func (t *thread) expectComments(texts ...string) {
	t.w.Helper()
	for _, text := range texts {
		t.expectComment(text)
	}
}

func (t *thread) expectLabels(want ...string) {
	t.w.Helper()
	if got := t.Labels(); !slices.Equal(got, want) {
		t.w.Errorf("the labels are %q, want %q", got, want)
	}
}

// expectReaction looks at the latest comment that is not Colony's.
func (t *thread) expectReaction(want ...string) {
	t.w.Helper()
	theirs := slices.DeleteFunc(t.Comments(), func(c githubsim.Comment) bool { return c.Author == t.w.hub.Bot() })
	if got := theirs[len(theirs)-1].Reactions; !slices.Equal(got, want) {
		t.w.Errorf("the reactions are %q, want %q", got, want)
	}
}

// expectPull reads Colony's next new pull request, which must have one review and one check run.
func (w *world) expectPull(texts ...string) githubsim.PullRequest {
	w.Helper()
	pulls := w.repo.PullRequests()
	if len(pulls) <= w.pullsSeen {
		w.Fatalf("no new pull request; the status is:\n%s", w.threads[len(w.threads)-1].status())
	}
	pull := pulls[w.pullsSeen]
	w.pullsSeen++
	w.expectText("the pull request", pull.Body, texts...)
	if len(pull.Reviews) != 1 {
		w.Fatalf("the pull request has %d reviews, want 1", len(pull.Reviews))
	}
	w.checkOn(pull)
	return pull
}

func (w *world) checkOn(pull githubsim.PullRequest) githubsim.CheckRun {
	w.Helper()
	checks := slices.DeleteFunc(w.repo.CheckRuns(), func(c githubsim.CheckRun) bool {
		return c.HeadSHA != pull.HeadSHA || c.Name != "Colony"
	})
	if len(checks) != 1 {
		w.Fatalf("the head has %d check runs named Colony, want 1", len(checks))
	}
	return checks[0]
}

// expectNewCalls is expectCalls for the calls since it was last used.
func (w *world) expectNewCalls(want ...job) {
	w.Helper()
	var earlier []job
	for _, c := range w.callsOf()[:w.callsSeen] {
		earlier = append(earlier, c.job)
	}
	w.expectCalls(append(earlier, want...)...)
	w.callsSeen = len(w.callsOf())
}

// expectCalls compares the jobs of all agent calls so far, in order.
func (w *world) expectCalls(want ...job) {
	w.Helper()
	var got []job
	for _, c := range w.callsOf() {
		got = append(got, c.job)
	}
	if !slices.Equal(got, want) {
		w.Errorf("the agent calls were %v, want %v", got, want)
	}
}

func (w *world) awaitCall(j job, count int) {
	w.Helper()
	w.await("a call to "+string(j), func() bool { return len(w.callsOf(j)) >= count })
}

func (w *world) expectText(what, text string, wanted ...string) {
	w.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			w.Errorf("%s lacks %q:\n%s", what, want, text)
		}
	}
}

func (w *world) expectNoText(what, text string, unwanted ...string) {
	w.Helper()
	for _, bad := range unwanted {
		if strings.Contains(text, bad) {
			w.Errorf("%s has %q:\n%s", what, bad, text)
		}
	}
}

// git reads the repository on GitHub.
func (w *world) git(args ...string) string {
	w.Helper()
	out, err := exec.Command("git", append([]string{"--git-dir", w.repo.GitDir}, args...)...).CombinedOutput()
	if err != nil {
		w.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) expectCommits(pull githubsim.PullRequest, subjects ...string) {
	w.Helper()
	got := strings.Split(w.git("log", "--reverse", "--format=%s", "refs/heads/"+pull.Base+".."+pull.HeadSHA), "\n")
	if !slices.Equal(got, subjects) {
		w.Errorf("the commits are %q, want %q", got, subjects)
	}
}

// expectNothingElse ends every story.
func (w *world) expectNothingElse() {
	for _, t := range w.threads {
		for _, unread := range t.byColony(false)[t.read:] {
			w.Errorf("an unexpected comment on #%d:\n%s", t.Number, unread.Body)
		}
		if n := len(t.byColony(true)); n > 1 {
			w.Errorf("#%d has %d status comments", t.Number, n)
		}
	}
	pulls := w.repo.PullRequests()
	for _, unread := range pulls[w.pullsSeen:] {
		w.Errorf("an unexpected pull request: %s", unread.Title)
	}
	for _, push := range w.repo.Pushes() {
		offered := slices.ContainsFunc(pulls, func(p githubsim.PullRequest) bool {
			return "refs/heads/"+p.Head == push.Ref || p.MergeCommit == push.After
		})
		if push.Pusher == w.hub.Bot() && (push.Forced || (!offered && !w.strayPushes)) {
			w.Errorf("an unexpected push: %+v", push)
		}
	}
	for _, request := range w.hub.Requests() {
		if request.Unknown() {
			w.Errorf("a request that the simulator does not know: %s %s", request.Method, request.Path)
		}
	}
}
