package stories

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"colony.example/colony/internal/dev/sim/githubsim"
)

// A request is something that a person asks of Colony.
// It returns the number of runs that it took, once it has been answered in full.
type request func(w *world, repo *githubsim.Repo, name string) (runs int, err error)

var requestKinds = []request{askForBuild, askForCIFix, askForBuild, askForEpic}

var epicName = regexp.MustCompile(`Write the handbook (\w+)`)

// actOnAnyRequest gives the model answers that depend only on the prompt, since a crash can repeat any call.
func (w *world) actOnAnyRequest() {
	w.writeFiles()
	w.on(fix, edits("echo fixed >fixed.md"))
	w.on(audit, says(answer{Status: "done", Summary: "Every subject is there."}))
	w.script(split, func(c call) part {
		name := submatch(epicName, c.prompt)
		return says(answer{
			Status: "done", Summary: "One for each file.", Issues: []subIssue{piece(name + "a"), piece(name+"b", 1)},
		})
	})
}

func askForBuild(w *world, repo *githubsim.Repo, name string) (int, error) {
	issue := repo.OpenIssue(maintainer, "Write "+name, makeFile(name))
	issue.Label(maintainer, "colony")
	return 1, w.mergeWhenOpened(repo, issue)
}

func askForCIFix(w *world, repo *githubsim.Repo, name string) (int, error) {
	pull := must(repo.OpenPullRequest(maintainer,
		githubsim.PullOptions{Title: "Add " + name, Head: name, Files: githubsim.Files{name + ".md": name}}))
	err := repo.ReportCheck(pull.HeadSHA,
		githubsim.CheckRun{Name: "lint", Status: "completed", Conclusion: "failure", Summary: "fixed.md is missing"})
	if err != nil {
		return 0, err
	}
	conversation := must(repo.Issue(pull.Number))
	conversation.Comment(maintainer, "/colony fix-ci")
	if err := w.untilStatus(repo, conversation, "Colony pushed"); err != nil {
		return 0, err
	}
	if added := w.git("--git-dir", repo.GitDir, "rev-list", "--count", pull.HeadSHA+".."+name); added != "1" {
		return 0, fmt.Errorf("%s#%d got %s commits", repo.Name, pull.Number, added)
	}
	_, err = repo.ClosePullRequest(maintainer, pull.Number)
	return 1, err
}

func askForEpic(w *world, repo *githubsim.Repo, name string) (int, error) {
	epic := repo.OpenIssue(maintainer, "Write the handbook "+name, "It has a file for each subject.")
	epic.Comment(maintainer, "/colony split")
	err := w.untilStatus(repo, epic, "0 of 2 sub-issues merged")
	for _, number := range epic.SubIssues() {
		if err == nil {
			err = w.mergeWhenOpened(repo, must(repo.Issue(number)))
		}
	}
	if err != nil {
		return 0, err
	}
	return 3, w.until(repo, epic, "the audit", func(t *thread) bool { return !t.IsOpen() && len(t.byColony(false)) > 0 })
}

var openedPull = regexp.MustCompile(`Colony opened \D*(\d+)`)

func (w *world) mergeWhenOpened(repo *githubsim.Repo, issue *githubsim.Issue) error {
	if err := w.untilStatus(repo, issue, "Colony opened"); err != nil {
		return err
	}
	number := must(strconv.Atoi(submatch(openedPull, (&thread{Issue: issue, w: w}).status())))
	_, err := repo.MergePullRequest(maintainer, number)
	return err
}

func (w *world) untilStatus(repo *githubsim.Repo, issue *githubsim.Issue, text string) error {
	return w.until(repo, issue, strconv.Quote(text), func(t *thread) bool { return strings.Contains(t.status(), text) })
}

// until is await for a goroutine of the story's own. It gives up at once on a run that has stopped.
func (w *world) until(repo *githubsim.Repo, issue *githubsim.Issue, what string, happened func(*thread) bool) error {
	t := &thread{Issue: issue, w: w}
	doubled := func() bool { return len(t.byColony(true)) > 1 }
	eventually(3*patience, func() bool {
		return happened(t) || doubled() || slices.Contains(t.Labels(), "colony/needs-human") || w.Failed()
	})
	switch {
	case doubled():
		return fmt.Errorf("%s#%d has two status comments", repo.Name, t.Number)
	case !happened(t):
		return fmt.Errorf("%s#%d never got to %s; its status is:\n%s", repo.Name, t.Number, what, t.status())
	}
	return nil
}
