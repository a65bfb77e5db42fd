package githubsim

import "slices"

// A checkState is where a check stands, in the words of GitHub's refusals.
type checkState string

const (
	checkExpected checkState = "expected"
	checkRunning  checkState = "in progress"
	checkFailing  checkState = "failing"
	checkPassing  checkState = "passing"
)

// A result is a check run or a commit status, which rules do not tell apart.
type result struct {
	name  string
	state checkState
}

func (r result) unsuccessful() bool { return r.state != checkPassing }

func (r *Repo) results(sha string) []result {
	return slices.Concat(each(r.latestCheckRuns(sha), (*checkRun).result), each(r.latestStatuses(sha), (*status).result))
}

// checkState is passing only if every result of that name is.
func (r *Repo) checkState(sha, name string) checkState {
	state := checkExpected
	for _, result := range r.results(sha) {
		if result.name == name {
			if state = result.state; result.unsuccessful() {
				break
			}
		}
	}
	return state
}

func (c *checkRun) result() result {
	switch c.Conclusion {
	case "":
		return result{c.Name, checkRunning}
	case success, "neutral", skipped:
		return result{c.Name, checkPassing}
	}
	return result{c.Name, checkFailing}
}

func (s *status) result() result {
	switch s.state {
	case pending:
		return result{s.context, checkRunning}
	case success:
		return result{s.context, checkPassing}
	}
	return result{s.context, checkFailing}
}
