package message

import (
	"crypto/sha256"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/pr"
	"colony.example/colony/internal/text/markup"
)

// A description has parts that Colony keeps true. Each stands between markers, with a digest of what Colony wrote,
// so that one which a person has edited is known, and left to them.

const (
	maxTitle = 200 // bytes; GitHub allows 256 characters

	// DraftPrefix goes before a title where GitHub has no drafts.
	DraftPrefix = "Draft: "
)

func digest(text string) string {
	return fmt.Sprintf("%.4x", sha256.Sum256([]byte(strings.Join(strings.Fields(text), " "))))
}

func part(name, text string) string {
	return fmt.Sprintf("%s%s %s -->\n%s\n%s/%[2]s -->", markerStart, name, digest(text), text, markerStart)
}

func titleMarker(title string) string { return markerStart + "title " + digest(title) + " -->" }

// replacePart leaves a body whose part has been edited or removed.
func replacePart(body, name, text string) string {
	found := regexp.MustCompile(`(?s)` + markerStart + name + ` (\w+) -->(.*?)` + markerStart + `/` + name + ` -->`).
		FindStringSubmatchIndex(body)
	if found == nil || body[found[2]:found[3]] != digest(body[found[4]:found[5]]) {
		return body
	}
	return body[:found[0]] + part(name, text) + body[found[1]:]
}

func (r Renderer) summary(d pr.Delivery) string { return r.Text.Prose(d.Run.Summary(), 3000) + "\n" }

func (r Renderer) evidence(d pr.Delivery) string {
	return r.fit("pull evidence", view{Run: d.Run, Change: d.Change, Head: d.Head.SHA}, maxBody/3) + "\n"
}

// Describe words a new pull request.
func (r Renderer) Describe(d pr.Delivery, report run.Report) (title, body string) {
	title, lead := r.Text.Title(d.Title, maxTitle), part("summary", r.summary(d))
	if filled := r.fillTemplate(d, lead); filled != "" {
		lead = markup.Cut(filled, maxBody/3) + "\n\n---"
	}
	if d.Change.Number > 0 && d.Run.Flow.OpensPull() {
		lead = fmt.Sprintf("Closes #%d\n\n%s", d.Change.Number, lead)
	}
	if d.Below > 0 {
		lead = fmt.Sprintf("This builds on #%d, so merge that first.\n\n%s", d.Below, lead)
	}
	record := r.fit("pull record", view{Run: d.Run, Change: d.Change, Report: report}, maxBody/3-500)
	return title, strings.Join([]string{lead, part("evidence", r.evidence(d)), record, titleMarker(title)}, "\n\n")
}

// Redescribe returns a pull request's title and body as they should be after a run on it.
func (r Renderer) Redescribe(d pr.Delivery, title, body string) (_, _ string) {
	body = replacePart(replacePart(body, "summary", r.summary(d)), "evidence", r.evidence(d))
	old, wanted := strings.TrimPrefix(title, DraftPrefix), r.Text.Title(d.Title, maxTitle)
	if !strings.Contains(body, titleMarker(old)) {
		return title, body
	}
	return strings.TrimSuffix(title, old) + wanted, strings.Replace(body, titleMarker(old), titleMarker(wanted), 1)
}

// Verdict is the evidence in one line.
func (v view) Verdict() string {
	var parts []string
	if found := v.Work.CurrentVerification(); found != nil && len(found.Gates) > 0 {
		parts = append(parts, gateSummary(*found))
		if red := found.RedGreen; red != nil && red.Check().Status == evidence.CheckPassed {
			parts = append(parts, "new tests fail without it")
		}
	} else {
		parts = append(parts, "no gates ran")
	}
	if round := v.Work.CurrentRound(); round != nil && len(round.Blockers()) == 0 {
		parts = append(parts, "reviewed")
	}
	if decision := v.Work.CurrentDecision(); decision != nil {
		parts = append(parts, decision.Word())
	}
	return strings.Join(parts, " · ")
}

// Doubts lists the checks that a person should look at, changes of behaviour first.
func (v view) Doubts() (doubts []evidence.Check) {
	for _, c := range v.Work.Checks() {
		if c.Status == evidence.CheckDoubt && c.Name == evidence.OldTestsName {
			doubts = slices.Insert(doubts, 0, c)
		} else if c.Status == evidence.CheckDoubt {
			doubts = append(doubts, c)
		}
	}
	return doubts
}
