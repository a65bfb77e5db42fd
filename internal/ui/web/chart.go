package web

import (
	"fmt"

	"colony.example/colony/internal/github/message"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/money"
	"colony.example/colony/internal/ui/report"
)

// These work out the shapes of the SVG charts. Lengths are percentages, so that a chart fits any screen.

type percentage float64

func (p percentage) String() string { return fmt.Sprintf("%.2f%%", float64(p)) }

func percent(rate *report.Rate) percentage {
	if rate == nil {
		return 0
	}
	return percentage(100 * *rate)
}

// span is a step's place along a run's active time.
type span struct {
	report.Step
	Start, Width percentage
}

func timeline(steps []report.Step) []span {
	total, spans := report.Seconds(0.001), make([]span, len(steps))
	for _, step := range steps {
		total += step.Took
	}
	var start percentage
	for i, step := range steps {
		width := percentage(100 * step.Took / total)
		spans[i] = span{step, min(start, 99), max(width, 1)}
		start += width
	}
	return spans
}

type column struct {
	report.Share
	X, Y, Width, Height percentage
}

type columns struct {
	Highest     money.Amount
	Columns     []column
	First, Last string
}

func dayChart(days []report.Share) columns {
	chart := columns{First: days[0].Name, Last: days[len(days)-1].Name}
	for _, day := range days {
		chart.Highest = max(chart.Highest, day.Cost)
	}
	slot := 100 / percentage(len(days))
	for i, day := range days {
		height := 100 * percentage(day.Cost) / percentage(max(chart.Highest, 1))
		chart.Columns = append(chart.Columns, column{day, (percentage(i) + 0.12) * slot, 100 - height, 0.76 * slot, height})
	}
	return chart
}

// trendRow is a month, with its spending as a share of the highest.
type trendRow struct {
	report.MonthTotal
	Width percentage
}

func trendChart(months []report.MonthTotal) (rows []trendRow) {
	highest := money.Amount(1)
	for _, m := range months {
		highest = max(highest, m.Spend)
	}
	for _, m := range months {
		rows = append(rows, trendRow{m, 100 * percentage(m.Spend) / percentage(highest)})
	}
	return rows
}

// graph is an epic's parts, each to the right of all that it waits for. Its lengths are pixels.
type graph struct {
	Width, Height int
	Nodes         []node
	Edges         []string // SVG paths
}

type node struct {
	backlog.PartProgress
	X, Y                int
	Name, Status, Class string
}

const nodeWidth, nodeHeight, columnGap, rowGap = 200, 56, 48, 16

func epicGraph(parts []backlog.PartProgress) (g graph) {
	depths, rows := make([]int, len(parts)), map[int]int{}
	for i, part := range parts {
		for _, earlier := range part.DependsOn {
			depths[i] = max(depths[i], depths[earlier-1]+1)
		}
		n := node{
			PartProgress: part, X: 1 + depths[i]*(nodeWidth+columnGap), Y: 1 + rows[depths[i]]*(nodeHeight+rowGap),
			Name: fmt.Sprint("Part ", i+1),
		}
		if n.Status, n.Class = message.PartStatus(part); part.Number != 0 {
			n.Name = fmt.Sprint("#", part.Number)
		}
		rows[depths[i]]++
		for _, earlier := range part.DependsOn {
			from := g.Nodes[earlier-1]
			x, y, toY := from.X+nodeWidth, from.Y+nodeHeight/2, n.Y+nodeHeight/2
			g.Edges = append(g.Edges,
				fmt.Sprintf("M%d %d C%d %[2]d %[4]d %[5]d %[6]d %[5]d", x, y, x+columnGap/2, n.X-columnGap/2, toY, n.X))
		}
		g.Nodes, g.Width, g.Height = append(g.Nodes, n), max(g.Width, n.X+nodeWidth+1), max(g.Height, n.Y+nodeHeight+1)
	}
	return g
}
