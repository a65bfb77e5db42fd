package run

import (
	"strings"
	"testing"

	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/run/vcs"
)

func TestASmallTaskIsNotQuestioned(t *testing.T) {
	for _, c := range []struct {
		name, title, body string
		want              bool
	}{
		{"a chore", "Fix a typo in the README", "", true},
		{"names a file", "Wrong total", "See cart/total.go.", true},
		{"names a function", "Total() ignores discounts", "", true},
		{"quotes code", "Drop `--legacy`", "", true},
		{"short but vague", "Add single sign-on", "", false},
		{"a link names no code", "Add single sign-on", "As on https://example.com/sso.html", false},
		{"long", "Rename the flag", strings.Repeat("and then ", 40), false},
		{"long in a script without spaces", "`login`", strings.Repeat("添加单点登录，", 100), false},
	} {
		t.Run(c.name, func(t *testing.T) {
			r := Run{Request: Request{Title: c.title, Body: c.body}, Policy: Policy{Personas: make([]Persona, 3)}}
			if got := len(r.Questioners(false)) == 0; got != c.want {
				t.Errorf("got %t", got)
			}
		})
	}
}

func TestALittleChangeGetsOneReviewer(t *testing.T) {
	code, long := []string{"a.go"}, DiffSize{Paths: []string{"a.go"}, Lines: 11}
	panelBefore := Work{Judgement: Judgement{Rounds: []evidence.Round{{Verdicts: make([]evidence.Verdict, 2)}}}}
	merge := Work{Base: Base{Incoming: vcs.Commit{SHA: "main"}}}
	tangled := Work{Base: merge.Base, Combination: Combination{Conflicts: make([]string, 3)}}
	for name, c := range map[string]struct {
		work Work
		diff DiffSize
		want int
	}{
		"ten lines":               {Work{}, DiffSize{Paths: code, Lines: 10}, 1},
		"eleven lines":            {Work{}, long, 2},
		"three files":             {Work{}, DiffSize{Paths: []string{"a", "b", "c"}, Lines: 3}, 2},
		"a binary file":           {Work{}, DiffSize{Paths: code, Binary: true}, 2},
		"only prose":              {Work{}, DiffSize{Paths: []string{"a.md"}, Lines: 900}, 1},
		"a fix for a whole panel": {panelBefore, DiffSize{Paths: code, Lines: 1}, 2},
		"a clean merge":           {merge, long, 1},
		"many conflicts":          {tangled, long, 2},
	} {
		r := Run{Work: c.work, Policy: Policy{Personas: []Persona{{Reviewer: true}, {}, {Reviewer: true}}}}
		if got, _ := r.Panel(c.diff); len(got) != c.want {
			t.Errorf("%s gets %d reviewers, want %d", name, len(got), c.want)
		}
	}
}
