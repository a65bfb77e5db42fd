package workflow

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/Masterminds/semver/v3"
)

const maxCells = 256 // as on GitHub

// cellsOf lists a matrix's combinations: stable ones first, and of those the newest versions.
func cellsOf(matrix value) []value {
	cells := []value{{kind: max(matrix.kind, object)}}
	var axes []string
	for i, axis := range matrix.keys {
		if axis == "include" || axis == "exclude" {
			continue
		}
		choices := matrix.items[i].items
		if matrix.items[i].kind != list {
			choices = matrix.items[i : i+1]
		}
		var product []value
		for _, cell := range cells {
			for _, choice := range choices[:min(len(choices), maxCells-len(product))] {
				product = append(product, cell.with(axis, choice))
			}
		}
		cells, axes = product, append(axes, axis)
	}
	cells = slices.DeleteFunc(cells, func(cell value) bool {
		return slices.ContainsFunc(matrix.get("exclude").items, func(rule value) bool { return fits(rule, cell, rule.keys) })
	})
	cells = include(cells, matrix.get("include"), axes)
	slices.SortStableFunc(cells, func(a, b value) int {
		return cmp.Or(len(unusual.FindAllString(a.String(), -1))-len(unusual.FindAllString(b.String(), -1)),
			slices.CompareFunc(versionsIn(b), versionsIn(a), (*semver.Version).Compare))
	})
	return cells
}

// include adds each entry's fields to the cells that it fits, or else makes a cell of it.
func include(cells []value, entries value, axes []string) []value {
	if len(axes) == 0 && !entries.known() {
		return []value{entries}
	} else if len(axes) == 0 && len(entries.items) > 0 {
		cells = nil
	}
	original := len(cells)
	for _, entry := range entries.items[:min(len(entries.items), maxCells)] {
		used := false
		for i, cell := range cells[:original] {
			if fits(entry, cell, axes) {
				cells[i], used = entry.over(cell), true
			}
		}
		if !used {
			cells = append(cells, entry)
		}
	}
	return cells
}

// fits reports whether a rule agrees with a cell on those of some keys that it has.
func fits(rule, cell value, keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool {
		return rule.index(key) >= 0 && rule.get(key).String() != cell.get(key).String()
	})
}

var unusual = regexp.MustCompile(`(?i)nightly|beta|alpha|canary|head|tip\b|-dev|rc\d|pypy|jruby|truffle|graal|lowest|` +
	`minimum|\d\.\d+t\b|[36]86\b|arm|aarch|musl|wasm`)

func versionsIn(cell value) (versions []*semver.Version) {
	for _, text := range cell.texts() {
		if v, err := semver.NewVersion(number.FindString(text)); err == nil {
			versions = append(versions, v)
		}
	}
	return versions
}

var number = regexp.MustCompile(`^v?\d+(\.\d+){0,2}`)
