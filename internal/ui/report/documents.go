package report

import (
	"context"
	"fmt"
	"strings"

	"colony.example/colony/internal/engine/store"
	"colony.example/colony/internal/job/record"
	"colony.example/colony/internal/run"
)

// Document is one of a run's long texts.
type Document struct {
	Name  string
	Phase run.Phase // empty for one that is about the whole run
	Read  func(context.Context) (string, error)
}

// Documents lists a run's, without reading any.
func (r Reader) Documents(d Detail) []Document {
	fixed := func(text string) func(context.Context) (string, error) {
		return func(context.Context) (string, error) { return text, nil }
	}
	artifact := func(name string) func(context.Context) (string, error) {
		return func(ctx context.Context) (string, error) {
			content, err := r.Store.Artifact(ctx, d.ID, name)
			return string(content), err
		}
	}
	documents := []Document{{Name: "task", Read: fixed(d.Request.Text())}}
	if d.Work.Plan != nil {
		documents = append(documents, Document{"plan", run.PlanPhase, fixed(d.PlanText())})
	}
	if d.Work.Verification != nil {
		documents = append(documents, Document{"diff", run.VerifyPhase, artifact(record.DiffArtifact)})
	}
	for _, name := range d.Logs {
		_, phase, _ := strings.Cut(strings.TrimSuffix(name, ".log"), "-")
		documents = append(documents, Document{name, run.Phase(phase), artifact(name)})
	}
	for _, c := range d.Calls {
		part := func(pick func(store.CallTexts) string) func(context.Context) (string, error) {
			return func(ctx context.Context) (string, error) {
				texts, err := r.Store.CallTexts(ctx, d.ID, c.ID)
				return pick(texts), err
			}
		}
		documents = append(documents,
			Document{c.Name + ": prompt", c.Phase, part(func(t store.CallTexts) string { return t.Prompt })},
			Document{
				c.Name + ": activity and answer", c.Phase,
				part(func(t store.CallTexts) string { return c.Activity + "\n\n" + t.Answer }),
			})
	}
	return documents
}

// PlanText is the plan as plain text.
func (d Detail) PlanText() string {
	plan := d.Work.Plan
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\n%s\n\n%s\n\nTasks\n", plan.Title, plan.Summary, strings.TrimSpace(plan.PRD))
	for i, task := range plan.Tasks {
		fmt.Fprintf(&text, "%d. %s\n   %s\n", i+1, task.Title, task.Detail)
	}
	if len(d.Work.Spec.Criteria) > 0 {
		text.WriteString("\nAcceptance criteria\n")
	}
	for _, c := range d.Work.Spec.Criteria {
		fmt.Fprintf(&text, "- %s\n", c.Text)
	}
	return text.String()
}
