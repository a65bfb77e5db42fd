package githubsim

import (
	"slices"
	"time"
)

// The statuses of check runs and workflow runs.
const (
	statusQueued     = "queued"
	statusInProgress = "in_progress"
	statusCompleted  = "completed"
)

// Their conclusions, and the states of commit statuses.
const (
	success        = "success"
	failure        = "failure"
	pending        = "pending"
	skipped        = "skipped"
	actionRequired = "action_required"
)

// CheckRun is a snapshot of a check run.
type CheckRun struct {
	ID          int64
	Name        string
	HeadSHA     string
	ExternalID  string
	DetailsURL  string
	Status      string
	Conclusion  string
	Title       string
	Summary     string
	Text        string
	Annotations []Annotation
	Actions     []CheckAction
}

// Annotation is a note that a check run puts on lines of a file.
type Annotation struct {
	Path      string `json:"path"`
	StartLine int    `json:"start_line"`
	EndLine   int    `json:"end_line"`
	Level     string `json:"annotation_level"`
	Title     string `json:"title"`
	Message   string `json:"message"`
}

type checkRun struct {
	CheckRun
	repo      *Repo
	app       app
	suite     int64
	started   time.Time
	completed *time.Time
}

// CheckRuns returns the App's own check runs of all commits, oldest first.
func (r *Repo) CheckRuns() []CheckRun {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return each(filter(r.checkRuns, (*checkRun).isOwn), func(c *checkRun) CheckRun {
		snapshot := c.CheckRun
		snapshot.Annotations, snapshot.Actions = slices.Clone(c.Annotations), slices.Clone(c.Actions)
		return snapshot
	})
}

func (c *checkRun) isOwn() bool { return c.app == c.repo.server.app() }

func (r *Repo) checkRun(id int64) (*checkRun, error) {
	return find(r.checkRuns, func(c *checkRun) bool { return c.ID == id })
}

func (r *Repo) checkRunsOf(sha string) []*checkRun {
	return filter(r.checkRuns, func(c *checkRun) bool { return c.HeadSHA == sha })
}

// latestCheckRuns keeps one of each name in each suite, since two apps or two
// workflows may use the same name.
func (r *Repo) latestCheckRuns(sha string) []*checkRun {
	return latest(r.checkRunsOf(sha), func(a, b *checkRun) bool { return a.suite == b.suite && a.Name == b.Name })
}

func (r *Repo) addCheckRun(a app, suite int64, initial CheckRun) *checkRun {
	c := &checkRun{CheckRun: initial, repo: r, app: a, suite: suite, started: r.server.now()}
	r.checkRuns = append(r.checkRuns, c)
	c.announce("created")
	c.settle()
	return c
}

// settle follows a change of status, announcing a run that has just completed.
func (c *checkRun) settle() {
	switch {
	case c.Status != statusCompleted:
		c.Conclusion, c.completed = "", nil
	case c.completed == nil:
		c.completed = new(c.repo.server.now())
		c.announce("completed")
	}
}

type checkRunEvent struct {
	envelope
	CheckRun checkRunJSON `json:"check_run"`
}

func (c *checkRun) announce(action string) {
	c.repo.server.emit("check_run", checkRunEvent{c.repo.envelope(c.app.bot(), action), c.json()})
}
