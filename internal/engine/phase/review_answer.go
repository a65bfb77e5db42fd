package phase

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"colony.example/colony/internal/run/evidence"
)

type reviewAnswer struct {
	wellFormed
	Verdict  string            `json:"verdict"`
	Summary  string            `json:"summary"`
	Criteria []criterionAnswer `json:"criteria"`
	Findings []struct {
		Path     string `json:"path"`
		Line     int    `json:"line"`
		Severity string `json:"severity"`
		Message  string `json:"message"`
		Repeats  string `json:"repeats"`
	} `json:"findings"`
}

type criterionAnswer struct {
	Criterion int    `json:"criterion"`
	Met       bool   `json:"met"`
	Evidence  string `json:"evidence"`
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

// judges refuses an answer that passes over a criterion, unless it may pass over all of them, and does.
func (r reviewAnswer) judges(count int, must bool) error {
	for i := range count {
		if _, found := r.on(i); !found && (must || len(r.Criteria) > 0) {
			return fmt.Errorf("criteria has no result for criterion %d", i+1)
		}
	}
	return nil
}

// read resolves an answer that contradicts itself against approval.
func (r reviewAnswer) read(persona string, prose []evidence.Criterion) (evidence.Verdict, []evidence.Finding) {
	var found []evidence.Finding
	by := []string{persona}
	for _, f := range r.Findings {
		found = append(found, evidence.Finding{
			Path: repoPath(f.Path), Line: f.Line, Blocker: f.Severity == "blocker", Message: f.Message, Personas: by, ID: strings.Trim(f.Repeats, "[] "),
		})
	}
	for i, criterion := range prose {
		if result, judged := r.on(i); judged && !result.Met {
			found = append(found, evidence.Finding{Blocker: true, Message: "This criterion is not met: " + criterion.Text + " " + result.Evidence, Personas: by})
		}
	}
	approve := r.Verdict == "approve" && !slices.ContainsFunc(found, func(f evidence.Finding) bool { return f.Blocker })
	if !approve && len(found) == 0 {
		found = []evidence.Finding{{Blocker: true, Message: cmp.Or(r.Summary, "Changes were requested without a reason."), Personas: by}}
	}
	return evidence.Verdict{Persona: persona, Approve: approve, Approved: r.Verdict == "approve", Summary: r.Summary}, found
}

// judgedCriteria has a result for each criterion that anyone judged. It holds only if nobody found otherwise.
func judgedCriteria(prose []evidence.Criterion, replies []reviewAnswer) (results []evidence.CriterionResult) {
	var panel reviewAnswer
	for _, reply := range replies {
		panel.Criteria = append(panel.Criteria, reply.Criteria...)
	}
	for i, criterion := range prose {
		if result, judged := panel.on(i); judged {
			results = append(results, evidence.CriterionResult{Criterion: criterion, Holds: result.Met, Got: result.Evidence})
		}
	}
	return results
}

// repoPath undoes the ways in which agents' own tools spell a path.
func repoPath(name string) string {
	return strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(name), "/workspace/"), "./")
}
