package phase

import (
	"cmp"
	"fmt"
	"strings"

	"colony.example/colony/internal/run/evidence"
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
	Findings []struct {
		finding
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

func (r reviewAnswer) read(persona string, prose []evidence.Criterion) (evidence.Verdict, []evidence.Finding) {
	var found []evidence.Finding
	for i, f := range r.Findings {
		found = append(found, f.read())
		found[i].ID = strings.Trim(f.Repeats, "[] ")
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
