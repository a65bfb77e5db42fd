package report

import (
	"encoding/csv"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"colony.example/colony/internal/run/money"

	"github.com/dustin/go-humanize"

	"colony.example/colony/internal/text/markup"
)

// Table is a part of a report, ready for any format.
type Table struct {
	Title   string
	Columns []string
	Rows    [][]Cell
}

// Cell is a value as people read it, and as a spreadsheet does.
type Cell struct {
	Text, Exact string
	Runs        *Query // behind it, if any are
}

func (c Cell) leadingTo(runs Query) Cell {
	c.Runs = &runs
	return c
}

// addLeading is add for a row whose name leads to the runs behind it.
func (t *Table) addLeading(name string, runs Query, cells ...Cell) {
	t.Rows = append(t.Rows, append([]Cell{text(name).leadingTo(runs)}, cells...))
}

func newTable(title string, columns ...string) Table { return Table{Title: title, Columns: columns} }

func (t *Table) add(name string, cells ...Cell) {
	t.Rows = append(t.Rows, append([]Cell{text(name)}, cells...))
}

// Facts is a table of names and values, which it takes in turn.
func Facts(title string, pairs ...string) Table {
	t := newTable(title, "Name", "Value")
	for pair := range slices.Chunk(pairs, 2) {
		t.add(pair[0], text(pair[1]))
	}
	return t
}

// text is one line that can steer no terminal.
func text[T ~string](value T) Cell {
	line := markup.OneLine(string(value))
	return Cell{Text: line, Exact: line}
}

func number[T int | int64](n T) Cell {
	return Cell{Text: humanize.Comma(int64(n)), Exact: fmt.Sprint(n)}
}

var noValue = Cell{Text: "–"}

func moneyCell(m *money.Amount) Cell {
	if m == nil {
		return noValue
	}
	return Cell{Text: m.String(), Exact: fmt.Sprintf("%d.%06d", *m/money.Dollar, *m%money.Dollar)}
}

func measure[T Rate | Seconds](value *T) Cell {
	if value == nil {
		return noValue
	}
	return Cell{Text: fmt.Sprint(*value), Exact: strconv.FormatFloat(float64(*value), 'f', 4, 64)}
}

// WriteText writes tables for a terminal, leaving out those with no rows. Where a table is too wide
// for a width other than zero, each of its rows becomes a short paragraph.
func WriteText(to io.Writer, width int, tables ...Table) error {
	var parts []string
	for _, t := range tables {
		if len(t.Rows) == 0 {
			continue
		}
		var part strings.Builder
		aligned := tabwriter.NewWriter(&part, 0, 0, 2, ' ', 0)
		if len(t.Columns) > 2 {
			fmt.Fprintf(aligned, "  %s\n", strings.ToUpper(strings.Join(t.Columns, "\t")))
		}
		for _, row := range t.Rows {
			fmt.Fprintf(aligned, "  %s\n", strings.Join(texts(row), "\t"))
		}
		if err := aligned.Flush(); err != nil {
			return err
		}
		body := part.String()
		tooWide := func(line string) bool { return utf8.RuneCountInString(line) > width }
		if width > 0 && slices.ContainsFunc(strings.Split(body, "\n"), tooWide) {
			body = ""
			for _, row := range t.Rows {
				body += fmt.Sprintf("  %s\n    %s\n", row[0].Text, strings.Join(texts(row[1:]), " · "))
			}
		}
		parts = append(parts, t.Title+"\n"+body)
	}
	_, err := io.WriteString(to, strings.Join(parts, "\n"))
	return err
}

var markdownSyntax = regexp.MustCompile("[\\\\`*_\\[\\]<>|~&!#@:]|www\\.")

// WriteMarkdown writes tables in which no cell is more than text.
func WriteMarkdown(to io.Writer, tables ...Table) error {
	var out strings.Builder
	for _, t := range tables {
		if len(t.Rows) == 0 {
			continue
		}
		fmt.Fprintf(&out, "## %s\n\n| %s |\n|---|%s\n", t.Title, strings.Join(t.Columns, " | "),
			strings.Repeat("--:|", len(t.Columns)-1))
		for _, row := range t.Rows {
			cells := each(row, func(c Cell) string {
				if markdownSyntax.MatchString(c.Text) {
					return markup.Text{}.Code(c.Text, 300)
				}
				return c.Text
			})
			fmt.Fprintf(&out, "| %s |\n", strings.Join(cells, " | "))
		}
		out.WriteString("\n")
	}
	_, err := io.WriteString(to, out.String())
	return err
}

// A spreadsheet takes a cell that begins so for a formula, and in some countries begins a cell at a semicolon.
var formula = regexp.MustCompile(`(^|;)([\s"]*[=+\-@＝＋－＠])`)

func disarm(field string) string { return formula.ReplaceAllString(field, "$1'$2") }

// WriteCSV writes tables as one, with a row for each value.
// Money is in dollars, time in seconds, and a rate from 0 to 1.
func WriteCSV(to io.Writer, tables ...Table) error {
	records := [][]string{{"table", "row", "column", "value"}}
	for _, t := range tables {
		for _, row := range t.Rows {
			for i, cell := range row[1:] {
				records = append(records, each([]string{t.Title, row[0].Exact, t.Columns[i+1], cell.Exact}, disarm))
			}
		}
	}
	return csv.NewWriter(to).WriteAll(records)
}

func texts(row []Cell) []string { return each(row, func(c Cell) string { return c.Text }) }

// each never returns nil, which JSON would show as null.
func each[T, U any](items []T, convert func(T) U) []U {
	converted := make([]U, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
