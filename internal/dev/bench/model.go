package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"colony.example/colony/internal/dev/sim/modelsim"
	"colony.example/colony/internal/model/price"
	"colony.example/colony/internal/run/money"
)

// A model plays the same agent for Colony and for the bare programs. It reads the source in every conversation that
// lacks it, and then takes an edit and a run of the tests for each task. As the first reviewer, it also
// runs a test of its own.
type model struct {
	*modelsim.Server
	file string

	mu    sync.Mutex
	calls int
	edits int
}

const (
	bug     = "A negative amount is charged nothing, and should be refunded its charge."
	feature = "Add bands that depend on the date, a way to list them, and a report of what each has earned."
	vague   = "The charges feel wrong."

	sourceEnd = "END-OF-SOURCE"
)

var (
	jobLine   = regexp.MustCompile(`(?m)^# Your job: (\w+)`)
	doubtLine = regexp.MustCompile(`(?m)^\[doubt\] `)
)

func newModel(file string) *model {
	m := &model{file: file}
	m.Server = modelsim.Start(m.play)
	return m
}

// words stands in for prose of some length.
func words(size int) string { return strings.Repeat("Some words of it. ", size/18) }

func answer(format string, args ...any) modelsim.Step {
	return modelsim.Answer(json.RawMessage("{" + fmt.Sprintf(format, args...) + "}"))
}

func (m *model) play(r modelsim.Request) modelsim.Step {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r.Turn == 0 {
		m.calls++
	}
	var steps []modelsim.Step
	if !strings.Contains(strings.Join(r.EarlierResults, ""), sourceEnd) {
		steps = append(steps, modelsim.Shell(fmt.Sprintf("head -c %d %s; echo %s", sourceSize, m.file, sourceEnd)))
	}
	m.edits++
	task := []modelsim.Step{
		modelsim.Shell(fmt.Sprintf("cat >>%s <<'END'\n%sEND", m.file,
			strings.Repeat(fmt.Sprintf("// Edit %d: %s\n", m.edits, words(54)), 10))),
		modelsim.Shell("echo ok"),
	}
	done := answer(`"status":"done","title":"Refund the charge","summary":%q,"changelog":%q`, words(250), words(80))
	message, job := r.Messages[len(r.Messages)-1], ""
	if match := jobLine.FindStringSubmatch(message); match != nil {
		job = match[1]
	}
	large := strings.Contains(r.Prompt, feature)
	switch {
	case job == "": // the bare program
		steps = slices.Concat(steps, slices.Repeat(task, map[bool]int{false: 1, true: 3}[large]),
			[]modelsim.Step{modelsim.Text(words(250))})
	case job == "implement" && strings.Contains(r.Prompt, vague):
		steps = append(steps, answer(`"status":"question","summary":%q`, words(250)))
	case job == "implement" && large && strings.Contains(message, "size it up"):
		steps = append(steps, answer(`"status":"needs_plan","summary":%q`, words(100)))
	case job == "resolve":
		steps = append(steps, modelsim.Shell(`sed -i '/^[<=>]\{7\}/d' `+m.file), task[1], done)
	case job == "implement" || job == "fix":
		steps = append(append(steps, task...), done)
	case job == "plan":
		one := fmt.Sprintf(`{"title":"Add a part","detail":%q}`, words(250))
		steps = append(steps, answer(`"status":"done","title":"Add bands","summary":%q,"prd":%q,"tasks":[%s]`,
			words(250), words(1500), strings.Repeat(one+",", map[bool]int{false: 0, true: 2}[large])+one))
	case job == "decide":
		steps = append(steps, answer(`"verdict":"go","summary":%q`, words(250)))
	case job == "review" && strings.Contains(message, "Test it yourself"):
		var rulings []string
		for n := range doubtLine.FindAllString(message, -1) {
			rulings = append(rulings, fmt.Sprintf(`{"doubt":%d,"fine":true,"reason":%q}`, n+1, words(100)))
		}
		steps = append(steps, modelsim.Shell(fmt.Sprintf("cat >probe_test.txt <<'END'\n%s\nEND\necho ok", words(400))),
			answer(`"verdict":"approve","summary":%q,"rulings":[%s]`, words(250), strings.Join(rulings, ",")))
	default:
		steps = append(steps, answer(`"verdict":"approve","summary":%q`, words(250)))
	}
	return modelsim.Steps(steps...)(r)
}

// bill returns what some work costs at list prices, from an empty cache, and how many agent calls it takes.
func (m *model) bill(work func()) (dollars float64, calls int) {
	m.BillByBytes()
	total := func() (cost money.Amount, calls int) {
		for name, used := range m.Usage() {
			rate, _ := price.BuiltIn().Find(name) // Colony would have refused a model with no price
			cost += rate.Total(money.Usage(used))
		}
		m.mu.Lock()
		defer m.mu.Unlock()
		return cost, m.calls
	}
	costBefore, callsBefore := total()
	work()
	cost, calls := total()
	return float64(cost-costBefore) / float64(money.Dollar), calls - callsBefore
}
