package proof

import "slices"

var iterating = setOf("parametrize each for expand")

// iterated collects the names that a file's loops and parametrised tests run over.
func iterated(c code) set {
	names := set{}
	for i, t := range c {
		if t.kind != word {
			continue
		}
		if oneOf(c.at(i-1), "range", "of") || (c.at(i-1) == "in" || c.at(i-1) == "&" && c.at(i-2) == "in") && inForHeader(c, i) || oneOf(c.at(i+2), "forEach", "items") ||
			c.at(i-1) == "(" && (iterating[c.at(i-2)] || oneOf(c.at(i-2), "enumerate", "entries")) || c.at(i-1) == "," && c.at(i-4) == "parametrize" {
			names[t.text] = true
		}
	}
	return names
}

// inForHeader tells "for x in list" from "if x in list".
func inForHeader(c code, i int) bool {
	const reach = 24
	for j := i - 1; j >= max(i-reach, 0) && !oneOf(c.at(j), "if", "assert", "{"); j-- {
		if c.at(j) == "for" {
			return true
		}
	}
	return false
}

// rows lists the cases in the tables that code runs over.
func rows(c code, tables set) (all []code) {
	for _, s := range c.statements() {
		if name, value := s.assignment(); tables[name] {
			all = append(all, cells(value)...)
			continue
		}
		if i := s.find("range", "in", "of"); i >= 0 && (s.at(0) == "for" || s.at(i) == "of") {
			all = append(all, cells(withoutBlock(s[i+1:], s.at(i) != "of"))...)
		}
		for i, t := range s.outer() {
			inside := s.inside(i)
			switch {
			case t.text == "[" && s.at(i-1) == "#" && oneOf(inside.at(0), "case", "test_case"):
				all = append(all, inside)
			case t.text == "[" && (s.at(s.after(i)+1) == "forEach" || s.after(i)+2 == len(s) && s.at(len(s)-1) == "map"):
				all = append(all, inside.split(",")...)
			case t.text == "(" && iterating[s.at(i-1)] && s.at(i-2) == ".":
				if arguments := only(inside.split(","), func(a code) bool { return oneOf(a.at(0), "[", "(") && a.at(1) != "" }); len(arguments) > 0 {
					all = append(all, cells(arguments[len(arguments)-1])...)
				}
			default:
				all = append(all, rows(inside, tables)...)
			}
		}
	}
	return all
}

func withoutBlock(c code, hasBlock bool) code {
	if block := c.lastGroup("{"); hasBlock && block >= 0 {
		return c[:block]
	}
	return c
}

// cells splits a literal list. A call's arguments are not one.
func cells(value code) []code {
	last := value.lastGroup("[", "{")
	if last < 0 && value.at(0) == "(" {
		last = 0
	}
	if last > 0 && value.at(last) == "[" && value.isWord(last-1) {
		return nil
	}
	return value.inside(last).split(",")
}

// skippedRows marks the cases that a table itself skips.
func skippedRows(all []code) (marks []mark) {
	for _, row := range all {
		for i, t := range row {
			if oneOf(t.text, "skip", "xfail") && row.at(i-1) == "." || oneOf(t.text, "skip", "Skip", "disabled") && row.at(i+1) == ":" && row.at(i+2) != "false" {
				marks = append(marks, mark{testSkipped, "now skips the case " + quote(row.brief()), t.line})
			}
		}
	}
	return slices.Compact(marks)
}

// filteredTables marks the loops that run over only part of their table.
func filteredTables(c code, tables set) (marks []mark) {
	for i, t := range c {
		isCut := c.at(i+1) == "." && oneOf(c.at(i+2), "filter", "slice") || c.at(i+1) == "[" && c.inside(i+1).find(":", "..") >= 0
		if isCut && tables[t.text] && oneOf(c.at(i-1), "range", "of", "in") {
			marks = append(marks, mark{caseDropped, "now runs over only " + quote(c[i:c.chain(i)].brief()), t.line})
		}
	}
	return marks
}
