package phase

import (
	"cmp"
	"fmt"
	"strings"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/markup"
)

type verdict struct {
	Verdict string `json:"verdict" enum:"approve,request_changes"`
	Summary string `json:"summary"`
}

type finding struct {
	Path     string `json:"path,omitempty" jsonschema:"From the repository's root; empty for none."`
	Line     int    `json:"line,omitempty" jsonschema:"In the file as it is in the checkout; 0 for none."`
	Severity string `json:"severity" enum:"blocker,suggestion"`
	Message  string `json:"message"`
}

type reviewAnswer struct {
	verdict
	Criteria []criterionAnswer `json:"criteria,omitempty" jsonschema:"One for each numbered criterion."`
	Rulings  []rulingAnswer    `json:"rulings,omitempty" jsonschema:"One for each numbered doubt."`
	Findings []struct {
		finding
		reproAnswer
		Repeats string `json:"repeats,omitempty" jsonschema:"An earlier finding's ID, if this is the very same fault."`
	} `json:"findings,omitempty" max:"100"`
}

type criterionAnswer struct {
	Criterion int    `json:"criterion" jsonschema:"The criterion's number."`
	Met       bool   `json:"met"`
	Evidence  string `json:"evidence"`
}

func (f finding) read() evidence.Finding {
	return evidence.Finding{Path: repoPath(f.Path), Line: f.Line, Blocker: f.Severity == "blocker", Message: f.Message}
}

// repoPath undoes the ways in which agents' own tools spell a path.
func repoPath(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(name), "/workspace/"), "./")
}

// weigh resolves an answer that contradicts itself against approval.
func (v verdict) weigh(persona string, found []evidence.Finding) (evidence.Verdict, []evidence.Finding) {
	result := evidence.Verdict{Persona: persona, Approved: v.Verdict == "approve", Summary: v.Summary}
	if !result.Approved && len(found) == 0 {
		found = []evidence.Finding{{Blocker: true, Message: cmp.Or(v.Summary, "Changes were requested without a reason.")}}
	}
	result.Approve = result.Approved
	for i, f := range found {
		found[i].Personas, result.Approve = []string{persona}, result.Approve && !f.Blocker
	}
	return result, found
}

func (r reviewAnswer) read(
	persona string, prose []evidence.Criterion, rulings []evidence.Ruling,
) (evidence.Verdict, []evidence.Finding) {
	var found []evidence.Finding
	for i, f := range r.Findings {
		found = append(found, f.read())
		if found[i].ID = strings.Trim(f.Repeats, "[] "); found[i].Blocker {
			found[i].Repro = f.repro()
		}
	}
	for _, ruling := range rulings {
		if !ruling.Fine && ruling.Persona == persona {
			message := fmt.Sprintf("The doubt of %q stands: %s", ruling.Check, ruling.Reason)
			found = append(found, evidence.Finding{Blocker: true, Message: message})
		}
	}
	for _, c := range r.results(prose).Unmet() {
		found = append(found, evidence.Finding{Blocker: true, Message: "This criterion is not met: " + c.Text + " " + c.Got})
	}
	return r.weigh(persona, found)
}

// on returns the answer's result for a criterion, by its index. Of two, the worse counts.
func (r reviewAnswer) on(index int) (result criterionAnswer, found bool) {
	for _, c := range r.Criteria {
		if c.Criterion == index+1 && (!found || !c.Met) {
			result, found = c, true
		}
	}
	return result, found
}

// results has one for each criterion that was judged.
func (r reviewAnswer) results(prose []evidence.Criterion) (results evidence.Criteria) {
	for i, criterion := range prose {
		if c, judged := r.on(i); judged {
			results = append(results, evidence.CriterionResult{Criterion: criterion, Holds: c.Met, Got: c.Evidence})
		}
	}
	return results
}

// judges refuses an answer that passes over a criterion, unless it may pass over all of them, and does.
func (r reviewAnswer) judges(count int, must bool) error {
	for i := range count {
		if _, found := r.on(i); !found && (must || len(r.Criteria) > 0) {
			return fmt.Errorf("criteria has no result for criterion %d", i+1)
		}
	}
	return nil
}

type rulingAnswer struct {
	Doubt  int    `json:"doubt" jsonschema:"The doubt's number."`
	Fine   bool   `json:"fine"`
	Reason string `json:"reason"`
}

// ruling returns the answer's on a doubt, by its index. Of two, the worse counts.
func (r reviewAnswer) ruling(index int) (result rulingAnswer, found bool) {
	for _, given := range r.Rulings {
		if given.Doubt == index+1 && strings.TrimSpace(given.Reason) != "" && (!found || !given.Fine) {
			result, found = given, true
		}
	}
	return result, found
}

// rules is judges, for doubts.
func (r reviewAnswer) rules(count int, must bool) error {
	for i := range count {
		if _, found := r.ruling(i); !found && (must || len(r.Rulings) > 0) {
			return fmt.Errorf("rulings has none, with a reason, for doubt %d", i+1)
		}
	}
	return nil
}

// rulings has one for each doubt. Where a reviewer may give none, and approves, its approval stands in.
func (r reviewAnswer) rulings(persona string, doubts []evidence.Check) (all []evidence.Ruling) {
	for i, doubt := range doubts {
		given, found := r.ruling(i)
		if !found {
			given = rulingAnswer{Fine: true, Reason: "It saw this, and approved the whole change. " + r.Summary}
		}
		if found || r.Verdict == "approve" {
			all = append(all,
				evidence.Ruling{Check: doubt.Name, Persona: persona, Fine: given.Fine, Reason: markup.Cut(given.Reason, 1000)})
		}
	}
	return all
}
