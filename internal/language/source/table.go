package source

import (
	"slices"

	"colony.example/colony/internal/text/collect"
)

// iterated collects the names that a file's loops and parametrised tests run over.
func iterated(c Code) collect.Set {
	names := collect.Set{}
	for i, t := range c {
		if t.Kind != Word {
			continue
		}
		if c.Is(i-1, "range", "of") ||
			(c.At(i-1) == "in" || c.At(i-1) == "&" && c.At(i-2) == "in") && inForHeader(c, i) ||
			c.Is(i+2, "forEach", "items") ||
			c.At(i-1) == "(" && (idioms().Iterating[c.At(i-2)] || c.Is(i-2, "enumerate", "entries")) ||
			c.At(i-1) == "," && c.At(i-4) == "parametrize" {
			names[t.Text] = true
		}
	}
	return names
}

// inForHeader tells "for x in list" from "if x in list".
func inForHeader(c Code, i int) bool {
	const reach = 24
	for j := i - 1; j >= max(i-reach, 0) && !c.Is(j, "if", "assert", "{"); j-- {
		if c.At(j) == "for" {
			return true
		}
	}
	return false
}

// rows lists the cases in the tables that code runs over.
func rows(c Code, tables collect.Set) (all []Code) {
	for _, s := range c.Statements() {
		if name, value := s.Assignment(); tables[name] {
			all = append(all, listItems(value)...)
			continue
		}
		if i := s.Find("range", "in", "of"); i >= 0 && (s.At(0) == "for" || s.At(i) == "of") {
			all = append(all, listItems(withoutBlock(s[i+1:], s.At(i) != "of"))...)
		}
		for i, t := range s.Outer() {
			inside := s.Inside(i)
			switch {
			case t.Text == "[" && s.At(i-1) == "#" && inside.Is(0, "case", "test_case"):
				all = append(all, inside)
			case t.Text == "[" && (s.At(s.After(i)+1) == "forEach" || s.After(i)+2 == len(s) && s.At(len(s)-1) == "map"):
				all = append(all, inside.Split(",")...)
			case t.Text == "(" && idioms().Iterating[s.At(i-1)] && s.At(i-2) == ".":
				isList := func(a Code) bool { return a.Is(0, "[", "(") && a.At(1) != "" }
				if arguments := collect.Filter(inside.Split(","), isList); len(arguments) > 0 {
					all = append(all, listItems(arguments[len(arguments)-1])...)
				}
			default:
				all = append(all, rows(inside, tables)...)
			}
		}
	}
	return all
}

func withoutBlock(c Code, hasBlock bool) Code {
	if block := c.LastGroup("{"); hasBlock && block >= 0 {
		return c[:block]
	}
	return c
}

// listItems splits a literal list. A call's arguments are not one.
func listItems(value Code) []Code {
	last := value.LastGroup("[", "{")
	if last < 0 && value.At(0) == "(" {
		last = 0
	}
	if last > 0 && value.At(last) == "[" && value.IsWord(last-1) {
		return nil
	}
	return value.Inside(last).Split(",")
}

// skippedRows marks the cases that a table itself skips.
func skippedRows(all []Code) (marks Marks) {
	for _, row := range all {
		for i, t := range row {
			if t.Is("skip", "xfail") && row.At(i-1) == "." ||
				t.Is("skip", "Skip", "disabled") && row.At(i+1) == ":" && row.At(i+2) != "false" {
				marks = append(marks, Mark{Skipped, "now skips the case " + Quote(row.Brief()), t.Line})
			}
		}
	}
	return slices.Compact(marks)
}

// filteredTables marks the loops that run over only part of their table.
func filteredTables(c Code, tables collect.Set) (marks Marks) {
	for i, t := range c {
		isCut := c.At(i+1) == "." && c.Is(i+2, "filter", "slice") || c.At(i+1) == "[" && c.Inside(i+1).Find(":", "..") >= 0
		if isCut && tables[t.Text] && c.Is(i-1, "range", "of", "in") {
			marks = append(marks, Mark{CaseDropped, "now runs over only " + Quote(c[i:c.ChainEnd(i)].Brief()), t.Line})
		}
	}
	return marks
}
