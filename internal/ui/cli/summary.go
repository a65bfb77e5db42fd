package cli

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/ui/report"
)

// localWords suit a reason that was written for a server to a terminal.
var localWords = strings.NewReplacer("Colony's server", "this machine", "`/colony sync`", "`git merge`")

// summarise says what a run that has stopped came to, and what to do next.
// Unless that is what was asked for, it is a failure.
func (b *session) summarise(ctx context.Context, d report.Detail) error {
	b.print("")
	if tables := []report.Table{d.CheckTable(), d.Findings()}; len(tables[0].Rows)+len(tables[1].Rows) > 0 {
		b.tables(tables...)
		b.print("")
	}
	b.showEvidence(d)
	if d.State == run.Paused || (d.State == run.Done && !d.Failed) {
		b.print("%s", d.Entry.Run.Reason)
	} else {
		b.print("%s.", d.Headline)
		b.quote(localWords.Replace(d.Reason))
	}
	var caveats []string
	if d.Work.Delivered || d.Cause == run.Checked {
		caveats = shortfalls(d.Entry.Run, b.strict)
	}
	b.tell("caveats", caveats)
	b.tell("submodules", d.Work.Submodules)
	if err := b.savePatch(d); err != nil {
		return err
	}
	if pull := d.Work.PullRequest; pull != nil && pull.Number > 0 && b.options.Origin != nil {
		b.print("%s/pull/%d", b.options.Origin.URL, pull.Number)
	}
	if total := run.TotalSpend(d.Spend); d.State.Ended() {
		b.print("Run %d took %s and cost %s%s.", d.ID, message.Duration(total.Time), message.Cost(total), withHits(total))
	} else if d.Flow.CallsAgents() {
		b.print("So far, run %d has cost %s.", d.ID, message.Cost(total))
	}
	b.tell("advice", advice(d, b.again("")))
	if err := b.offerGuidance(ctx, d); err != nil {
		return err
	}
	asked := d.Cause == run.Unapproved || d.Cause == run.DeliveryOff ||
		(d.State == run.Paused && d.Events[len(d.Events)-1].Actor == "")
	if err := b.result(d); err != nil || asked || (d.Entry.Run.Succeeded() && len(caveats) == 0) {
		return err
	}
	return errSaid
}

func withHits(total run.Spend) string {
	if hits := message.CacheHits(total); hits != "" {
		return ", with " + hits + " cache hits"
	}
	return ""
}

// savePatch hands over work that could not be pushed.
func (b *session) savePatch(d report.Detail) error {
	offer := d.Work.Offer
	if offer == nil || offer.Patch == "" {
		return nil
	}
	file := filepath.Join(b.checkout.DataDir(b.config.DataDir), fmt.Sprintf("run-%d.patch", d.ID))
	command := "git apply " + shellWords(file)
	if offer.Encoded {
		command = "base64 -d <" + shellWords(file) + " | gunzip | git apply"
	}
	b.print("To apply the work:\n  %s", command)
	return os.WriteFile(file, []byte(offer.Patch), 0o600)
}

// shortfalls are a run's caveats or, where only the gates were asked for, all that they found.
func shortfalls(r run.Run, strict bool) (found []string) {
	if r.Flow.CallsAgents() {
		return r.Caveats()
	}
	v := r.Work.Verification
	for _, g := range v.Ran() {
		if g.Status == evidence.Failed || g.Status == evidence.Unverified ||
			(g.Status == evidence.Inherited && r.Work.Start == r.Work.MergeBase) {
			found = append(found, g.Name+" is red.")
		}
	}
	for _, c := range r.Work.Checks()[len(v.Gates.Checks()):] {
		if c.Status == evidence.CheckFailed {
			found = append(found, c.Name+" failed.")
		}
	}
	for _, c := range r.Work.Checks() {
		if strict && c.Status == evidence.CheckDoubt {
			found = append(found, c.Name+" is in doubt.")
		}
	}
	return found
}

func (b *session) showEvidence(d report.Detail) {
	work := d.Work
	if work.Plan != nil && (d.Cause == run.Unapproved || d.Cause == run.PlanOnly ||
		(d.State == run.Paused && len(work.Notes) == 0 && d.Events[len(d.Events)-1].Actor == "")) {
		b.print("%s", d.PlanText())
	}
	b.tell("evidence", d)
}
