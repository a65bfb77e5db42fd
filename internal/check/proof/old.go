package proof

import (
	"slices"

	"colony.example/colony/internal/language/source"
	"colony.example/colony/internal/run/evidence"
	"colony.example/colony/internal/text/collect"
)

// OldPlan is how to learn whether the tests, as they were, pass on the new code.
type OldPlan struct {
	Files []Edit          // to lay over the head: write New, or remove the file if that is nil
	Gates []evidence.Gate // to run there; none if there is nothing to learn

	diff         *Diff
	before, head evidence.Gates
}

// PlanOld picks what to put back and what to run. It takes the gates' results before and after the change, and
// whether the old tests are known to pass on the old code.
func (d *Diff) PlanOld(before, head evidence.Gates, passed bool) OldPlan {
	p := OldPlan{diff: d, before: before, head: head}
	tests, all := d.oldTestsToRun()
	scripts, changesProduct := d.Scripts(), false
	for _, f := range d.files {
		switch {
		case slices.Contains(scripts, f.Path):
			p.Files, all = append(p.Files, Edit{f.Path, f.New, f.Old}), true
		case f.new.ForTests:
			// A new file may hold tests that have moved, or a hook. New data harms nobody.
			if f.Old != nil || f.language.Name != "" || len(f.tokens(f.new)) > 0 {
				p.Files = append(p.Files, Edit{f.Path, f.New, f.Old})
			}
		default:
			changesProduct = true
			if f.Old != nil && f.New != nil && f.language.Splice != nil && slices.ContainsFunc(f.old.Units, source.IsTest) {
				p.Files = append(p.Files, Edit{f.Path, f.New, f.language.Splice(f.new, f.old)})
			}
		}
	}
	switch {
	case len(p.Files) == 0 || (passed && !changesProduct && len(scripts) == 0):
	case all || p.LosesTests():
		p.Gates = collect.Filter(d.Gates, func(g evidence.Gate) bool { return RunsTests(g) || d.runsEditedScript(g) })
	default:
		p.Gates = d.gatesFor(tests)
	}
	return p
}

// Scripts lists the scripts and settings whose edits change what a gate does.
func (d *Diff) Scripts() (scripts []string) {
	for _, paths := range d.scripts {
		scripts = append(scripts, paths...)
	}
	for _, f := range collect.Filter(d.found, func(f evidence.Tampering) bool { return f.Kind == gateChanged }) {
		scripts = append(scripts, f.Path)
	}
	return scripts
}

func (d *Diff) runsEditedScript(g evidence.Gate) bool {
	only := []evidence.Gate{g}
	return len(d.scripts[g.Dir]) > 0 && len(editedScripts(stepsOf(d.Base, only), stepsOf(d.Head, only))) > 0
}

// LosesTests reports whether the runners' results lack a test, where reading the source does not explain that.
func (p OldPlan) LosesTests() bool {
	return slices.ContainsFunc(p.head, func(head evidence.GateResult) bool { return len(p.lostIn(head)) > 0 })
}

func (p OldPlan) lostIn(head evidence.GateResult) []evidence.Tampering {
	if before := resultOf(p.before, head.Gate); before != nil {
		return p.diff.compareRuns(*before, head)
	}
	return nil
}

// oldTestsToRun lists those of the edited files. After an edit to a fixture, a helper or a hook, it takes them all.
func (d *Diff) oldTestsToRun() (tests []*source.Unit, all bool) {
	edited := collect.Set{}
	for _, f := range slices.Concat(d.tests, d.helpers) {
		if f.new == nil || f.new.Path != f.old.Path || !f.onlyGainsCases() {
			edited[f.old.Path], all = true, all || !f.old.IsTest
		}
	}
	for _, f := range d.files {
		own := collect.Filter(f.old.Units, source.IsTest)
		switch {
		case f.gainsHook():
			all = true
		case f.Old == nil:
		case len(own) == 0:
			all = all || f.old.ForTests && !f.onlyGrows()
		case edited[f.Path] || f.old.ForTests && !f.onlyGrows():
			tests = append(tests, own...)
		}
	}
	return tests, all
}

// onlyGainsCases reports whether a unit is the same, but for new rows in its table.
func (f pairing) onlyGainsCases() bool {
	lost, added := collect.Changes(f.old.Rows, f.new.Rows, source.Code.String)
	growth := len(f.new.Code) + len(f.new.Table) - len(f.old.Code) - len(f.old.Table)
	room := len(slices.Concat(added...)) + len(added) // with their commas
	return len(newMarks(f.old, f.new)) == 0 &&
		(f.old.Text == f.new.Text || len(lost) == 0 && len(added) > 0 && growth <= room && growth >= room-1)
}

// onlyGrows reports whether a file that can be read keeps all of its code, and gains nothing that could rig its tests.
func (f file) onlyGrows() bool {
	text := func(t source.Token) string { return t.Text }
	return f.new.Code != nil && len(collect.Without(f.old.Code, f.new.Code, text)) == 0 && !f.gainsRigging()
}

func (f file) gainsRigging() bool {
	outsideTests := func(s *source.File) int {
		n := len(signs().Rigging.FindAllIndex(s.Content, -1))
		for _, u := range collect.Filter(s.Units, source.IsTest) {
			n -= len(signs().Rigging.FindAllStringIndex(u.Code.String(), -1))
		}
		return n
	}
	return outsideTests(f.new) > outsideTests(f.old)
}

// gainsHook reports whether a file has something new that can bear on the tests of others.
func (f file) gainsHook() bool {
	hooks := func(s *source.File) int {
		return len(collect.Filter(s.Units, func(u *source.Unit) bool { return u.ForTests && f.language.Hooks[u.Name] }))
	}
	onlyServes := f.new.ForTests && f.new.Code != nil && !slices.ContainsFunc(f.new.Units, source.IsTest)
	return hooks(f.new) > hooks(f.old) || onlyServes && f.gainsRigging()
}
