package stories

import (
	"cmp"
	"regexp"
	"slices"
	"sync"

	"colony.example/colony/internal/dev/sim/modelsim"
)

// job is the first word of what a prompt calls the agent's job.
type job string

const (
	question  job = "question"
	plan      job = "plan"
	implement job = "implement"
	fix       job = "fix"
	review    job = "review"
	decide    job = "decide"
	research  job = "research"
	checkPlan job = "check"
	diagnose  job = "diagnose"
	resolve   job = "resolve"
	learn     job = "note"
	draftSpec job = "draft"
	guide     job = "propose"
	split     job = "split"
	audit     job = "audit"
	choose    job = "choose"
	respond   job = "answer"
	onboard   job = "make"
)

// call is one agent process, as the model sees it.
type call struct {
	job     job
	persona string
	n       int    // the first of this job and persona is 1
	prompt  string // all that it has been told, in this call and before
	message string // in this call
	resumed bool
	effort  string
	model   string
	results []string // of its shell commands so far
}

// part is what the model does in one call, a step for each turn.
type part []modelsim.Step

// answer has the fields of every schema, by the names that docs/reference/agents.md gives them.
type answer struct {
	Status    string    `json:"status,omitempty"`
	Verdict   string    `json:"verdict,omitempty"`
	Title     string    `json:"title,omitempty"`
	Summary   string    `json:"summary"`
	PRD       string    `json:"prd,omitempty"`
	Notes     string    `json:"notes,omitempty"`
	Tasks     []task    `json:"tasks,omitempty"`
	Questions []string  `json:"questions,omitempty"`
	Answers   []reply   `json:"answers,omitempty"`
	Findings  []finding `json:"findings,omitempty"`

	Acceptance  []string      `json:"acceptance,omitempty"`
	Exclusions  []string      `json:"exclusions,omitempty"`
	Changelog   string        `json:"changelog,omitempty"`
	Cause       string        `json:"cause,omitempty"`
	Text        string        `json:"text,omitempty"`
	Rulings     []ruling      `json:"rulings,omitempty"`
	Criteria    []judgement   `json:"criteria,omitempty"`
	Replies     []threadReply `json:"replies,omitempty"`
	Lessons     []lesson      `json:"lessons,omitempty"`
	PullTitle   string        `json:"pull_title,omitempty"`
	Description string        `json:"description,omitempty"`
	Build       bool          `json:"build,omitempty"`
	Issues      []subIssue    `json:"issues,omitempty"`
	Asked       []ownQuestion `json:"asked,omitempty"`
}

type ownQuestion struct {
	Role     string `json:"role"`
	Question string `json:"question"`
	Answer   string `json:"answer"`
}

type subIssue struct {
	Title     string `json:"title"`
	Body      string `json:"body"`
	DependsOn []int  `json:"depends_on,omitempty"`
}

type judgement struct {
	Criterion int    `json:"criterion"`
	Met       bool   `json:"met"`
	Evidence  string `json:"evidence"`
}

type ruling struct {
	Doubt  int    `json:"doubt"`
	Fine   bool   `json:"fine"`
	Reason string `json:"reason"`
}

type threadReply struct {
	Thread  int    `json:"thread"`
	Changed bool   `json:"changed"`
	Reply   string `json:"reply"`
}

type lesson struct {
	Text string `json:"text"`
	Path string `json:"path"`
}

type task struct {
	Title  string `json:"title"`
	Detail string `json:"detail"`
}

type reply struct {
	Question int    `json:"question"`
	Answer   string `json:"answer"`
}

type finding struct {
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Severity string `json:"severity"`
	Message  string `json:"message"`
}

const (
	addTest  = `echo '[ "$(sh greet.sh Reader)" = "Hello, Reader" ]' >tests/name.sh`
	goodCode = `echo 'echo "Hello, $1"' >greet.sh`
	badCode  = `echo 'echo "Hello $1"' >greet.sh`
)

var (
	done     = answer{Status: "done", Summary: "The greeting has the name in it."}
	approval = answer{Verdict: "approve", Summary: "It does what was asked."}
	goAhead  = answer{Verdict: "go", Summary: "It is ready."}
	oneTask  = answer{
		Status: "done", Title: "Greet people by name", Summary: "The greeting leaves out the name.",
		PRD:   "Put the name after Hello.",
		Tasks: []task{{Title: "Add the name to the greeting", Detail: "In greet.sh."}},
	}
)

func says(a answer) part             { return part{modelsim.Answer(a)} }
func runs(cmd string, a answer) part { return part{modelsim.Shell(cmd), modelsim.Answer(a)} }
func edits(cmd string) part          { return runs(cmd, done) }
func hangs() part                    { return part{modelsim.Hang()} }
func objects(f ...finding) part {
	return says(answer{Verdict: "request_changes", Summary: "Not yet.", Findings: f})
}

// cast is the scripted model. Unless a story says otherwise, every agent does its job well.
type cast struct {
	mu      sync.Mutex
	scripts map[job]func(call) part
	calls   []call
}

func newCast() *cast {
	c := &cast{scripts: map[job]func(call) part{}}
	c.on(question, says(answer{Summary: "No risk."}))
	c.on(plan, says(oneTask))
	c.on(implement, edits(addTest+"; "+goodCode))
	c.on(fix, edits(goodCode))
	c.on(review, says(approval))
	c.on(decide, says(goAhead))
	c.on(checkPlan, says(approval))
	c.on(diagnose, says(answer{Cause: "code", Summary: "The code is wrong."}))
	c.on(respond, says(answer{Summary: "Because it reads better."}))
	c.on(learn, says(answer{}))
	return c
}

// on gives a job's calls their parts in turn. The last part serves for all that follow.
func (c *cast) on(j job, parts ...part) {
	c.script(j, func(call call) part { return parts[min(call.n, len(parts))-1] })
}

func (c *cast) script(j job, script func(call) part) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.scripts[j] = script
}

var (
	jobLine     = regexp.MustCompile(`(?ms).*^# Your job: (\w+)`) // the last, since a task can hold such a line
	personaLine = regexp.MustCompile(`(?m)^Role: (.*)$`)
)

func (c *cast) play(r modelsim.Request) modelsim.Step {
	now := call{
		persona: submatch(personaLine, r.Prompt), prompt: r.System + "\n" + r.Prompt, model: r.Model, effort: r.Effort,
		message: r.Messages[len(r.Messages)-1], resumed: len(r.Messages) > 1, results: r.ToolResults,
	}
	for _, message := range r.Messages { // a correction names no job
		now.job = cmp.Or(job(submatch(jobLine, message)), now.job)
	}
	c.mu.Lock()
	latest := -1
	for i, earlier := range c.calls {
		if earlier.job == now.job && earlier.persona == now.persona {
			now.n, latest = earlier.n, i
		}
	}
	if r.Turn == 0 {
		now.n++
		c.calls = append(c.calls, now)
	} else {
		c.calls[latest].results = r.ToolResults
	}
	script := c.scripts[now.job]
	c.mu.Unlock()
	return modelsim.Steps(script(now)...)(r)
}

func submatch(pattern *regexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// callsOf lists the calls so far of some jobs, or of all.
func (c *cast) callsOf(jobs ...job) []call {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(c.calls), func(c call) bool {
		return len(jobs) > 0 && !slices.Contains(jobs, c.job)
	})
}
