package githubsim

import (
	"cmp"
	"slices"
)

// An app is a GitHub App that reports checks.
type app struct {
	id   int64
	slug string
}

var (
	actionsApp = app{15368, "github-actions"}
	serviceApp = app{7001, "ci-service"} // stands for all other CI
)

func (s *Server) app() app { return app{s.AppID, s.Slug} }

func (a app) bot() string { return a.slug + botSuffix }

// ReportCheck reports a check run as another app. It continues that app's
// unfinished run of the same name, if there is one. A Conclusion completes it.
func (r *Repo) ReportCheck(sha string, report CheckRun) error {
	_, err := r.server.tryAsPerson(func() error {
		if !r.holds("commit", sha) {
			return noCommitFor(sha)
		}
		report.HeadSHA, report.Annotations = sha, slices.Clone(report.Annotations)
		report.Status = cmp.Or(report.Status, statusQueued)
		if report.Conclusion != "" {
			report.Status = statusCompleted
		}
		for _, run := range r.checkRunsOf(sha) {
			if run.app == serviceApp && run.Name == report.Name && run.Status != statusCompleted {
				report.ID = run.ID
				run.CheckRun = report
				run.settle()
				return nil
			}
		}
		report.ID = r.server.nextID()
		r.addCheckRun(serviceApp, r.suiteOf(serviceApp, sha), report)
		return nil
	})
	return err
}

// suiteOf returns the one check suite that an app has for a commit.
func (r *Repo) suiteOf(a app, sha string) int64 {
	for _, run := range r.checkRunsOf(sha) {
		if run.app == a {
			return run.suite
		}
	}
	return r.server.nextID()
}
