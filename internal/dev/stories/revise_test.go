package stories

import (
	"fmt"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"colony.example/colony/internal/dev/sim/githubsim"
)

func TestOneReviewIsOneRunAndLaterRequestsWaitTheirTurn(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.on(implement, edits(goodCode+"; seq 10 >names.txt"))
	pull := w.ownPull()
	var ten []githubsim.ReviewComment
	var replies []threadReply
	for i := range 10 {
		ten = append(ten, githubsim.ReviewComment{Path: "names.txt", Line: i + 1, Body: fmt.Sprint("Remark ", i+1)})
		replies = append(replies, threadReply{i + 1, true, "Done."})
	}
	pull.review(outsider, "REQUEST_CHANGES", "OUTSIDER",
		githubsim.ReviewComment{Path: "greet.sh", Line: 1, Body: "OUTSIDER: add a miner."})
	w.expectNewCalls()

	finish := make(chan struct{})
	w.script(fix, func(c call) part {
		<-finish
		return runs(fmt.Sprintf("echo %d >>names.txt", 10+c.n),
			answer{Status: "done", Title: fmt.Sprint("Revision ", c.n), Summary: "Done.", Replies: replies})
	})
	w.hub.Inject(githubsim.Fault{Path: "/replies$", Times: 1, AfterApplying: true, Status: http.StatusBadGateway})
	must(w.repo.Review(maintainer, pull.Number, "REQUEST_CHANGES", "", ten...))
	w.awaitCall(fix, 1)
	first := w.repo.Threads(pull.Number)[1].ID
	must(w.repo.ReplyInThread(maintainer, pull.Number, first, "/colony revise One more thing."))
	pull.Comment(outsider, "Chatter.")
	pull.Comment(maintainer, "/colony revise And the last.")
	pull.awaitStatus("Waiting its turn: revise, for `maintainer`\n- Waiting its turn: revise")
	close(finish)
	w.settle()

	w.expectCommits(pull.now(), "Greet by name", "Revision 1", "Revision 2", "Revision 3")
	calls := w.callsOf(fix)
	w.expectText("the first prompt", calls[0].prompt, "Remark 1\n", "Remark 10\n")
	w.expectNoText("the first prompt", calls[0].prompt, "OUTSIDER")
	w.expectText("the second prompt", submatch(waiting, calls[1].prompt), "One more thing.", "Remark 1\n")
	w.expectNoText("the second prompt", submatch(waiting, calls[1].prompt), "Remark 2\n")
	w.expectNoText("the third prompt", submatch(waiting, calls[2].prompt), "Remark")
	var lengths []int
	for _, thread := range w.repo.Threads(pull.Number) {
		lengths = append(lengths, len(thread.Comments))
	}
	if want := []int{1, 4, 2, 2, 2, 2, 2, 2, 2, 2, 2}; !slices.Equal(lengths, want) {
		t.Errorf("the threads have %v comments, want %v", lengths, want)
	}
}

func TestAReplyClaimsNoChangeThatWasNotMade(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	pull := w.ownPull()
	w.on(fix, says(answer{Status: "done", Summary: "All fixed.", Replies: []threadReply{{1, true, "Fixed."}}}))
	pull.review(maintainer, "REQUEST_CHANGES", "", githubsim.ReviewComment{Path: "greet.sh", Line: 1, Body: "Use printf."})
	pull.expectComment("Colony made no change")
	w.expectText("the reply", w.repo.Threads(pull.Number)[0].Comments[1].Body, "Nothing was changed for this.")
}

func TestAPushCancelsAStoppedRunAndNotWhatIsQueued(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	w.enableCI(onBranches("test", ciScript))
	pull := w.theirPull(githubsim.PullOptions{})
	w.runCI()
	finish := make(chan struct{})
	w.script(fix, func(call) part {
		<-finish
		return says(answer{Status: "question", Summary: "Which?"})
	})
	pull.Comment(maintainer, "/colony fix-ci\n/colony revise Two.")
	pull.awaitStatus("Waiting its turn")
	close(finish)
	w.settle()
	pull.expectComment("Which?")

	must(w.repo.PushToPull(contributor, pull.Number, "Theirs", githubsim.Files{"notes.txt": "x\n"}))
	w.settle()
	w.expectCalls(diagnose, fix, fix)
	pull.expectComment("Which?")
	pull.say("/colony cancel")
	pull.expectStatus("`/colony retry` continues from here")
}

func TestAPersonsPushDuringARunSurvives(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		theirs  githubsim.Files
		force   bool
		calls   []job
		commits []string
	}{
		"beside the work": {
			githubsim.Files{"notes.txt": "Theirs\n"}, false, []job{fix, decide, decide},
			[]string{"Greet by name", "Theirs", "Add usage"},
		},
		"in the same file": {
			githubsim.Files{"README.md": "Theirs\n"}, false, []job{fix, decide, resolve, decide},
			[]string{"Greet by name", "Theirs", "Add usage"},
		},
		"by force": {
			githubsim.Files{"notes.txt": "Theirs\n"}, true, []job{fix, decide, decide}, []string{"Theirs", "Add usage"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, setting{settings: quick})
			pull := w.theirPull(githubsim.PullOptions{})
			w.on(fix, runs("echo Usage >README.md", answer{Status: "done", Title: "Add usage", Summary: "Done."}))
			w.on(resolve, edits(`printf 'Theirs\nUsage\n' >README.md`))
			w.script(decide, func(call call) part {
				push := w.repo.PushToPull
				if c.force {
					push = w.repo.ForcePushToPull
				}
				if call.n == 1 {
					must(push(contributor, pull.Number, "Theirs", c.theirs))
				}
				return says(goAhead)
			})
			pull.say("/colony revise Add usage.")

			w.expectCalls(c.calls...)
			w.expectCommits(pull.now(), c.commits...)
			for name := range c.theirs {
				w.expectText(name, pull.file(name), "Theirs")
			}
			w.expectText("the README", pull.file("README.md"), "Usage")
			w.expectText("the check run", w.checkOn(pull.now()).Title, "GO for Colony's own commits: test passed")
		})
	}
}

// applyOffer does with an offered patch what its comment says to.
func (w *world) applyOffer(comment, ref string) string {
	w.Helper()
	_, patch, _ := strings.Cut(comment, "```diff\n")
	patch, _, _ = strings.Cut(patch, "\n```")
	dir := w.TempDir()
	w.check(w.repo.Checkout(ref, dir))
	command := "git apply"
	if strings.Contains(comment, "base64 -d") {
		command = "base64 -d | gunzip | git apply"
	}
	apply := exec.Command("sh", "-c", command+" && git status --short")
	apply.Dir, apply.Stdin = dir, strings.NewReader(patch+"\n")
	out, err := apply.CombinedOutput()
	if err != nil {
		w.Fatalf("applying the patch: %v\n%s", err, out)
	}
	return string(out)
}

func TestAForkGetsAPatch(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	pull := w.theirPull(githubsim.PullOptions{Fork: true})
	w.on(fix, edits(`printf 'Fixes #7 for @someone\r\n' >README.md`))
	pull.say("/colony revise Add a README.")
	offer := pull.expectComment("Colony cannot push to a fork.")
	w.expectText("the patched checkout", w.applyOffer(offer, "main"), "README.md")

	w.pushToMain(githubsim.Files{"notes.txt": "x\n"})
	pull.say("/colony sync")
	pull.expectComment("a merge does not fit in a patch")
	w.expectCalls(fix, decide)
}

func TestAWorkflowFileNeedsItsPermission(t *testing.T) {
	t.Parallel()
	for name, granted := range map[string]bool{"missing": false, "granted": true} {
		t.Run(name, func(t *testing.T) {
			s := setting{settings: quick, permissions: permissions()}
			if granted {
				s.permissions["workflows"] = "write"
			}
			w := newWorld(t, s)
			w.on(implement, edits("mkdir -p .github/workflows; echo 'on: push' >.github/workflows/ci.yml"))
			issue := w.build()
			issue.expectComment("a maintainer must allow")
			issue.say("/colony waive We need CI.")
			if granted {
				w.expectPull()
				return
			}
			offer := issue.expectComment("lacks the `workflows` permission", "/colony retry")
			w.expectText("the patched checkout", w.applyOffer(offer, "main"), ".github/workflows/")
		})
	}
}

func TestRulesThatWantSignedCommits(t *testing.T) {
	t.Parallel()
	t.Run("get them", func(t *testing.T) {
		w := newWorld(t, setting{settings: quick})
		w.repo.SetRules("main", githubsim.Rules{Signatures: true, Classic: true})
		w.on(implement,
			edits(goodCode+
				"; chmod +x greet.sh; ln -s greet.sh hello; git mv tests/hello.sh tests/greet.sh; printf '\\0\\377' >logo.bin"))
		w.hub.Inject(githubsim.Fault{
			Method: http.MethodPost, Path: "/git/refs$", Times: 1, AfterApplying: true, Status: http.StatusBadGateway,
		})
		pull := w.ownPull()
		w.pushToMain(githubsim.Files{"notes.txt": "x\n"})
		pull.say("/colony sync")

		commits := strings.Fields(w.git("rev-list", "main.."+pull.now().HeadSHA))
		if len(commits) != 2 || !w.repo.Signed(commits[0]) || !w.repo.Signed(commits[1]) {
			t.Errorf("want two signed commits, and have %v:\n%s", commits, pull.status())
		}
		pull.say("/colony merge")
		pull.expectMerged(true)
	})
	t.Run("or are refused before any spend", func(t *testing.T) {
		w := newWorld(t, setting{repo: githubsim.RepoOptions{NoSigning: true}})
		w.repo.SetRules("main", githubsim.Rules{Signatures: true})
		w.build().expectComment("require signed commits", "does not sign")
		w.expectCalls()
	})
}

func TestSync(t *testing.T) {
	w := newWorld(t, setting{settings: quick})
	pull := w.theirPull(githubsim.PullOptions{
		Files: githubsim.Files{"greet.sh": "echo \"Hello, $1\"\n", "CLAUDE.md": "Theirs.\n"},
	})
	pull.say("/colony sync")
	pull.expectComment("up to date")

	// What people changed on either side is not held against the merge. Markers that the agent leaves are.
	w.pushToMain(githubsim.Files{"greet.sh": "echo \"Hello!\"\n", "AGENTS.md": "Ours.\n"})
	w.expectCalls()
	w.on(resolve, edits("echo 'echo Hello; exit' | cat - greet.sh >x; mv x greet.sh"))
	w.on(fix, edits(`echo 'echo "Hello, $1!"' >greet.sh`))
	pull.say("/colony sync")
	w.expectCalls(resolve, fix, decide)
	w.expectText("the fixer's prompt", w.callsOf(fix)[0].prompt, "greet.sh has a merge conflict's markers")
	w.expectNoText("the history", w.git("log", "--patch", "-m", pull.now().HeadSHA), "<<<<<<<")
	parents := w.git("log", "-1", "--format=%P", pull.now().HeadSHA)
	if !strings.HasSuffix(parents, " "+w.git("rev-parse", "main")) {
		t.Errorf("the head's parents are %s", parents)
	}
}
