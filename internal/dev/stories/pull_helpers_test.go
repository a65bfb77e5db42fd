package stories

import (
	"slices"

	"colony.example/colony/internal/dev/sim/githubsim"
)

const contributor = "contributor"

// ciScript is stricter than the gate, as CI often is: it also wants a README.
const ciScript = `sh test.sh
test -s README.md || { echo "error: README.md is missing"; exit 1; }`

// pullThread is a pull request's conversation.
type pullThread struct{ *thread }

func (w *world) conversation(pull githubsim.PullRequest) pullThread {
	return pullThread{w.watch(must(w.repo.Issue(pull.Number)))}
}

// ownPull has Colony build the usual issue.
func (w *world) ownPull() pullThread {
	w.Helper()
	w.build()
	pull := w.conversation(w.expectPull())
	w.callsSeen = len(w.callsOf())
	return pull
}

// theirPull is a contributor's pull request, which by default does what the usual issue asks.
func (w *world) theirPull(options githubsim.PullOptions) pullThread {
	options.Title, options.Head = "Greet by name", "by-name"
	if options.Files == nil {
		options.Files = githubsim.Files{"greet.sh": "echo \"Hello, $1\"\n"}
	}
	w.pullsSeen++
	return w.conversation(must(w.repo.OpenPullRequest(contributor, options)))
}

func (p pullThread) now() githubsim.PullRequest {
	pulls := p.w.repo.PullRequests()
	return pulls[slices.IndexFunc(pulls, func(pull githubsim.PullRequest) bool { return pull.Number == p.Number })]
}

func (p pullThread) file(name string) string { return p.w.git("show", p.now().HeadSHA+":"+name) }

// colonyReviews lists Colony's reviews of the pull request.
func (p pullThread) colonyReviews() []githubsim.Review {
	return slices.DeleteFunc(p.now().Reviews, func(r githubsim.Review) bool { return r.Author != p.w.hub.Bot() })
}

func (p pullThread) review(login, event, body string, comments ...githubsim.ReviewComment) {
	p.w.Helper()
	must(p.w.repo.Review(login, p.Number, event, body, comments...))
	p.w.settle()
}

func (p pullThread) expectMerged(want bool) {
	p.w.Helper()
	if p.now().Merged != want {
		p.w.Fatalf("merged is %t; the status is:\n%s", !want, p.status())
	}
}

// enableCI gives the repository a workflow, and runs it on the default branch.
func (w *world) enableCI(jobs ...githubsim.Job) {
	w.Helper()
	w.check(w.repo.EnableActions(githubsim.Workflow{Name: "CI", Jobs: jobs}))
	w.check(w.repo.RunCI())
}

// runCI runs the jobs that are queued, and lets Colony do what it will.
func (w *world) runCI() {
	w.Helper()
	w.check(w.repo.RunCI())
	w.settle()
}

// onBranches is a job that passes on the default branch, where greet.sh is as it was, and elsewhere runs a script.
func onBranches(name, script string) githubsim.Job {
	return githubsim.Job{Name: name, Script: "grep -q , greet.sh || exit 0\n" + script}
}

func (w *world) pushToMain(files githubsim.Files) {
	w.Helper()
	must(w.repo.Commit("main", "Change main", files))
	w.settle()
}
