package message

import (
	"strings"
	"testing"

	"colony.example/colony/internal/run"
	"colony.example/colony/internal/run/backlog"
	"colony.example/colony/internal/run/outbox"
)

func TestAnEpicsGraphHasItsOrderAndNoTitles(t *testing.T) {
	got := Renderer{}.Status(outbox.Publication{
		Run: &run.Run{Flow: run.EpicFlow, State: run.Backlogged},
		Parts: []backlog.PartProgress{
			{Part: run.Part{Title: `"]`, Number: 4}, Resolution: backlog.Landed},
			{Part: run.Part{Title: "Second", DependsOn: []int{1}}},
		},
	})
	const want = "```mermaid" + `
flowchart LR
  p1["#35;4: merged"]:::merged
  p2["Part 2"]:::idle
  p1 --> p2
  classDef merged `
	if !strings.Contains(got, want) {
		t.Error(got)
	}
}
