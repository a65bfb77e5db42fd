package proof

import (
	"bytes"
	"cmp"
	"slices"
)

// A file is an edit, read on both sides.
type file struct {
	Edit
	old, new *source
}

// A diff is a change, read.
type diff struct {
	Change
	files          []file
	tests, helpers []fate  // of the old ones
	added          []*unit // the tests and helpers that succeed no old one
	existed        set     // every old unit, by path and text
}

func newDiff(c Change) *diff {
	d := &diff{Change: c, existed: set{}}
	var old, current []*unit
	left := maxChange
	for _, e := range slices.SortedFunc(slices.Values(c.Edits), testsFirst) {
		if vendored.MatchString(e.Path) || (e.Old == nil) == (e.New == nil) && bytes.Equal(e.Old, e.New) {
			continue
		}
		limit := min(maxSource, left/2)
		f := file{e, readSource(e.Path, e.Old, limit), readSource(e.Path, e.New, limit)}
		if len(f.old.code)+len(f.new.code) > 0 {
			left -= min(len(e.Old), limit) + min(len(e.New), limit)
		}
		d.files, old, current = append(d.files, f), append(old, f.old.units...), append(current, f.new.units...)
	}
	for _, u := range old {
		d.existed[u.path+" "+u.text] = true
	}
	study(old)
	study(current)
	var addedHelpers []*unit
	d.tests, d.added = pair(only(old, isTest), only(current, isTest))
	d.helpers, addedHelpers = pair(only(old, isHelper), only(current, isHelper))
	d.added = append(d.added, addedHelpers...)
	return d
}

// testsFirst orders edits so that a huge change uses up its allowance on what matters most.
func testsFirst(a, b Edit) int {
	switch aIsTest := isTestFile(a.Path); {
	case aIsTest == isTestFile(b.Path):
		return cmp.Compare(a.Path, b.Path)
	case aIsTest:
		return -1
	}
	return 1
}

// study finds the assertions in test code: helpers first, since to call one that asserts is to assert.
func study(units []*unit) {
	asserting := set{}
	for _, u := range only(units, isHelper) {
		u.walk(nil)
		asserting[u.leaf] = asserting[u.leaf] || slices.ContainsFunc(u.assertions, func(a assertion) bool { return a.strength > plumbing })
	}
	for _, u := range only(units, isTest) {
		u.walk(asserting)
	}
}

// successions pairs all the new test code with what it was, which is an empty unit if it was added.
func (d *diff) successions() []fate {
	all := only(slices.Concat(d.tests, d.helpers), func(f fate) bool { return f.new != nil })
	for _, u := range d.added {
		all = append(all, fate{&unit{}, u})
	}
	return all
}

func isTest(u *unit) bool { return u.isTest }

func isHelper(u *unit) bool { return u.forTests && !u.isTest }
