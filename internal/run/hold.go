package run

import (
	"regexp"
	"slices"
	"strings"
)

// defaultHoldLabels also serve for a policy that was stored before there was such a setting.
var defaultHoldLabels = []string{"do-not-merge", "do not merge", "hold", "on-hold", "wip", "blocked"}

// heldBy matches in any letter case, and also the first words of a label: "wip" holds "WIP: docs", but not "wipe".
func (p MergePolicy) heldBy(label string) bool {
	holds := p.HoldLabels
	if holds == nil {
		holds = defaultHoldLabels
	}
	return slices.ContainsFunc(holds, func(hold string) bool {
		return regexp.MustCompile(`(?i)^` + regexp.QuoteMeta(strings.TrimRight(hold, "/:-")) + `($|[^\pL\pN])`).MatchString(label)
	})
}

// Held is the pull request once Colony may not merge it until a person says so. The reason is a sentence.
func (p Pull) Held(reason string) Pull {
	p.Hold, p.Dequeue = reason+" `/colony merge` or `/colony resume` releases it.", p.Enqueued
	return p
}

// HoldTold notes that the answer to a command has told of the hold, so that no second comment does.
func (p Pull) HoldTold() Pull {
	p.Obstacles = grown(p.Obstacles, obstacleIn(p.Hold))
	return p
}

// Released undoes Held. It also allows another try at a head whose merge was called off.
func (p Pull) Released() Pull {
	if p.Hold != "" {
		p.Hold, p.Dequeue, p.MergeTried = "", false, ""
	}
	return p
}
